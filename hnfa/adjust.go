package hnfa

import (
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa/internal/engine"
)

// adjust gives the model that the default fit has chosen Neal's adjustments, if some columns call for those, and says so.
func (l *learner) adjust() (said []string, err error) {
	const alpha = 2
	s := l.search
	if l.stages == nil || s.Stopped() {
		return nil, nil
	}
	outsiders := engine.Outsiders(s.Net, alpha, l.opts.Threads)
	if len(outsiders) == 0 {
		return nil, nil
	}
	m := l.model.declared().Clone()
	m.Data.Adjust = alpha
	plan, err := m.Architecture(len(s.Net.Modelled()))
	if err != nil {
		return nil, err
	}
	l.model = (*Model)(m)
	s.Rewire(plan, m.Namesakes(m))
	s.Net.Admit(outsiders)
	var units []int
	for _, o := range outsiders {
		units = append(units, o.Column)
	}
	return []string{fmt.Sprintf("The model has adjustments, since some sources move %s far more than the other columns.", listNames(l.schema.NamesOf(units)))}, nil
}
