package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ln 2 in two parts, of which the first has an exact product with any exponent.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

// Adding shifter rounds to an integer, and leaves that in the low bits.
const shifter = 0x1.8p52

// frame is the kernel's room on the stack, which its two widths share.
var frame *Mem

// scratch reserves eight vectors on the stack, aligned so that none straddles cache lines.
func scratch() Mem {
	if frame == nil {
		frame = new(AllocLocal(9 * wide))
	}
	p := GP64()
	LEAQ(frame.Offset(wide-1), p)
	ANDQ(I8(-wide), p)
	return Mem{Base: p}
}

// horner sets each p to Σ_i coefficient(i)·xⁱ. The chains advance in step, to
// hide the latency of one behind the others.
func horner(p, x []reg.VecPhysical, degree int, coefficient func(i int) float64) {
	for v := range p {
		VMOVUPD(constant(coefficient(degree)), p[v])
	}
	for i := degree - 1; i >= 0; i-- {
		c := constant(coefficient(i))
		for v := range p {
			VFMADD213PD(c, x[v], p[v])
		}
	}
}

// exponentiate sets p = exp(x) = 2^(k−1)·2·exp(r), where r = x − k·ln 2 and
// |r| ≤ ½ ln 2. It needs −708.5 ≤ x ≤ 710 or NaN. At the lower end the bits of
// 2^(k−1) are those of zero, so no result is denormal; at the upper end the
// last product overflows just when it should.
func exponentiate(p, x []reg.VecPhysical, powers Mem) {
	const biased = shifter + 1022
	for v, k := range p {
		VMOVUPD(constant(biased), k)
		VFMADD231PD(constant(math.Log2E), x[v], k)
		VMOVUPD(k, powers.Offset(v*vector))
		VSUBPD(constant(biased), k, k)
		VFNMADD231PD(constant(ln2High), k, x[v])
		VFNMADD231PD(constant(ln2Low), k, x[v])
	}
	horner(p, x, 13, func(i int) float64 { return 2 / math.Gamma(float64(i+1)) })
	load(powers, x)
	for v := range p {
		VPSLLQ(U8(52), x[v], x[v])
		VMULPD(x[v], p[v], p[v])
	}
}

func transcendentalKernels() {
	kernel("exp", "(dst, x []Lanes)", exp)
	kernel("log", "(dst, x []Lanes)", log)
	kernel("bump", "(first, second, m, v []Lanes)", bump)
}

func exp() {
	powers := scratch()
	sweep([]string{"dst", "x"}, 8, func(at []Mem, batch int) {
		p, x := registers[:batch], registers[8:][:batch]
		for v := range x {
			VMOVUPD(constant(-708.5), x[v])
			VMAXPD(at[1].Offset(v*vector), x[v], x[v])
			VMOVUPD(constant(710), p[v])
			VMINPD(x[v], p[v], x[v])
		}
		exponentiate(p, x, powers)
		store(p, at[0])
	})
}

// bump treats four vectors of each moment as one batch of eight exponentials.
// The square roots wait in the results meanwhile.
func bump() {
	p, x, powers := registers[:8], registers[8:16], scratch()
	sweep([]string{"first", "second", "m", "v"}, 4, func(at []Mem, _ int) {
		result := func(i int) Mem { return at[i%2].Offset(i / 2 * vector) }
		for i := range p {
			order, m, v := float64(1+i%2), at[2].Offset(i/2*vector), at[3].Offset(i/2*vector)
			VMOVUPD(constant(1), x[i])
			VMOVUPD(v, p[i])
			VFMADD132PD(constant(2*order), x[i], p[i])
			VDIVPD(p[i], x[i], p[i])
			VMOVUPD(m, x[i])
			VMULPD(x[i], x[i], x[i])
			VMULPD(constant(-order), x[i], x[i])
		}
		for i := range p {
			VMULPD(p[i], x[i], x[i])
			VSQRTPD(p[i], p[i])
			VMOVUPD(p[i], result(i))
			VMOVUPD(constant(-200), p[i])
			VMAXPD(x[i], p[i], x[i])
		}
		exponentiate(p, x, powers)
		for i := range p {
			VMULPD(result(i), p[i], p[i])
			VMOVUPD(p[i], result(i))
		}
	})
}

// log writes x = 2^k·(1+f) with √½ ≤ 1+f < √2. With s = f/(2+f),
// log(1+f) = 2·atanh(s) = f − s·(f − s²·Σ_i 2s²ⁱ/(2i+3)).
func log() {
	f, s, z, p, exponents := registers[:4], registers[4:8], registers[8:12], registers[12:16], scratch()
	rootHalf := math.Float64bits(math.Sqrt2 / 2)
	sweep([]string{"dst", "x"}, len(f), func(at []Mem, _ int) {
		load(at[1], f)
		for v := range f {
			k, denormal := z[v], p[v]
			// A denormal x is first multiplied by 2⁵², without slow denormal arithmetic.
			VORPD(constant(0x1p-970), f[v], k)
			VSUBPD(constant(0x1p-970), k, k)
			compare(less, constant(0x1p-1022), f[v], denormal)
			choose(less, constant(0x1p-1022), f[v], s[v], k, f[v])
			VANDPD(constant(52), denormal, denormal)

			VPADDQ(pattern(math.Float64bits(1)-rootHalf), f[v], f[v])
			VPSRLQ(U8(52), f[v], k)
			VORPD(constant(shifter), k, k)
			VSUBPD(constant(shifter+1023), k, k)
			VSUBPD(denormal, k, k)
			VMOVUPD(k, exponents.Offset(v*vector))

			VANDPD(pattern(1<<52-1), f[v], f[v])
			VPADDQ(pattern(rootHalf), f[v], f[v])
			VADDPD(constant(1), f[v], s[v])
			VSUBPD(constant(1), f[v], f[v])
			VDIVPD(s[v], f[v], s[v])
			VMULPD(s[v], s[v], z[v])
		}
		horner(p, z, 9, func(i int) float64 { return 2 / float64(2*i+3) })
		for v, y := range p {
			k, x, mask := z[v], s[v], z[v]
			VFMSUB213PD(f[v], z[v], y)
			VFMADD213PD(f[v], s[v], y)
			VMOVUPD(exponents.Offset(v*vector), k)
			VFMADD231PD(constant(ln2Low), k, y)
			VFMADD231PD(constant(ln2High), k, y)

			// +Inf and NaN pass through, zero gives −Inf, and negatives give NaN.
			VMOVUPD(at[1].Offset(v*vector), x)
			choose(notLess, constant(math.Inf(1)), x, mask, x, y)
			choose(equal, constant(0), x, mask, constant(math.Inf(-1)), y)
			compare(less, constant(0), x, mask)
			VORPD(mask, y, y)
		}
		store(p, at[0])
	})
}
