package dataset

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Label is a column that describes the rows and is not modelled: dates, names or classes.
type Label struct {
	Name     string
	Position int      // among all the table's columns, numeric ones included, from 0
	Values   []string // one a row, as they came
}

// Times returns the labels as instants, if they all are dates. Dates such as 01/02/2024 count
// only if the column shows whether the day or the month comes first; [Table.Timeline] goes further.
func (l Label) Times() ([]time.Time, bool) {
	orders := l.orders()
	if len(orders) != 1 || !l.looksDated() {
		return nil, false
	}
	times, err := l.read(orders[0])
	if err != nil || slices.ContainsFunc(times, time.Time.IsZero) {
		return nil, false
	}
	return times, true
}

func isBlank(text string) bool { return gapSpellings[strings.TrimSpace(text)] }

// sample returns a few of the cells that are not blank, from all along the column.
func (l Label) sample() []string {
	const enough = 24
	var cells []string
	for i := 0; i < len(l.Values); i++ {
		if text := strings.TrimSpace(l.Values[i]); !isBlank(text) {
			cells = append(cells, withoutZeroFraction(text))
			i += len(l.Values) / enough
		}
	}
	return cells
}

// isDate reports whether text is a date in any order.
func isDate(text string) bool {
	return slices.ContainsFunc(dateOrders, func(order string) bool {
		_, ok := parseDate(text, order)
		return ok
	})
}

func most(cells []string, are func(string) bool) bool {
	n := 0
	for _, text := range cells {
		if are(text) {
			n++
		}
	}
	return 2*n > len(cells)
}

// looksDated reports whether most cells are dates. The fewer digits a bare number has, the more its column's name must say.
func (l Label) looksDated() bool {
	cells := l.sample()
	named, distinct := l.Name == "" || namesTime(l.Name), len(setOf(cells))
	if l.spelling() != nil {
		return true
	}
	if !most(cells, func(text string) bool { return kindOf(text) == number }) {
		return most(cells, isDate)
	}
	if slices.ContainsFunc(cells, func(text string) bool { return !isDate(text) }) {
		return false
	}
	switch len(cells[0]) {
	case len("2006"):
		return l.Name == "" || partNamed(l.Name) == yearPart || strings.EqualFold(l.Name, "date")
	case len("200601"), len("2006.01"):
		return named || distinct >= 12 && !namesIdentifier(l.Name)
	}
	return named || distinct >= 4 && !namesIdentifier(l.Name)
}

// spelling returns how to read a label whose cells do not show that alone, or else nil. It can have
// years such as 2010-11, or count seconds as Unix does, or days as spreadsheets do.
func (l Label) spelling() func(string) (time.Time, bool) {
	if l.fiscal() {
		return parseYears
	}
	cells := l.sample()
	if !namesTime(l.Name) || most(cells, isDate) {
		return nil
	}
	parsers := []func(string) (time.Time, bool){parseUnix}
	if namesDate(l.Name) {
		parsers = append(parsers, parseSerial)
	}
	for _, parse := range parsers {
		if most(cells, func(text string) bool { _, ok := parse(text); return ok }) {
			return parse
		}
	}
	return nil
}

// fiscal reports whether most cells are fiscal years. A few, such as 2010-11, can as well be months.
func (l Label) fiscal() bool {
	cells := l.sample()
	return most(cells, func(text string) bool { _, ok := parseYears(text); return ok }) && (len(setOf(cells)) > 2 || !most(cells, isDate))
}

// orders returns the orders of day, month and year that the cells leave open, or just "" if they
// are spelled so as to need none. It reads no more of them than it must.
func (l Label) orders() []string {
	ordered := func(text string) bool {
		d, _ := parseDate(text, dateOrders[0])
		return d.ordered
	}
	if !slices.ContainsFunc(l.sample(), ordered) {
		return []string{""}
	}
	open := dateOrders
	for i, text := range l.Values {
		if i > 0 && text == l.Values[i-1] {
			continue
		}
		left := slices.DeleteFunc(slices.Clone(open), func(order string) bool {
			_, ok := parseDate(text, order)
			return !ok
		})
		if len(left) == 1 {
			return left
		}
		if len(left) > 0 {
			open = left
		}
	}
	return open
}

// read returns the times under one order, and zero for a cell that has none.
func (l Label) read(order string) ([]time.Time, error) {
	times := make([]time.Time, len(l.Values))
	spelt := l.spelling()
	var shortYears []int
	days := 0 // how many more steps look like those from Jan-06 to Jan-07 than to Feb-06
	for i, text := range l.Values {
		var d date
		var ok bool
		if spelt != nil {
			d.Time, ok = spelt(text)
		} else {
			d, ok = parseDate(text, order)
		}
		if !ok || d.ordered && order == "" {
			continue
		}
		if times[i] = d.Time; d.shortYear {
			shortYears = append(shortYears, i)
		}
		if d.dayOrYear && i > 0 && !d.Equal(times[i-1]) {
			if days--; d.Month() == times[i-1].Month() {
				days += 2
			}
		}
	}
	if days > 0 {
		return nil, fmt.Errorf("column %s does not show whether the number in %s is a day or a year", quote(l.Name), quote(l.sample()[0]))
	}
	placeCenturies(times, shortYears)
	return times, nil
}

// placeCenturies moves the years of two digits so that they lie as close together as they can, and end before 2050.
func placeCenturies(times []time.Time, rows []int) {
	var seen [100]bool
	for _, i := range rows {
		seen[times[i].Year()%100] = true
	}
	last, widest := 0, 0
	for year := range 100 {
		gap := 1
		for seen[year] && !seen[(year+gap)%100] {
			gap++
		}
		if seen[year] && gap > widest {
			last, widest = year, gap
		}
	}
	if last += 2000; last >= 2050 {
		last -= 100
	}
	for _, i := range rows {
		for times[i].Year() > last {
			times[i] = times[i].AddDate(-100, 0, 0)
		}
	}
}
