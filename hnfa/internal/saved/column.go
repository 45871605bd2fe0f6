package saved

import (
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
)

// ColumnOf returns the saved form of a column's coding.
func ColumnOf(name string, c coding.Column) Column {
	s := Column{
		Name: name, Kind: Fixed, Centre: Number(c.Centre), Scale: Number(c.Scale), Step: Number(c.Step),
		Whole: c.Whole, Skewed: c.Skewed, Censored: c.Censored, Novelty: Number(c.Novelty), Levels: c.Levels, Order: c.Order, Cuts: Cast[Number](c.Cuts),
		Repeats: [2]Number{Number(c.Repeats.First), Number(c.Repeats.Again)},
	}
	if c.Varies {
		s.Kind = coding.Kinds[c.Kind]
	}
	s.Atoms = Each(c.Atoms, func(a coding.Atom) Atom { return Atom{Number(a.Value), Number(a.Width)} })
	s.Strays = Each(c.Strays, spanOf)
	if l := c.Ladder; l.Knots != nil {
		s.Ladder = &Ladder{Each(l.Knots, func(k coding.Knot) [2]Number { return [2]Number{Number(k.X), Number(k.Z)} }), Number(l.Floor), Number(l.Ceiling)}
	}
	return s
}

// Restore returns the column's coding, which is valid.
func (s Column) Restore() (coding.Column, error) {
	kind := slices.Index(coding.Kinds, s.Kind)
	c := coding.Column{
		Kind: coding.Kind(max(kind, 0)), Varies: kind >= 0, Centre: float64(s.Centre), Scale: float64(s.Scale), Step: float64(s.Step),
		Whole: s.Whole, Skewed: s.Skewed, Censored: s.Censored, Novelty: float64(s.Novelty), Levels: s.Levels, Order: s.Order, Cuts: Cast[float64](s.Cuts),
		Repeats: coding.Repeats{First: float64(s.Repeats[0]), Again: float64(s.Repeats[1])},
	}
	c.Atoms = Each(s.Atoms, func(a Atom) coding.Atom { return coding.Atom{Value: float64(a.Value), Width: float64(a.Width)} })
	c.Strays = Each(s.Strays, restoreSpan)
	if l := s.Ladder; l != nil {
		knots := Each(l.Knots, func(k [2]Number) coding.Knot { return coding.Knot{X: float64(k[0]), Z: float64(k[1])} })
		c.Ladder = coding.Ladder{Knots: knots, Floor: float64(l.Floor), Ceiling: float64(l.Ceiling)}
	}
	switch {
	case kind < 0 && s.Kind != Fixed:
		return c, newer(fmt.Sprintf("a column of the kind %.40q", s.Kind))
	case !c.Valid():
		return c, Damaged(fmt.Errorf("column %.80q has a coding that no fit can have", s.Name))
	}
	return c, nil
}

func spanOf(s coding.Span) [2]Number { return [2]Number{Number(s.Least), Number(s.Most)} }

func restoreSpan(s [2]Number) coding.Span {
	return coding.Span{Least: float64(s[0]), Most: float64(s[1])}
}
