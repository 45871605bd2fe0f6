package saved

import (
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa/internal/coding"
)

// ColumnOf returns the saved form of a column's coding.
func ColumnOf(name string, c coding.Column) Column {
	s := Column{Name: name, Kind: Fixed, Centre: Number(c.Centre), Scale: Number(c.Scale), Step: Number(c.Step)}
	if c.Varies {
		s.Kind = Real
	}
	s.Atoms = Each(c.Atoms, func(a coding.Atom) Atom { return Atom{Number(a.Value), Number(a.Width)} })
	return s
}

// Restore returns the column's coding, which is valid.
func (s Column) Restore() (coding.Column, error) {
	c := coding.Column{Varies: s.Kind == Real, Centre: float64(s.Centre), Scale: float64(s.Scale), Step: float64(s.Step)}
	c.Atoms = Each(s.Atoms, func(a Atom) coding.Atom { return coding.Atom{Value: float64(a.Value), Width: float64(a.Width)} })
	switch {
	case s.Kind != Real && s.Kind != Fixed:
		return c, newer(fmt.Sprintf("a column of the kind %.40q", s.Kind))
	case !c.Valid():
		return c, Damaged(fmt.Errorf("column %.80q has a coding that no fit can have", s.Name))
	}
	return c, nil
}
