package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A part is a piece of a time that may have a column of its own.
type part int

const (
	noPart part = iota
	yearPart
	quarterPart
	monthPart
	dayPart
	hourPart
	minutePart
	secondPart
)

var partNames = map[string]part{
	"year": yearPart, "yr": yearPart, "yyyy": yearPart, "jahr": yearPart, "année": yearPart, "año": yearPart, "ano": yearPart, "anno": yearPart,
	"quarter": quarterPart, "qtr": quarterPart, "month": monthPart, "mo": monthPart, "mon": monthPart, "monat": monthPart, "mois": monthPart, "mes": monthPart,
	"day": dayPart, "dy": dayPart, "tag": dayPart, "jour": dayPart, "dia": dayPart, "hour": hourPart, "hr": hourPart,
	"minute": minutePart, "min": minutePart, "second": secondPart, "sec": secondPart,
}

func partNamed(name string) part { return partNames[strings.ToLower(name)] }

var timeWords = setOf(strings.Fields(`date dates datetime timestamp time period day month yearmonth yyyymm yyyymmdd dt ts epoch unix datum fecha`))

func namesTime(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return timeWords[word] })
}

func namesDate(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return word == "date" || word == "datetime" || word == "datum" })
}

// finer returns the labels that carry a label of years or of days on to months, days, hours and so on.
func finer(l Label, labels []Label) []Label {
	var found []Label
	add := func(is func(Label) bool) bool {
		i := slices.IndexFunc(labels, func(other Label) bool { return other.Name != l.Name && is(other) })
		if i >= 0 {
			found = append(found, labels[i])
		}
		return i >= 0
	}
	addPart := func(p part) bool {
		return add(func(other Label) bool {
			return partNamed(other.Name) == p && most(other.sample(), func(text string) bool { _, ok := p.value(text); return ok })
		})
	}
	cells := l.sample()
	if most(cells, func(text string) bool { return len(text) == len("2006") }) {
		if !addPart(monthPart) {
			addPart(quarterPart)
			return found
		}
		if !addPart(dayPart) {
			return found
		}
	}
	timed := func(text string) bool { _, clock := cutClock(text); return strings.Trim(clock, "0:") != "" }
	if !slices.ContainsFunc(cells, timed) && !add(Label.holdsClocks) {
		_ = addPart(hourPart) && addPart(minutePart) && addPart(secondPart)
	}
	return found
}

// holdsClocks reports whether most cells are times of day.
func (l Label) holdsClocks() bool {
	return most(l.sample(), func(text string) bool {
		_, _, ok := parseClock(text)
		return ok && kindOf(text) == word && !isDate(text)
	})
}

func (p part) value(text string) (int, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if p == monthPart && months[text] > 0 {
		return months[text], true
	}
	if p == quarterPart {
		text = strings.TrimPrefix(text, "q")
	}
	v, err := strconv.ParseFloat(text, 64)
	highest := [...]float64{quarterPart: 4, monthPart: 12, dayPart: 31, hourPart: 24, minutePart: 59, secondPart: 60}
	return int(v), err == nil && v == float64(int(v)) && v <= highest[p] && (v >= 1 || v == 0 && p >= hourPart)
}

// readParts gives the times of a label and the finer ones after it.
func readParts(parts []Label, order string) ([]time.Time, error) {
	times, err := parts[0].read(order)
	for _, part := range parts[1:] {
		if err == nil {
			err = refine(times, part)
		}
	}
	return times, err
}

// refine adds to the times what a finer label says.
func refine(times []time.Time, l Label) error {
	p := partNamed(l.Name)
	if l.holdsClocks() {
		p = noPart
	}
	for i, text := range l.Values {
		if times[i].IsZero() {
			continue
		}
		n, ok := p.value(text)
		switch p {
		case noPart:
			var clock time.Duration
			clock, _, ok = parseClock(strings.TrimSpace(text))
			times[i] = times[i].Add(clock)
		case quarterPart:
			times[i] = times[i].AddDate(0, 3*(n-1), 0)
		case monthPart:
			times[i] = times[i].AddDate(0, n-1, 0)
		case dayPart:
			times[i] = times[i].AddDate(0, 0, n-1)
		default:
			times[i] = times[i].Add(time.Duration(n) * [...]time.Duration{time.Hour, time.Minute, time.Second}[p-hourPart])
		}
		if !ok && !isBlank(text) {
			return fmt.Errorf("row %d, column %s: %s is not a part of a date or time like the others", i+1, quote(l.Name), quote(text))
		}
	}
	return nil
}

