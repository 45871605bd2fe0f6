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
		load(dst, whole(0))
		accumulate(VFMADD231PD, elements("x"), elements("y"), length("x"))
		store(whole(0), dst)
	})
	kernel("weightedProducts", "(dst *Lanes, w []float64, stride int, x, y []Lanes)", func() {
		dst, w, x, y, stride := pointee("dst"), elements("w"), elements("x"), elements("y"), scaled("stride", 8)
		weight, term := registers[8], registers[9]
		load(dst, whole(0))
		consume(length("x"), 1, func() {
			VBROADCASTSD(w, weight)
			for v, sum := range whole(0) {
				VMULPD(x.Offset(v*vector), weight, term)
				VFMADD231PD(y.Offset(v*vector), term, sum)
			}
			ADDQ(stride, w.Base)
			advance(lanes, x, y)
		})
		store(whole(0), dst)
	})
	narrowKernel("sum", "(x *Lanes) float64", func() {
		load(pointee("x"), registers[:8])
		for half := 4; half > 0; half /= 2 {
			for v := range half {
				VADDPD(registers[v+half], registers[v], registers[v])
			}
		}
		VMOVSD(total(registers[0], registers[1]), address(ReturnIndex(0)))
	})
	kernel("spin", "(rounds int)", func() {
		zero(registers[:14]...)
		consume(word("rounds"), 1, func() {
			for _, y := range registers[:12] {
				VFMADD231PD(registers[12], registers[13], y)
			}
		})
	})
}

// accumulate applies fma to the first registers and count pairs of Lanes, and moves x and y past them.
func accumulate(fma func(...Op), x, y Mem, count reg.Register) {
	consume(count, 1, func() {
		for v, sum := range whole(0) {
			VMOVUPD(x.Offset(v*vector), registers[8])
			fma(y.Offset(v*vector), registers[8], sum)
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

// applyPanel holds a tile of dst in registers while all of src goes by: four vectors
// of three Lanes at a time, and then whole Lanes for the rows that are left.
func applyPanel() {
	dst, a, src := elements("dst"), pointee("a"), elements("src")
	rowStride, colStride := scaled("rowStride", scalar), scaled("colStride", scalar)
	left := length("dst")
	tiles := func(rows, vectors int) {
		sums := func(i int) []reg.VecPhysical { return registers[i*vectors:][:vectors] }
		weights, x := registers[12:15], registers[15]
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
	if tiles(3, 4); vector == wide {
		tiles(2, 4)
	}
	tiles(1, lanes/vector)
}
