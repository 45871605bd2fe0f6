package front

import (
	"unicode/utf8"

	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// readQuestion returns a cell and its cursor, which Jupyter counts in code points, in bytes.
func readQuestion(m wire.Message) (cell string, cursor int, err error) {
	var request struct {
		Code   string `json:"code"`
		Cursor int    `json:"cursor_pos"`
	}
	err = m.Decode(&request)
	runes := []rune(request.Code)
	return request.Code, len(string(runes[:min(max(request.Cursor, 0), len(runes))])), err
}

func (k *kernel) complete(m wire.Message) (any, error) {
	cell, cursor, err := readQuestion(m)
	if err != nil {
		return nil, err
	}
	c, ours := k.session.Complete(cell, cursor)
	if !ours {
		c = k.gonb.Complete(cell, cursor)
	}
	return wire.Fields{
		"status": "ok", "matches": append([]string{}, c.Matches...), "metadata": wire.Fields{},
		"cursor_start": utf8.RuneCountInString(cell[:c.Start]), "cursor_end": utf8.RuneCountInString(cell[:c.End]),
	}, nil
}

func (k *kernel) inspect(m wire.Message) (any, error) {
	cell, cursor, err := readQuestion(m)
	if err != nil {
		return nil, err
	}
	help, ours := k.session.Inspect(cell, cursor)
	if !ours {
		help = k.gonb.Inspect(cell, cursor)
	}
	if help == nil {
		help = wire.Fields{}
	}
	return wire.Fields{"status": "ok", "found": len(help) > 0, "data": help, "metadata": wire.Fields{}}, nil
}
