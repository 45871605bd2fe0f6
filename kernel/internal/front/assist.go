package front

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// question is a cell with a cursor, which Jupyter counts in code points, the
// magics in bytes and GoNB in UTF-16 units.
type question struct {
	cell                 string
	points, bytes, units int
}

func readQuestion(m wire.Message) (question, error) {
	var request struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"`
	}
	err := m.Decode(&request)
	runes := []rune(request.Code)
	before := runes[:min(max(request.Cursor, 0), len(runes))]
	return question{request.Code, len(before), len(string(before)), len(utf16.Encode(before))}, err
}

func (k *kernel) complete(m wire.Message) (any, error) {
	q, err := readQuestion(m)
	if err != nil {
		return nil, err
	}
	var theirs struct {
		Matches []string `json:"matches"`
		Start   int      `json:"cursor_start"`
	}
	matches, start, end := []string{}, q.points, q.points
	if ours, ok := k.session.Complete(q.cell, q.bytes); ok {
		matches = append(matches, ours.Matches...)
		start, end = utf8.RuneCountInString(q.cell[:ours.Start]), utf8.RuneCountInString(q.cell[:ours.End])
	} else if k.gonb.Ask(m.Header.Type, q.cell, q.units, &theirs) {
		matches = append(matches, theirs.Matches...)
		start -= q.units - theirs.Start // the part of an identifier typed so far
	}
	return wire.Fields{"status": "ok", "matches": matches, "cursor_start": start, "cursor_end": end, "metadata": wire.Fields{}}, nil
}

func (k *kernel) inspect(m wire.Message) (any, error) {
	q, err := readQuestion(m)
	if err != nil {
		return nil, err
	}
	help, ours := k.session.Inspect(q.cell, q.bytes)
	var theirs struct{ Data wire.Fields }
	if !ours && k.gonb.Ask(m.Header.Type, q.cell, q.units, &theirs) {
		help = theirs.Data
	}
	if help == nil {
		help = wire.Fields{}
	}
	return wire.Fields{"status": "ok", "found": len(help) > 0, "data": help, "metadata": wire.Fields{}}, nil
}
