package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// millsKernel runs Horner's rule on a whole Lanes at once, which keeps several sums in flight. Their argument, 2t − 1, waits in dst.
func millsKernel() {
	kernel("mills", "(dst, x []Lanes, coefficients []float64)", func() {
		sums, four, one, c, t := whole(0), registers[8], registers[9], registers[10], registers[11]
		first, terms := elements("coefficients"), length("coefficients")
		VMOVUPD(constant(4), four)
		VMOVUPD(constant(1), one)
		sweep([]string{"dst", "x"}, lanes/vector, func(at []Mem, _ int) {
			dst, x := at[0], at[1]
			for v := range sums {
				VADDPD(x.Offset(v*vector), four, t)
				VDIVPD(t, four, t)
				VADDPD(t, t, t)
				VSUBPD(one, t, t)
				VMOVUPD(t, dst.Offset(v*vector))
			}
			zero(sums...)
			next := cursor(first)
			consume(clone(terms), 1, func() {
				VBROADCASTSD(next, c)
				for v, sum := range sums {
					VFMADD132PD(dst.Offset(v*vector), c, sum)
				}
				advance(scalar, next)
			})
			for v, sum := range sums {
				VADDPD(x.Offset(v*vector), four, t)
				VDIVPD(t, four, t)
				VMULPD(t, sum, sum)
			}
			store(sums, dst)
		})
	})
}
