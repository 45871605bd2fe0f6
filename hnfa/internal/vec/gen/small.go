package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A strip is the operands of addStrip. Its last vector ends with its columns, and so may overlap the one before: masks would be slower.
type strip struct {
	dst, a, b                                Mem
	dstStride, rowStride, colStride, bStride reg.Register
	last                                     reg.Register // the offset of the last vector
}

// addStrip adds factor·a·b to from 4 columns of dst to as many as four vectors hold.
func addStrip() {
	if vector == wide {
		CMPQ(word("cols"), U32(wide/scalar))
		JL(LabelRef("narrow"))
	}
	s := strip{
		pointee("dst"), pointee("a"), pointee("b"),
		scaled("dstStride", scalar), scaled("rowStride", scalar), scaled("colStride", scalar), scaled("bStride", scalar), scaled("cols", scalar),
	}
	SUBQ(U32(vector), s.last)
	rows := word("rows")
	for vectors := 1; vectors <= 4; vectors++ {
		wider := label("wider")
		CMPQ(s.last, U32((vectors-1)*vector))
		JG(LabelRef(wider))
		for _, height := range []int{3, 1} {
			consume(rows, height, func() { s.add(height, vectors) })
		}
		Label(wider)
	}
}

// add does so many rows, and moves on.
func (s strip) add(height, vectors int) {
	sums, entries, term := registers[:height*vectors], registers[12:12+height], registers[15]
	at := func(row Mem, v int) Mem {
		if v == vectors-1 {
			return row.Idx(s.last, 1)
		}
		return row.Offset(v * vector)
	}
	zero(sums...)
	along, down := cursor(s.a), cursor(s.b)
	consume(word("inner"), 1, func() {
		VBROADCASTSD(along, entries[0])
		for r := 1; r < height; r++ {
			VBROADCASTSD(along.Idx(s.rowStride, uint8(r)), entries[r])
		}
		for v := range vectors {
			VMOVUPD(at(down, v), term)
			for r, entry := range entries {
				VFMADD231PD(entry, term, sums[r*vectors+v])
			}
		}
		ADDQ(s.colStride, along.Base)
		ADDQ(s.bStride, down.Base)
	})
	broadcast("factor", term)
	for r := range height {
		row := sums[r*vectors:][:vectors]
		for v, sum := range row {
			VFMADD213PD(at(s.dst, v), term, sum)
		}
		for v, sum := range row {
			VMOVUPD(sum, at(s.dst, v))
		}
		ADDQ(s.dstStride, s.dst.Base)
		ADDQ(s.rowStride, s.a.Base)
	}
}
