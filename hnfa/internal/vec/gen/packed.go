package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func packedKernels() {
	kernel("outer", "(dst, x []Lanes)", outer)
	kernel("forward", "(l, x []Lanes)", forward)
	kernel("backward", "(l, x []Lanes)", backward)

	kernel("factorRows", "(x0, x1 *Lanes, k, pairs int)", factorRows)
	kernel("invertTile", "(x0, x1, y0, y1 *Lanes, k int)", invertTile)
	kernel("invertCorner", "(x0, x1, y0, y1 *Lanes)", invertCorner)
	kernel("gramTile", "(dst0, dst1, x0, x1, y0, y1 *Lanes, k int)", func() { gram(newTile(false)) })
	kernel("gramCorner", "(dst0, dst1, x0, x1 *Lanes, k int)", func() { gram(newTile(true)) })
}

// eachRow runs body with x[j] in the first registers, for j = 0, 1, ….
func eachRow(body func(x, xj Mem, j reg.Register)) {
	x, j := elements("x"), GP64()
	xj := cursor(x)
	XORQ(j, j)
	consume(length("x"), 1, func() {
		load(xj, whole(0))
		body(cursor(x), xj, clone(j))
		advance(lanes, xj)
		INCQ(j)
	})
}

// scale multiplies the first registers by the Lanes at m.
func scale(m Mem) {
	for v, y := range whole(0) {
		VMULPD(m.Offset(v*vector), y, y)
	}
}

func outer() {
	dst := elements("dst")
	eachRow(func(xk, _ Mem, j reg.Register) {
		INCQ(j)
		consume(j, 1, func() {
			for v, y := range whole(0) {
				VMULPD(xk.Offset(v*vector), y, registers[8])
				VMOVUPD(registers[8], dst.Offset(v*vector))
			}
			advance(lanes, xk, dst)
		})
	})
}

func forward() {
	l := elements("l")
	eachRow(func(x, xj Mem, j reg.Register) {
		accumulate(VFNMADD231PD, l, x, j)
		scale(l)
		store(whole(0), xj)
		advance(lanes, l)
	})
}

// backward reads l from its end, and takes each solved x[j] out of those before it.
func backward() {
	end := func(name string) Mem {
		m, size := elements(name), length(name)
		IMUL3Q(U32(lanes), size, size)
		ADDQ(size, m.Base)
		return m
	}
	l, xj, left := end("l"), end("x"), length("x")
	consume(left, 1, func() {
		advance(-lanes, l, xj)
		load(xj, whole(0))
		scale(l)
		store(whole(0), xj)
		xk, before := cursor(xj), clone(left)
		DECQ(before)
		consume(before, 1, func() {
			advance(-lanes, l, xk)
			load(xk, whole(8))
			for v, y := range whole(8) {
				VFNMADD231PD(l.Offset(v*vector), registers[v], y)
			}
			store(whole(8), xk)
		})
	})
}