// dateOrder returns the order in which to read a label's dates, and whether that is a guess. Failing what the
// cells, the options and the name say, it prefers the order under which the rows stand sorted, and then the one that
// makes them first days of months or puts them closest together. It fails if that would be to guess the order of the rows.
func (l Label) dateOrder(asked string, series [][]int) (order string, guessed bool, err error) {
	open := l.orders()
	if len(open) == 1 {
		return open[0], false, nil
	}
	example := l.sample()[0]
	for _, said := range []string{asked, orderInName(l.Name)} {
		if slices.Contains(open, said) {
			return said, false, nil
		}
	}
	if f, _ := splitDay(strings.Fields(example)[0]); f.mark == '.' && open[0] == "dmy" {
		return "dmy", false, nil // no country puts the month first with points
	}
	var readings []reading
	for _, order := range open {
		times, err := l.read(order)
		if err != nil {
			return "", false, err
		}
		readings = append(readings, reading{order, times, inOrder(series, times)})
	}
	if sorted := slices.DeleteFunc(slices.Clone(readings), func(r reading) bool { return !r.isSorted(series) }); len(sorted) > 0 {
		readings = sorted
	}
	for _, r := range readings[1:] {
		if !slices.EqualFunc(r.series, readings[0].series, slices.Equal) {
			return "", false, fmt.Errorf("the order of the rows depends on how dates such as %s in column %s are read; add --dates %s",
				quote(example), quote(l.Name), strings.Join(open, " or --dates "))
		}
	}
	return slices.MinFunc(readings, func(a, b reading) int { return cmp.Compare(a.span(), b.span()) }).order, true, nil
}

// orderInName finds the order in a name such as "Date (MM/DD/YYYY)".
func orderInName(name string) string {
	var order []byte
	for _, word := range wordsOf(name) {
		if word == "dd" || word == "mm" || word == "yy" || word == "yyyy" {
			order = append(order, word[0])
		}
	}
	return string(order)
}

// A reading is what one order makes of a label.
type reading struct {
	order  string
	times  []time.Time
	series [][]int // in order of time
}

// isSorted reports whether each series stands in the file oldest or newest first. Two rows always do.
func (r reading) isSorted(series [][]int) bool {
	for _, rows := range series {
		steps := map[int]bool{}
		for k := 1; k < len(rows); k++ {
			if a, b := r.times[rows[k-1]], r.times[rows[k]]; !a.IsZero() && !b.IsZero() {
				steps[a.Compare(b)] = true
			}
		}
		if steps[1] && steps[-1] {
			return false
		}
	}
	return true
}

// span returns the time from the first date to the last, or 0 if they are the first days of months, each once.
func (r reading) span() time.Duration {
	times := slices.DeleteFunc(slices.Clone(r.times), time.Time.IsZero)
	if !slices.ContainsFunc(times, func(t time.Time) bool { return t.Day() != 1 }) && !slices.ContainsFunc(r.series, r.repeatsADay) {
		return 0
	}
	return slices.MaxFunc(times, time.Time.Compare).Sub(slices.MinFunc(times, time.Time.Compare))
}

func (r reading) repeatsADay(rows []int) bool {
	for k, row := range rows[1:] {
		if r.times[row].Sub(r.times[rows[k]]) < day {
			return true
		}
	}
	return false
}

// settleDates records how the table's dates are to be read, so that later rows are read alike, and tells of any doubt.
func (t *Table) settleDates() {
	for _, l := range t.Labels {
		if !l.looksDated() || slices.Contains(l.orders(), "") {
			continue
		}
		order, guessed, err := l.dateOrder(t.Options.Dates, t.series())
		if err != nil {
			t.note("The rows are left undated, since %v.", err)
			continue
		}
		if t.Options.Dates = order; guessed {
			first := map[byte]string{'d': "day", 'm': "month", 'y': "year"}[order[0]]
			t.note("Dates such as %s in column %s can be read in more than one way, and are taken %s first; --dates %s says otherwise.",
				quote(l.sample()[0]), quote(l.Name), first, slices.DeleteFunc(slices.Clone(l.orders()), func(o string) bool { return o == order })[0])
		}
		return
	}
}
