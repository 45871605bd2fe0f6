// Command gen writes the assembly kernels of package vec, each for AVX2 and for AVX-512.
// It is a module of its own, so that only those who change the kernels need avo.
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
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes.
const (
	scalar = 8
	lanes  = 32 * scalar
)

// Predicates of VCMPPD.
const (
	equal     = U8(0)
	less      = U8(1)
	unordered = U8(3)
	notLess   = U8(5)
)

func main() {
	ConstraintExpr("amd64")
	elementwiseKernels()
	transcendentalKernels()
	millsKernel()
	productKernels()
	packedKernels()
	Generate()
}

// kernel emits the function nameAVX, which has the body at both widths, and takes the one that vec.wide says.
func kernel(name, signature string, body func()) {
	narrowKernel(name, signature, func() {
		CMPB(NewDataAddr(Symbol{Name: "·wide"}, 0), U8(0))
		JE(LabelRef("narrow"))
		atWidth(wide, body)
		VZEROUPPER()
		RET()
		Label("narrow")
		body()
	})
}

// narrowKernel is kernel for a body that has AVX2's width alone.
func narrowKernel(name, signature string, body func()) {
	TEXT(name+"AVX", NOSPLIT, "func"+strings.ReplaceAll(signature, "Lanes", "[32]float64"))
	Pragma("noescape")
	labels, frame = 0, nil
	atWidth(narrow, body)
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

func zero(vectors ...reg.VecPhysical) {
	for _, y := range vectors {
		VXORPD(y, y, y)
	}
}

// load and store move consecutive vectors.
func load(m Mem, vectors []reg.VecPhysical) {
	for v, y := range vectors {
		VMOVUPD(m.Offset(v*vector), y)
	}
}

func store(vectors []reg.VecPhysical, m Mem) {
	for v, y := range vectors {
		VMOVUPD(y, m.Offset(v*vector))
	}
}

var labels int

// label gives a name that the kernel does not have yet.
func label(prefix string) string {
	labels++
	return fmt.Sprint(prefix, labels)
}

// consume runs body, and takes step from count, for as long as count ≥ step.
func consume(count reg.Register, step int, body func()) {
	loop, done := label("loop"), label("done")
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
