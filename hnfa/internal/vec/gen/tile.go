package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile keeps in registers the 2×2 sums s[r][c] = Σ_{m<k} x[r][m]·y[c][m] of
// four rows of Lanes, for one cache line of lanes at a time. That takes one load
// for each multiply-add, half of what a single sum takes.
type tile struct {
	x, y   [2]Mem
	k      reg.Register // In bytes.
	corner bool         // The tile is on the diagonal: y is x, and s[0][1] is left out.
}

// line is the number of vectors in a cache line.
const line = 2

func newTile(corner bool) tile {
	t := tile{x: [2]Mem{pointee("x0"), pointee("x1")}, k: scaled("k", lanes), corner: corner}
	t.y = t.x
	if !corner {
		t.y = [2]Mem{pointee("y0"), pointee("y1")}
	}
	return t
}

func sum(r, c, v int) reg.VecPhysical { return ymm[4*v+2*r+c] }

// after addresses vector v of entry k+c of a row.
func (t tile) after(row Mem, c, v int) Mem { return row.Idx(t.k, 1).Offset(c*lanes + v*vector) }

// each visits the sums.
func (t tile) each(visit func(r, c, v int)) {
	for v := range line {
		for r := range 2 {
			for c := range 2 {
				if !t.corner || c <= r {
					visit(r, c, v)
				}
			}
		}
	}
}

// overLines runs body for each cache line of a Lanes.
func (t tile) overLines(body func(), others ...Mem) {
	cursors := append([]Mem{t.x[0], t.x[1]}, others...)
	if !t.corner {
		cursors = append(cursors, t.y[:]...)
	}
	repeat(lanes/(line*vector), func() {
		body()
		advance(line*vector, cursors...)
	})
}

// accumulate applies fma to the sums and their terms from m = first on.
func (t tile) accumulate(fma func(...Op), first int) {
	m := GP64()
	MOVQ(U32(first*lanes), m)
	JMP(LabelRef("test"))
	Label("term")
	x, y := ymm[8:10], ymm[10:12]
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
	Label("test")
	CMPQ(m, t.k)
	JL(LabelRef("term"))
}

// staggered starts the sums when x are rows of an upper triangular matrix, so
// that x[1][0] is zero and not stored. It takes in all the terms.
func (t tile) staggered(fma func(...Op)) {
	t.each(func(r, c, v int) {
		zero(sum(r, c, v))
		if r == 0 {
			VMOVUPD(t.x[0].Offset(v*vector), ymm[8])
			fma(t.y[c].Offset(v*vector), ymm[8], sum(r, c, v))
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
	t.each(func(r, c, v int) {
		s := sum(r, c, v)
		if c == 1 {
			VFNMADD231PD(t.after(t.y[1], 0, v), sum(r, 0, v), s)
		}
		VMULPD(t.after(t.y[c], c, v), s, s)
	})
	t.each(func(r, c, v int) { VMOVUPD(sum(r, c, v), t.after(t.x[r], c, v)) })
}

func factorTile() {
	t := newTile(false)
	t.overLines(func() {
		t.residuals()
		t.substitute()
	})
}

func factorCorner() {
	t, one, floor := newTile(true), ymm[15], ymm[14]
	VMOVUPD(constant(1), one)
	pivot := func(r int) {
		for v := range line {
			s := sum(r, r, v)
			VMOVUPD(t.after(t.x[r], r, v), floor)
			VMULPD(constant(1e-15), floor, floor)
			VMAXPD(s, floor, s)
			VSQRTPD(s, s)
			VDIVPD(s, one, s)
		}
	}
	t.overLines(func() {
		t.residuals()
		pivot(0)
		for v := range line {
			below := sum(1, 0, v)
			VMULPD(sum(0, 0, v), below, below)
			VFNMADD231PD(below, below, sum(1, 1, v))
		}
		pivot(1)
		t.each(func(r, c, v int) { VMOVUPD(sum(r, c, v), t.after(t.x[r], c, v)) })
	})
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
		first, second, above := ymm[0], ymm[1], ymm[2]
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
