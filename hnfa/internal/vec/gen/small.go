package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
)

// addStrip adds factor·a·b to those of 16 columns of dst that the mask keeps.
func addStrip() {
	dst, a, b := pointee("dst"), pointee("a"), pointee("b")
	dstStride, rowStride, colStride, bStride := scaled("dstStride", scalar), scaled("rowStride", scalar), scaled("colStride", scalar), scaled("bStride", scalar)
	sums, masks, factor, entry, term := ymm[:4], ymm[4:8], ymm[8], ymm[9], ymm[10]
	load(pointee("mask"), masks)
	broadcast("factor", factor)
	consume(word("rows"), 1, func() {
		zero(sums...)
		along, down := cursor(a), cursor(b)
		consume(word("inner"), 1, func() {
			VBROADCASTSD(along, entry)
			for v, sum := range sums {
				VMASKMOVPD(down.Offset(v*vector), masks[v], term)
				VFMADD231PD(entry, term, sum)
			}
			ADDQ(colStride, along.Base)
			ADDQ(bStride, down.Base)
		})
		for v, sum := range sums {
			VMASKMOVPD(dst.Offset(v*vector), masks[v], term)
			VFMADD231PD(factor, sum, term)
			VMASKMOVPD(term, masks[v], dst.Offset(v*vector))
		}
		ADDQ(dstStride, dst.Base)
		ADDQ(rowStride, a.Base)
	})
}
