package saved

import (
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
)

// An Input says how a column that is conditioned on is coded.
type Input struct {
	Name   string      `json:"name"`
	Centre Number      `json:"centre"`
	Scale  Number      `json:"scale"`
	Levels []string    `json:"levels,omitempty"`
	Shares []Number    `json:"shares,omitempty"`
	Gaps   Number      `json:"gaps"`
	Strays [][2]Number `json:"strays,omitempty"`
}

// InputOf returns the saved form of an input's coding.
func InputOf(in coding.Input) Input {
	return Input{in.Name, Number(in.Centre), Number(in.Scale), in.Levels, Cast[Number](in.Shares), Number(in.Gaps), Each(in.Strays, spanOf)}
}

// Restore returns the input's coding, which is valid.
func (s Input) Restore() (coding.Input, error) {
	in := coding.Input{Name: s.Name, Centre: float64(s.Centre), Scale: float64(s.Scale), Levels: s.Levels, Shares: Cast[float64](s.Shares), Gaps: float64(s.Gaps)}
	in.Strays = Each(s.Strays, restoreSpan)
	if !in.Valid() {
		return in, Damaged(fmt.Errorf("the input %.80q has a coding that no fit can have", s.Name))
	}
	return in, nil
}
