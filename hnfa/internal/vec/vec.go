// Package vec is arithmetic on blocks of rows. A [Lanes] holds one quantity for
// each row of a block, so every kernel does the same thing in every lane and
// the code above it reads as the formula for a single row.
//
// Each kernel has a plain Go version and one in assembly, which is used if the processor has AVX2 and FMA.
// The two agree up to rounding, and each gives the same bits every time. The assembly takes AVX-512's vectors where
// there are any, which changes no bit. GODEBUG=cpu.avx512f=off and cpu.avx2=off take the narrower and the plain kernels.
//
// No kernel allocates. A kernel panics if the lengths of its arguments disagree.
// The result of an elementwise kernel may be one of its inputs; otherwise
// results must not overlap inputs.
package vec

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -pkg vec -out ../kernels_amd64.s -stubs ../kernels_amd64.go

// Width is the number of rows in a block.
const Width = 32

// Lanes is one quantity for a block of rows.
type Lanes = [Width]float64

var (
	supported   = assembled && cpu.X86.HasAVX2 && cpu.X86.HasFMA
	accelerated = supported
	wide        = supported && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ // the assembly reads it
)

// elements is the number of them in a vector.
func elements() int {
	if wide {
		return 8
	}
	return 4
}

// Accelerated reports whether the assembly kernels are in use.
func Accelerated() bool { return accelerated }

// SetAccelerated chooses between the assembly kernels, if the processor has them,
// and the plain ones, and returns the previous choice. It is for comparing the
// two, and must not be called while a kernel runs.
func SetAccelerated(on bool) (previous bool) {
	previous, accelerated = accelerated, on && supported
	return previous
}

func require(lengthsAgree bool) {
	if !lengthsAgree {
		panic("vec: lengths disagree")
	}
}
