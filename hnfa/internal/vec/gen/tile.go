package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile keeps in registers the 2×2 sums s[r][c] = Σ_{m<k} x[r][m]·y[c][m] of
// four rows of Lanes, for a line of lanes at a time. That takes one load
// for each multiply-add, half of what a single sum takes.
type tile struct {
	x, y   [2]Mem
	k      reg.Register // In bytes.
	corner bool         // The tile is on the diagonal: y is x, and s[0][1] is left out.
}

// line is the number of vectors that a tile takes at once, whose sums fill half of the registers.
func line() int { return len(registers) / 8 }

// temporary gives those after the sums.
func temporary(i int) reg.VecPhysical { return registers[4*line()+i] }

func newTile(corner bool) tile {
	t := tile{x: [2]Mem{pointee("x0"), pointee("x1")}, k: scaled("k", lanes), corner: corner}
	t.y = t.x
	if !corner {
		t.y = [2]Mem{pointee("y0"), pointee("y1")}
	}
	return t
}

func sum(r, c, v int) reg.VecPhysical { return registers[4*v+2*r+c] }

// after addresses vector v of entry k+c of a row.
func (t tile) after(row Mem, c, v int) Mem { return row.Idx(t.k, 1).Offset(c*lanes + v*vector) }

// each visits the sums.
func (t tile) each(visit func(r, c, v int)) {
	for v := range line() {
		for r := range 2 {
			for c := range 2 {
				if !t.corner || c <= r {
					visit(r, c, v)
				}
			}
		}
	}
}

// overLines runs body for each line of a Lanes.
func (t tile) overLines(body func(), others ...Mem) {
	cursors := append([]Mem{t.x[0], t.x[1]}, others...)
	if !t.corner {
		cursors = append(cursors, t.y[:]...)
	}
	repeat(lanes/(line()*vector), func() {
		body()
		advance(line()*vector, cursors...)
	})
}

// accumulate applies fma to the sums and their terms from m = first on.
func (t tile) accumulate(fma func(...Op), first int) {
	m := GP64()
	MOVQ(U32(first*lanes), m)
	test, term := label("test"), label("term")
	JMP(LabelRef(test))
	Label(term)
	x, y := []reg.VecPhysical{temporary(0), temporary(1)}, []reg.VecPhysical{temporary(2), temporary(3)}
	if t.corner {
		y = x
	}
	t.each(func(r, c, v int) {
		if c == 0 {
			VMOVUPD(t.x[r].Idx(m, 1).Offset(v*vector), x[r])
		}
		if r == 0 && !t.corner {
			VMOVUPD(t.y[c].Idx(m, 1).Offset(v*vector), y[c])
		}
		fma(x[r], y[c], sum(r, c, v))
	})
	ADDQ(U32(lanes), m)
	Label(test)
	CMPQ(m, t.k)
	JL(LabelRef(term))
}

// staggered starts the sums when x are rows of an upper triangular matrix, so
// that x[1][0] is zero and not stored. It takes in all the terms.
func (t tile) staggered(fma func(...Op)) {
	t.each(func(r, c, v int) {
		zero(sum(r, c, v))
		if r == 0 {
			VMOVUPD(t.x[0].Offset(v*vector), temporary(0))
			fma(t.y[c].Offset(v*vector), temporary(0), sum(r, c, v))
		}
	})
	t.accumulate(fma, 1)
}

// residuals sets s[r][c] = x[r][k+c] − Σ_{m<k} x[r][m]·y[c][m].
func (t tile) residuals() {
	t.each(func(r, c, v int) { VMOVUPD(t.after(t.x[r], c, v), sum(r, c, v)) })
	t.accumulate(VFNMADD231PD, 0)
}

// substitute finishes two steps of forward substitution, in which y are rows k
// and k+1 of a Cholesky factor, and stores x[r][k] and x[r][k+1].
func (t tile) substitute() {
	first, below, second := temporary(0), temporary(1), temporary(2) // loads are what limits a tile, so both rows share these
	for v := range line() {
		VMOVUPD(t.after(t.y[0], 0, v), first)
		VMOVUPD(t.after(t.y[1], 0, v), below)
		VMOVUPD(t.after(t.y[1], 1, v), second)
		for r := range 2 {
			VMULPD(first, sum(r, 0, v), sum(r, 0, v))
			VFNMADD231PD(below, sum(r, 0, v), sum(r, 1, v))
			VMULPD(second, sum(r, 1, v), sum(r, 1, v))
		}
	}
	t.each(func(r, c, v int) { VMOVUPD(sum(r, c, v), t.after(t.x[r], c, v)) })
}

// factorRows takes so many pairs of rows, from x on, and goes along each to its corner.
func factorRows() {
	x := [2]Mem{pointee("x0"), pointee("x1")}
	consume(word("pairs"), 1, func() {
		t := tile{x: x, y: [2]Mem{pointee("x0"), pointee("x1")}, k: scaled("k", lanes)}
		test, next := label("test"), label("tile")
		JMP(LabelRef(test))
		Label(next)
		t.overLines(func() {
			t.residuals()
			t.substitute()
		})
		advance(-lanes, x[:]...)
		t.descend(t.y)
		ADDQ(U32(2*lanes), t.k)
		Label(test)
		CMPQ(t.y[0].Base, x[0].Base)
		JNE(LabelRef(next))
		factorCorner(tile{x: x, y: x, k: t.k, corner: true})
		t.descend(x)
	})
}

