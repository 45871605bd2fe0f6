package dataset

import (
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func TestDatesGoOnByTheRuleThatTheyHaveKept(t *testing.T) {
	working := func(d time.Time) bool { return d.Weekday() != time.Saturday && d.Weekday() != time.Sunday }
	outermost := func(d time.Time, way int) bool { // working day of its month
		other := d.AddDate(0, 0, way)
		for !working(other) {
			other = other.AddDate(0, 0, way)
		}
		return working(d) && other.Month() != d.Month()
	}
	last := func(d time.Time) bool { return d.AddDate(0, 0, 1).Day() == 1 }
	every := func(days int64) func(time.Time) bool {
		return func(d time.Time) bool { return d.Unix()/86400%days == 0 }
	}
	for name, keeps := range map[string]func(time.Time) bool{
		"first working days":           func(d time.Time) bool { return outermost(d, -1) },
		"last working days":            func(d time.Time) bool { return outermost(d, 1) },
		"last working days of quarter": func(d time.Time) bool { return outermost(d, 1) && d.Month()%3 == 0 },
		"ends of months":               last,
		"the 30th":                     func(d time.Time) bool { return d.Day() == 30 || d.Month() == time.February && last(d) },
		"third Fridays":                func(d time.Time) bool { return d.Weekday() == time.Friday && (d.Day()-1)/7 == 2 },
		"last Sundays":                 func(d time.Time) bool { return d.Weekday() == time.Sunday && d.AddDate(0, 0, 7).Day() <= 7 },
		"the 1st and the 15th":         func(d time.Time) bool { return d.Day() == 1 || d.Day() == 15 },
		"the 15th and the end":         func(d time.Time) bool { return d.Day() == 15 || last(d) },
		"thirds of months":             func(d time.Time) bool { return d.Day()%10 == 1 && d.Day() < 31 },
		"new years":                    func(d time.Time) bool { return d.YearDay() == 1 },
		"three days a week":            func(d time.Time) bool { return d.Weekday()%2 == 1 },
		"weekends":                     func(d time.Time) bool { return !working(d) },
		"two days a week":              func(d time.Time) bool { return d.Weekday() == time.Tuesday || d.Weekday() == time.Friday },
		"every other day":              every(2),
		"fortnights":                   every(14),
		"four weeks":                   every(28),
		"thirty days":                  every(30),
	} {
		const steps = 15
		var dates []time.Time
		for d := time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC); len(dates) < 40+steps; d = d.AddDate(0, 0, 1) {
			if keeps(d) {
				dates = append(dates, d)
			}
		}
		for rows := 28; rows <= 40; rows++ {
			label := Label{Name: "date"}
			for _, d := range dates[:rows] {
				label.Values = append(label.Values, d.Format(time.DateOnly))
			}
			g, err := (&Table{Columns: []string{"x"}, Values: mat.NewDense(rows, 1, nil), Labels: []Label{label}}).Grid(nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := g.After(dates[rows-1], steps); !slices.EqualFunc(got, dates[rows:rows+steps], time.Time.Equal) {
				t.Errorf("%d %s go on with %v, want %v", rows, name, got, dates[rows:rows+steps])
				break
			}
		}
	}
}
