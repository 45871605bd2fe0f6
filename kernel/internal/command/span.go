package command

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// parseRows reads a range of rows, each of whose ends is a number, a date or left out. A date stands
// for the whole of its period, and alone it is both ends.
func parseRows(text string) (s dataset.Span, err error) {
	if from, before, ok := parsePeriod(text); ok {
		return dataset.Span{From: from, Before: before}, nil
	}
	for i, char := range text { // a time of day has colons of its own
		if char != ':' {
			continue
		}
		first, last := text[:i], text[i+1:]
		from, _, firstDated := parsePeriod(first)
		_, before, lastDated := parsePeriod(last)
		s = dataset.Span{From: from, Before: before}
		var errFirst, errLast error
		if !firstDated && first != "" {
			s.First, errFirst = parseCount(first)
		}
		if !lastDated && last != "" {
			s.Last, errLast = parseCount(last)
		}
		switch {
		case !firstDated && !lastDated, cmp.Or(errFirst, errLast) != nil:
		case firstDated && lastDated && !from.Before(before):
			return s, errors.New("the range ends before it starts")
		default:
			return s, nil
		}
	}
	if s, err = parseSpan(text); err != nil {
		return s, fmt.Errorf("%w; a date is written 2008-09-15, 2008-09, 2008Q3 or 2008-09-15T10:30", err)
	}
	return s, nil
}

var quarter = regexp.MustCompile(`^(\d{4})-?[Qq]([1-4])$`)

// parsePeriod returns the start of the period that a date names, and that of the next.
func parsePeriod(text string) (from, before time.Time, ok bool) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	if parts := quarter.FindStringSubmatch(text); parts != nil {
		year, _ := time.Parse("2006", parts[1])
		from = year.AddDate(0, 3*int(parts[2][0]-'1'), 0)
		return from, from.AddDate(0, 3, 0), true
	}
	for _, p := range []struct {
		layout       string
		months, days int
		span         time.Duration
	}{{"2006-01", 1, 0, 0}, {time.DateOnly, 0, 1, 0}, {"2006-01-02T15:04", 0, 0, time.Minute}, {"2006-01-02T15:04:05", 0, 0, time.Second}} {
		if from, err := time.Parse(p.layout, text); err == nil {
			return from, from.AddDate(0, p.months, p.days).Add(p.span), true
		}
	}
	return from, before, false
}