// descend moves from rows k and k+1 of a packed matrix to the next pair. They have k+1 and k+2
// entries, so that starts 2k+3 and 2k+5 further on, of which the lines have covered 1.
func (t tile) descend(rows [2]Mem) {
	for c, row := range rows {
		LEAQ(row.Idx(t.k, 2).Offset((2+2*c)*lanes), row.Base)
	}
}

// factorCorner leaves its first pivot to the divider, and finds the second by multiply-adds, so that the two work side by side.
// The second needs only the reciprocal of the first's square, and so does not wait for that root.
func factorCorner(t tile) {
	one, floor, fraction := temporary(7), temporary(6), temporary(5)
	VMOVUPD(constant(1), one)
	VMOVUPD(constant(1e-15), fraction)
	raised := func(r, v int) reg.VecPhysical {
		s := sum(r, r, v)
		VMULPD(t.after(t.x[r], r, v), fraction, floor)
		VANDPD(pattern(1<<63-1), s, s)
		VMAXPD(s, floor, s)
		return s
	}
	second := Mem{Base: GP64()}
	LEAQ(t.after(t.x[1], 1, 0), second.Base)
	t.overLines(func() {
		t.residuals()
		for v := range line() {
			inverse, below := sum(0, 1, v), sum(1, 0, v)
			VDIVPD(raised(0, v), one, inverse)
			VMULPD(inverse, below, temporary(0))
			VFNMADD231PD(temporary(0), below, sum(1, 1, v))
			VMOVUPD(raised(1, v), t.after(t.x[1], 1, v))
		}
		for v := range line() {
			first, below := sum(0, 0, v), sum(1, 0, v)
			VSQRTPD(first, first)
			VMULPD(sum(0, 1, v), first, first)
			VMULPD(first, below, below)
			VMOVUPD(first, t.after(t.x[0], 0, v))
			VMOVUPD(below, t.after(t.x[1], 0, v))
		}
	})
	inverseRoots(second)
}

// inverseRoots replaces each positive s of a Lanes by 1/√s.
// Halving the bits of s gives a y within 3.5%. With e = 1 − s·y², the answer is y/√(1 − e), and
// two steps of y ← y·(1 + e/2 + 3e²/8 + 5e³/16) leave only rounding.
func inverseRoots(s Mem) {
	const together = 4
	y, e, p, one, c2, c3 := registers[:4], registers[4:8], registers[8:12], registers[12], registers[13], registers[14]
	VMOVUPD(constant(1), one)
	VMOVUPD(constant(3.0/8), c2)
	VMOVUPD(constant(5.0/16), c3)
	for offset := 0; offset < lanes; offset += together * vector {
		each := func(step func(v int, s Mem)) {
			for v := range together {
				step(v, s.Offset(offset+v*vector))
			}
		}
		VMOVUPD(pattern(0x5fe6eb50c7b537a9), registers[15])
		each(func(v int, s Mem) {
			VMOVUPD(s, y[v])
			VPSRLQ(U8(1), y[v], y[v])
			VPSUBQ(y[v], registers[15], y[v])
		})
		half := constant(0.5)
		for range 2 {
			each(func(v int, s Mem) { VMULPD(s, y[v], e[v]) })
			each(func(v int, _ Mem) { VFNMADD213PD(one, y[v], e[v]) })
			each(func(v int, _ Mem) { VMOVAPD(c2, p[v]); VFMADD231PD(c3, e[v], p[v]) })
			each(func(v int, _ Mem) { VFMADD213PD(half, e[v], p[v]); VMULPD(y[v], e[v], e[v]) })
			each(func(v int, _ Mem) { VFMADD231PD(p[v], e[v], y[v]) })
		}
		each(func(v int, s Mem) { VMOVUPD(y[v], s) })
	}
}

func invertTile() {
	t := newTile(false)
	t.overLines(func() {
		t.staggered(VFNMADD231PD)
		t.substitute()
	})
}

// invertCorner sets x to the transposed inverse of the 2×2 Cholesky factor y.
func invertCorner() {
	x0, x1, y0, y1 := pointee("x0"), pointee("x1"), pointee("y0"), pointee("y1")
	for offset := 0; offset < lanes; offset += vector {
		first, second, above := registers[0], registers[1], registers[2]
		VMOVUPD(y0.Offset(offset), first)
		VMOVUPD(y1.Offset(lanes+offset), second)
		VMULPD(y1.Offset(offset), first, above)
		VMULPD(second, above, above)
		VXORPD(pattern(1<<63), above, above)
		VMOVUPD(first, x0.Offset(offset))
		VMOVUPD(above, x0.Offset(lanes+offset))
		VMOVUPD(second, x1.Offset(lanes+offset))
	}
}

func gram(t tile) {
	dst := []Mem{pointee("dst0"), pointee("dst1")}
	t.overLines(func() {
		t.staggered(VFMADD231PD)
		t.each(func(r, c, v int) { VMOVUPD(sum(r, c, v), dst[r].Offset(c*lanes+v*vector)) })
	}, dst...)
}
