package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweep runs body over the named slices, which have one length, and moves on by so many vectors each time.
// If that is more than a Lanes, it ends with a shorter batch.
func sweep(names []string, vectors int, body func(at []Mem, vectors int)) {
	var at []Mem
	for _, name := range names {
		at = append(at, elements(name))
	}
	count := length(names[0])
	IMUL3Q(U32(lanes/vector), count, count)
	for _, batch := range slices.Compact([]int{vectors, min(vectors, lanes/vector)}) {
		consume(count, batch, func() {
			body(at, batch)
			advance(batch*vector, at...)
		})
	}
}

// assign sets each vector of dst to what body leaves in the first register.
func assign(inputs []string, body func(dst Mem, in []Mem)) {
	sweep(append([]string{"dst"}, inputs...), lanes/vector, func(at []Mem, _ int) {
		for offset := 0; offset < lanes; offset += vector {
			var here []Mem
			for _, m := range at {
				here = append(here, m.Offset(offset))
			}
			body(here[0], here[1:])
			VMOVUPD(registers[0], here[0])
		}
	})
}

func elementwiseKernels() {
	var result, temp, p, q reg.VecPhysical
	kernel := func(name, signature string, body func()) {
		kernel(name, signature, func() {
			result, temp, p, q = registers[0], registers[1], registers[2], registers[3]
			body()
		})
	}
	binary := func(name string, body func(dst, y Mem)) {
		kernel(name, "(dst, x, y []Lanes)", func() {
			assign([]string{"x", "y"}, func(dst Mem, in []Mem) {
				VMOVUPD(in[0], temp)
				body(dst, in[1])
			})
		})
	}
	propagateNaN := func(y Mem) {
		compare(unordered, y, temp, temp)
		VORPD(temp, result, result)
	}
	binary("add", func(_, y Mem) { VADDPD(y, temp, result) })
	binary("sub", func(_, y Mem) { VSUBPD(y, temp, result) })
	binary("mul", func(_, y Mem) { VMULPD(y, temp, result) })
	binary("div", func(_, y Mem) { VDIVPD(y, temp, result) })
	binary("min", func(_, y Mem) { VMINPD(y, temp, result); propagateNaN(y) })
	binary("max", func(_, y Mem) { VMAXPD(y, temp, result); propagateNaN(y) })
	binary("addMul", func(dst, y Mem) { VMOVUPD(dst, result); VFMADD231PD(y, temp, result) })

	kernel("affine", "(dst []Lanes, a float64, x []Lanes, b float64)", func() {
		broadcast("a", p)
		broadcast("b", q)
		assign([]string{"x"}, func(_ Mem, in []Mem) {
			VMOVUPD(in[0], result)
			VFMADD213PD(q, p, result)
		})
	})
	kernel("addScaled", "(dst []Lanes, a float64, x []Lanes)", func() {
		broadcast("a", p)
		assign([]string{"x"}, func(dst Mem, in []Mem) {
			VMOVUPD(dst, result)
			VFMADD231PD(in[0], p, result)
		})
	})
	kernel("addScaledMul", "(dst []Lanes, a float64, x, y []Lanes)", func() {
		broadcast("a", p)
		assign([]string{"x", "y"}, func(dst Mem, in []Mem) {
			VMULPD(in[0], p, temp)
			VMOVUPD(dst, result)
			VFMADD231PD(in[1], temp, result)
		})
	})
	kernel("stream", "(dst, x *Lanes)", func() {
		const line = 64
		dst, x := pointee("dst"), pointee("x")
		load(x, whole(0))
		store(whole(0), dst)
		for offset := lanes; offset < 2*lanes; offset += line {
			PREFETCHT1(x.Offset(offset))
			PREFETCHT1(dst.Offset(offset))
		}
	})
	kernel("scale", "(dst, x []Lanes, c *Lanes)", func() {
		factors := whole(8)
		load(pointee("c"), factors)
		next := 0
		assign([]string{"x"}, func(_ Mem, in []Mem) {
			VMULPD(in[0], factors[next], result)
			next++
		})
	})
	kernel("sqrt", "(dst, x []Lanes)", func() {
		assign([]string{"x"}, func(_ Mem, in []Mem) { VSQRTPD(in[0], result) })
	})
	kernel("fill", "(dst []Lanes, c float64)", func() {
		broadcast("c", result)
		assign(nil, func(Mem, []Mem) {})
	})
	kernel("clamp", "(dst, x []Lanes, lo, hi float64)", func() {
		broadcast("lo", p)
		broadcast("hi", q)
		assign([]string{"x"}, func(_ Mem, in []Mem) {
			VMAXPD(in[0], p, result)
			VMINPD(result, q, result)
		})
	})
	kernel("where", "(dst, a, b, x, y []Lanes)", func() {
		assign([]string{"a", "b", "x", "y"}, func(_ Mem, in []Mem) {
			VMOVUPD(in[0], temp)
			VMOVUPD(in[3], result)
			choose(less, in[1], temp, temp, in[2], result)
		})
	})
}
