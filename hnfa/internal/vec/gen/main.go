// Command gen writes the AVX2 kernels of package vec. It is a module of its own,
// so that only those who change the kernels need avo.
//
// Operands are in Go's order, with the destination last:
//
//	VFMADD231PD(a, b, c)  c += a·b
//	VFMADD213PD(a, b, c)  c = b·c + a
//	VSUBPD(a, b, c)       c = b − a
//	VMAXPD(a, b, c)       c = max(a, b), and a if either is NaN
package main

//nolint:revive // Dot imports let the generator read as assembly.
import (
	"fmt"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes.
const (
	scalar = 8
	vector = 4 * scalar
	lanes  = 32 * scalar
)

// Predicates of VCMPPD.
const (
	equal     = U8(0)
	less      = U8(1)
	unordered = U8(3)
	notLess   = U8(5)
)

// Vector registers are assigned by hand, because avo's allocator would spill
// into Y16 and above, which need AVX-512.
var ymm = []reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

func main() {
	ConstraintExpr("amd64")
	elementwiseKernels()
	transcendentalKernels()
	millsKernel()
	productKernels()
	packedKernels()
	Generate()
}

// kernel emits the function nameAVX2.
func kernel(name, signature string, body func()) {
	TEXT(name+"AVX2", NOSPLIT, "func"+strings.ReplaceAll(signature, "Lanes", "[32]float64"))
	Pragma("noescape")
	labels = 0
	body()
	VZEROUPPER()
	RET()
}

// word loads an integer or pointer parameter.
func word(name string) reg.Register { return Load(Param(name), GP64()) }

// pointee, elements and length load the parts of pointer and slice parameters.
func pointee(name string) Mem         { return Mem{Base: word(name)} }
func elements(name string) Mem        { return Mem{Base: Load(Param(name).Base(), GP64())} }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// scaled loads an integer parameter that counts items of the given size, as bytes.
func scaled(name string, size int) reg.Register {
	r := word(name)
	IMUL3Q(U32(size), r, r)
	return r
}

// address locates a float64 parameter or result. avo's Load and Store would move
// it with an SSE instruction, which is slow amid AVX on Intel processors.
func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func broadcast(name string, y reg.VecPhysical) { VBROADCASTSD(address(Param(name)), y) }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func cursor(m Mem) Mem { return Mem{Base: clone(m.Base)} }

func advance(bytes int, cursors ...Mem) {
	for _, c := range cursors {
		ADDQ(I32(bytes), c.Base)
	}
}

func zero(registers ...reg.VecPhysical) {
	for _, y := range registers {
		VXORPD(y, y, y)
	}
}

// load and store move consecutive vectors.
func load(m Mem, registers []reg.VecPhysical) {
	for v, y := range registers {
		VMOVUPD(m.Offset(v*vector), y)
	}
}

func store(registers []reg.VecPhysical, m Mem) {
	for v, y := range registers {
		VMOVUPD(y, m.Offset(v*vector))
	}
}

var labels int

// consume runs body, and takes step from count, for as long as count ≥ step.
func consume(count reg.Register, step int, body func()) {
	labels++
	loop, done := fmt.Sprint("loop", labels), fmt.Sprint("done", labels)
	CMPQ(count, U32(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(loop))
	Label(done)
}

// repeat runs body a fixed number of times.
func repeat(times int, body func()) {
	count := GP64()
	MOVQ(U32(times), count)
	consume(count, 1, body)
}

var constants = map[uint64]Mem{}

// pattern is a vector in memory with the given bits in each element.
func pattern(bits uint64) Mem {
	if _, ok := constants[bits]; !ok {
		m := GLOBL(fmt.Sprintf("x%016x", bits), RODATA|NOPTR)
		for offset := 0; offset < vector; offset += scalar {
			DATA(offset, U64(bits))
		}
		constants[bits] = m
	}
	return constants[bits]
}

func constant(c float64) Mem { return pattern(math.Float64bits(c)) }
