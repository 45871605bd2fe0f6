package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func productKernels() {
	kernel("applyPanel", "(dst []Lanes, a *float64, rowStride, colStride int, src []Lanes)", applyPanel)
	kernel("dotsPanel", "(dst *float64, stride int, a, b []Lanes)", dotsPanel)
	kernel("addStrip", "(dst *float64, dstStride int, factor float64, a *float64, rowStride, colStride int, b *float64, bStride, rows, inner, cols int)", addStrip)

	kernel("sumProducts", "(dst *Lanes, x, y []Lanes)", func() {
		dst := pointee("dst")
		load(dst, ymm[:8])
		accumulate(VFMADD231PD, elements("x"), elements("y"), length("x"))
		store(ymm[:8], dst)
	})
	kernel("weightedProducts", "(dst *Lanes, w []float64, stride int, x, y []Lanes)", func() {
		dst, w, x, y, stride := pointee("dst"), elements("w"), elements("x"), elements("y"), scaled("stride", 8)
		weight, term := ymm[8], ymm[9]
		load(dst, ymm[:8])
		consume(length("x"), 1, func() {
			VBROADCASTSD(w, weight)
			for v, sum := range ymm[:8] {
				VMULPD(x.Offset(v*vector), weight, term)
				VFMADD231PD(y.Offset(v*vector), term, sum)
			}
			ADDQ(stride, w.Base)
			advance(lanes, x, y)
		})
		store(ymm[:8], dst)
	})
	kernel("sum", "(x *Lanes) float64", func() {
		load(pointee("x"), ymm[:8])
		for half := 4; half > 0; half /= 2 {
			for v := range half {
				VADDPD(ymm[v+half], ymm[v], ymm[v])
			}
		}
		VMOVSD(total(ymm[0], ymm[1]), address(ReturnIndex(0)))
	})
	kernel("spin", "(rounds int)", func() {
		zero(ymm[:14]...)
		consume(word("rounds"), 1, func() {
			for _, y := range ymm[:12] {
				VFMADD231PD(ymm[12], ymm[13], y)
			}
		})
	})
}

// accumulate applies fma to Y0–Y7 and count pairs of Lanes, and moves x and y past them.
func accumulate(fma func(...Op), x, y Mem, count reg.Register) {
	consume(count, 1, func() {
		for v, sum := range ymm[:8] {
			VMOVUPD(x.Offset(v*vector), ymm[8])
			fma(y.Offset(v*vector), ymm[8], sum)
		}
		advance(lanes, x, y)
	})
}

// total sums the four elements of y.
func total(y, temp reg.VecPhysical) reg.Register {
	x, t := y.AsX(), temp.AsX()
	VEXTRACTF128(U8(1), y, t)
	VADDPD(t, x, x)
	VUNPCKHPD(x, x, t)
	VADDSD(t, x, x)
	return x
}

// row is the i-th of up to three rows that start at m.
func row(m Mem, stride reg.Register, i int) Mem {
	if i == 0 {
		return m
	}
	return m.Idx(stride, uint8(i))
}

// applyPanel holds a tile of dst in registers while all of src goes by: half of
// three Lanes at a time, and then whole Lanes for the rows that are left.
func applyPanel() {
	dst, a, src := elements("dst"), pointee("a"), elements("src")
	rowStride, colStride := scaled("rowStride", scalar), scaled("colStride", scalar)
	left := length("dst")
	tiles := func(rows, vectors int) {
		sums := func(i int) []reg.VecPhysical { return ymm[i*vectors:][:vectors] }
		weights, x := ymm[12:15], ymm[15]
		consume(left, rows, func() {
			for offset := 0; offset < lanes; offset += vectors * vector {
				for i := range rows {
					load(dst.Offset(i*lanes+offset), sums(i))
				}
				column, next := cursor(a), cursor(src)
				consume(length("src"), 1, func() {
					for i := range rows {
						VBROADCASTSD(row(column, rowStride, i), weights[i])
					}
					for v := range vectors {
						VMOVUPD(next.Offset(offset+v*vector), x)
						for i := range rows {
							VFMADD231PD(x, weights[i], sums(i)[v])
						}
					}
					ADDQ(colStride, column.Base)
					advance(lanes, next)
				})
				for i := range rows {
					store(sums(i), dst.Offset(i*lanes+offset))
				}
			}
			advance(rows*lanes, dst)
			for range rows {
				ADDQ(rowStride, a.Base)
			}
		})
	}
	tiles(3, 4)
	tiles(1, 8)
}

// dotsPanel covers dst with tiles of 3×4, and its edges with thinner ones.
func dotsPanel() {
	dst, stride, a, rowsLeft := pointee("dst"), scaled("stride", scalar), elements("a"), length("a")
	for _, rows := range []int{3, 1} {
		consume(rowsLeft, rows, func() {
			out, b, colsLeft := cursor(dst), elements("b"), length("b")
			for _, cols := range []int{4, 1} {
				consume(colsLeft, cols, func() {
					dotsTile(out, stride, a, b, rows, cols)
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
}

func dotsTile(dst Mem, stride reg.Register, a, b Mem, rows, cols int) {
	x, y := ymm[12:15], ymm[15]
	for offset := 0; offset < lanes; offset += vector {
		for i := range rows {
			VMOVUPD(a.Offset(i*lanes+offset), x[i])
		}
		for j := range cols {
			VMOVUPD(b.Offset(j*lanes+offset), y)
			for i := range rows {
				if sum := ymm[i*cols+j]; offset == 0 {
					VMULPD(x[i], y, sum)
				} else {
					VFMADD231PD(x[i], y, sum)
				}
			}
		}
	}
	for i := range rows {
		s, out := ymm[i*cols:], row(dst, stride, i)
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
