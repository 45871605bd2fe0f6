package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dotsPanel covers dst with tiles of 3×4, or 4×4 if vectors are wide, and its edges with thinner ones.
func dotsPanel() {
	dst, stride, a, rowsLeft := pointee("dst"), scaled("stride", scalar), elements("a"), length("a")
	strips := func(rows int, prepare func(), tile func(out, b Mem, cols int)) {
		consume(rowsLeft, rows, func() {
			prepare()
			out, b, colsLeft := cursor(dst), elements("b"), length("b")
			for _, cols := range []int{4, 1} {
				consume(colsLeft, cols, func() {
					tile(out, b, cols)
					advance(cols*scalar, out)
					advance(cols*lanes, b)
				})
			}
			advance(rows*lanes, a)
			for range rows {
				ADDQ(stride, dst.Base)
			}
		})
	}
	if vector == wide {
		few := label("few")
		CMPQ(length("b"), U32(4))
		JL(LabelRef(few))
		for _, pairs := range []int{2, 1} {
			strips(2*pairs, func() { holdPairs(a, pairs) }, func(out, b Mem, cols int) { dotsOfPairs(out, stride, a, b, pairs, cols) })
		}
		Label(few)
	}
	atWidth(narrow, func() {
		for _, rows := range []int{3, 1} {
			strips(rows, func() {}, func(out, b Mem, cols int) { dotsTile(out, stride, a, b, rows, cols) })
		}
	})
}

// A wide vector holds a narrow one of each of two rows, side by side, so that every sum keeps its order.
func held(pair, offset int) reg.VecPhysical { return registers[16+8*pair+offset/narrow] }

func holdPairs(a Mem, pairs int) {
	for pair := range pairs {
		for offset := 0; offset < lanes; offset += narrow {
			z := held(pair, offset)
			VBROADCASTF64X4(a.Offset(2*pair*lanes+offset), z)
			VINSERTF64X4(U8(1), a.Offset((2*pair+1)*lanes+offset), z, z)
		}
	}
}

// dotsOfPairs is dotsTile for rows that are held.
func dotsOfPairs(dst Mem, stride reg.Register, a, b Mem, pairs, cols int) {
	y, low, high := registers[8], registers[9], registers[10]
	for offset := 0; cols > 1 && offset < lanes; offset += narrow {
		for j := range cols {
			VBROADCASTF64X4(b.Offset(j*lanes+offset), y)
			for pair := range pairs {
				if sum := registers[pair*cols+j]; offset == 0 {
					VMULPD(held(pair, offset), y, sum)
				} else {
					VFMADD231PD(held(pair, offset), y, sum)
				}
			}
		}
	}
	out := cursor(dst)
	for pair := range pairs {
		if pair > 0 {
			LEAQ(out.Idx(stride, 2), out.Base)
		}
		if cols == 1 {
			atWidth(narrow, func() { dotsTile(out, stride, a.Offset(2*pair*lanes), b, 2, 1) })
			continue
		}
		s := registers[pair*cols:]
		for j := 0; j < cols; j += 2 {
			VUNPCKLPD(s[j+1], s[j], low)
			VUNPCKHPD(s[j+1], s[j], high)
			VADDPD(low, high, s[j])
		}
		VSHUFF64X2(U8(0b10_00_10_00), s[2], s[0], low)
		VSHUFF64X2(U8(0b11_01_11_01), s[2], s[0], high)
		VADDPD(low, high, low)
		VSHUFF64X2(U8(0b11_01_10_00), low, low, low)
		VEXTRACTF64X4(U8(1), low, high.AsY())
		for i, total := range []reg.Register{low.AsY(), high.AsY()} {
			VADDPD(row(out, stride, i), total, total)
			VMOVUPD(total, row(out, stride, i))
		}
	}
}

func dotsTile(dst Mem, stride reg.Register, a, b Mem, rows, cols int) {
	x, y := registers[12:15], registers[15]
	for offset := 0; offset < lanes; offset += vector {
		for i := range rows {
			VMOVUPD(a.Offset(i*lanes+offset), x[i])
		}
		for j := range cols {
			VMOVUPD(b.Offset(j*lanes+offset), y)
			for i := range rows {
				if sum := registers[i*cols+j]; offset == 0 {
					VMULPD(x[i], y, sum)
				} else {
					VFMADD231PD(x[i], y, sum)
				}
			}
		}
	}
	for i := range rows {
		s, out := registers[i*cols:], row(dst, stride, i)
		if cols == 1 {
			sum := total(s[0], y)
			VADDSD(out, sum, sum)
			VMOVSD(sum, out)
			continue
		}
		// Transpose while adding, so that element j of s[0] becomes the total of s[j].
		for j := 0; j < cols; j += 2 {
			VSHUFPD(U8(0b0101), s[j+1], s[j], y)
			VBLENDPD(U8(0b1010), s[j+1], s[j], s[j])
			VADDPD(y, s[j], s[j])
		}
		VPERM2F128(U8(0x21), s[2], s[0], y)
		VBLENDPD(U8(0b1100), s[2], s[0], s[0])
		VADDPD(y, s[0], s[0])
		VADDPD(out, s[0], s[0])
		VMOVUPD(s[0], out)
	}
}
