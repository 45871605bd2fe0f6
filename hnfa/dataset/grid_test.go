package dataset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func TestDatesWithoutANameOrderTheRows(t *testing.T) {
	table := &Table{Columns: []string{"x"}, Values: mat.NewDense(3, 1, nil), Labels: []Label{{Values: []string{"2024-01-02", "2024-01-01", "2024-01-04"}}}}
	if g, err := table.Grid(nil); err != nil || !g.Known || fmt.Sprint(g.Series) != "[[1 0 -1 2]]" {
		t.Errorf("the grid is %+v, with the error %v", g, err)
	}
}

func TestGridsTellGapsFromTimesThatNeverHaveRows(t *testing.T) {
	days := func(days ...int) (dates []string) {
		for _, d := range days { // the 1st is a Monday
			dates = append(dates, fmt.Sprintf("2024-01-%02d", d))
		}
		return dates
	}
	for _, c := range []struct {
		dates      []string
		rows, next string
	}{
		{days(1, 2, 3, 6, 7), "[[0 1 2 -1 -1 3 4]]", "2024-01-08 00"},
		{days(4, 3, 1, 2), "[[2 3 1 0]]", "2024-01-05 00"},
		{days(1, 2, 3, 4, 5, 8, 9, 11, 12), "[[0 1 2 3 4 5 6 -1 7 8]]", "2024-01-15 00"},
		{strings.Fields("2023-10-31 2023-11-30 2023-12-31 2024-02-29"), "[[0 1 2 -1 3]]", "2024-03-31 00"},
		{strings.Fields("2020Q1 2020Q2 2020Q3 2021Q1"), "[[0 1 2 -1 3]]", "2021-04-01 00"},
		{strings.Fields("2020.0 2021.0 2022.0 2024.0"), "[[0 1 2 -1 3]]", "2025-01-01 00"},
		{strings.Fields("2024-01-01T09:00 2024-01-01T10:00 2024-01-01T11:00 2024-01-02T09:00 2024-01-02T10:00 2024-01-02T11:00"), "[[0 1 2 3 4 5]]", "2024-01-03 09"},
		{strings.Fields("2020-01-01 2020-01-03 2020-01-10 2020-01-15 2020-01-27 2020-01-30"), "[[0 1 2 3 4 5]]", "2020-02-04 00"},
		{append(days(1, 2, 3, 4, 5, 6, 7), "2030-01-01"), "[[0 1 2 3 4 5 6] [7]]", "2030-01-02 00"},
	} {
		table := &Table{Columns: []string{"x"}, Values: mat.NewDense(len(c.dates), 1, nil), Labels: []Label{{Name: "date", Values: c.dates}}}
		g, err := table.Grid(nil)
		if err != nil {
			t.Fatal(err)
		}
		last := g.Series[len(g.Series)-1]
		if next := g.After(g.Times[last[len(last)-1]], 1)[0].Format(time.DateOnly + " 15"); fmt.Sprint(g.Series) != c.rows || next != c.next {
			t.Errorf("%v: the steps are %v and then %s, want %s and %s", c.dates, g.Series, next, c.rows, c.next)
		}
	}
}
