package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The sizes of a vector, in bytes. A kernel does the same operations on each number at either, and so gives the same bits.
const narrow, wide = 4 * scalar, 8 * scalar

// What is being emitted: the size of a vector, and the registers of that size.
// They are assigned by hand, because avo's allocator would spill into Y16 and above, which need AVX-512.
var (
	vector    int
	registers []reg.VecPhysical
)

func atWidth(size int, body func()) {
	defer func(v int, r []reg.VecPhysical) { vector, registers = v, r }(vector, registers)
	vector, registers = size, nil
	for _, r := range reg.Vector.Registers() {
		if int(r.Size()) == size && (size == wide || r.PhysicalIndex() < 16) {
			registers = append(registers, r.(reg.VecPhysical))
		}
	}
	body()
}

// whole gives the registers that hold one Lanes, from the first on.
func whole(first int) []reg.VecPhysical { return registers[first:][:lanes/vector] }

// compare sets all the bits of dst's elements where b and a satisfy the predicate, and clears the others.
func compare(predicate U8, a Op, b, dst reg.VecPhysical) {
	if vector == narrow {
		VCMPPD(predicate, a, b, dst)
		return
	}
	VCMPPD(predicate, a, b, reg.K1)
	VPMOVM2Q(reg.K1, dst)
}

// choose sets dst to a where b and c satisfy the predicate, as in compare, and leaves the rest. It may overwrite mask.
func choose(predicate U8, c Op, b, mask reg.VecPhysical, a Op, dst reg.VecPhysical) {
	if vector == narrow {
		VCMPPD(predicate, c, b, mask)
		VBLENDVPD(mask, a, dst, dst)
		return
	}
	VCMPPD(predicate, c, b, reg.K1)
	VMOVUPD(a, reg.K1, dst)
}

var (
	constants = map[uint64]Mem{}
	spare     int // counts the wide patterns
)

// pattern is a vector with the given bits in each element, for the next instruction. A narrow one
// is in memory. A wide one would straddle cache lines there, so it is broadcast to one of the last eight registers.
func pattern(bits uint64) Op {
	if _, ok := constants[bits]; !ok {
		m := GLOBL(fmt.Sprintf("x%016x", bits), RODATA|NOPTR)
		for offset := 0; offset < narrow; offset += scalar {
			DATA(offset, U64(bits))
		}
		constants[bits] = m
	}
	if vector == narrow {
		return constants[bits]
	}
	spare++
	z := registers[24+spare%8]
	VBROADCASTSD(constants[bits], z)
	return z
}

func constant(c float64) Op { return pattern(math.Float64bits(c)) }
