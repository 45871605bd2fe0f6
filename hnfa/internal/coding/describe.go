package coding

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// describe says in a few words what kind of column this is. Value takes a value of the table to the file's units.
func (c Column) describe(value func(float64) float64) string {
	switch {
	case math.IsNaN(c.Centre):
		return "empty"
	case !c.Varies:
		return "constant"
	case c.Kind != Real:
		return Kinds[c.Kind]
	}
	var words []string
	if l := c.Ladder; c.laddered() {
		piles := l.piles()
		switch onFloor, onCeiling := slices.Contains(piles, l.Floor), slices.Contains(piles, l.Ceiling); {
		case finite(l.Floor) && finite(l.Ceiling) && !onFloor && !onCeiling:
			words = append(words, "bounded")
		case finite(l.Floor) && !onFloor:
			words = append(words, "positive")
		}
		for _, x := range piles {
			name := map[float64]string{l.Floor: "floor", l.Ceiling: "ceiling"}[x]
			if name == "" {
				name = "pile"
			}
			words = append(words, fmt.Sprintf("%s at %.6g", name, value(x)))
		}
		if c.Skewed {
			words = append(words, "skewed")
		}
	}
	if c.Censored {
		words = append(words, "censored")
	}
	if len(words) == 0 {
		return Kinds[Real]
	}
	return strings.Join(words, ", ")
}
