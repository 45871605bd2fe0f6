// Package vec is arithmetic on blocks of rows. A [Lanes] holds one quantity for
// each row of a block, so every kernel does the same thing in every lane and
// the code above it reads as the formula for a single row.
//
// No kernel allocates. A kernel panics if the lengths of its arguments disagree.
package vec

// Width is the number of rows in a block.
const Width = 32

// Lanes is one quantity for a block of rows.
type Lanes = [Width]float64

func require(lengthsAgree bool) {
	if !lengthsAgree {
		panic("vec: lengths disagree")
	}
}
