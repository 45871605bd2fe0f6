package engine

import (
	"iter"
	"slices"
)

// Missing stands in a series for a step of time that has no row.
const Missing = -1

// A Clock puts rows in order of time. It counts ticks through one series after another.
// A tick that has no row in the table gets an empty one, after the table's own.
type Clock struct {
	rows   int   // the table's
	series int   // how many there are
	order  []int // the row at each tick
	tick   []int // of each row
	age    []int // of each tick: the number of earlier ones in its series
}

// NewClock takes the rows of each series in order of time, each at most once. A row that is in none is a series of its own.
func NewClock(rows int, series ...[]int) *Clock {
	c := &Clock{rows: rows, tick: slices.Repeat([]int{Missing}, rows)}
	add := func(row, age int) {
		if row == Missing {
			row, c.tick = len(c.tick), append(c.tick, Missing)
		}
		if age == 0 {
			c.series++
		}
		c.tick[row], c.order, c.age = len(c.order), append(c.order, row), append(c.age, age)
	}
	for _, members := range series {
		for age, row := range members {
			add(row, age)
		}
	}
	for row := range rows {
		if c.tick[row] == Missing {
			add(row, 0)
		}
	}
	return c
}

// inOrder is the clock of rows that follow one another as they stand.
func inOrder(rows int) *Clock {
	series := make([]int, rows)
	for t := range series {
		series[t] = t
	}
	return NewClock(rows, series)
}

// Ticks is the number of steps of time, in all series together.
func (c *Clock) Ticks() int { return len(c.order) }

// InOrder ranges over the row at each tick. Some may be after the table's own.
func (c *Clock) InOrder() iter.Seq[int] { return slices.Values(c.order) }

// Series gives back the series, with [Missing] at the ticks that have no row in the table.
func (c *Clock) Series() [][]int {
	var series [][]int
	for t, row := range c.order {
		if c.age[t] == 0 {
			series = append(series, nil)
		}
		if row >= c.rows {
			row = Missing
		}
		series[len(series)-1] = append(series[len(series)-1], row)
	}
	return series
}

// Members lists the rows that the table has of each series, in order of time.
func (c *Clock) Members() [][]int {
	series := c.Series()
	for k, rows := range series {
		series[k] = slices.DeleteFunc(rows, func(row int) bool { return row == Missing })
	}
	return series
}

// Imitate cuts so many new rows into series that are as long as the table's own, each in its turn.
func (c *Clock) Imitate(rows int) (series [][]int) {
	members, left := c.Members(), Spaced(rows, rows)
	for len(left) > 0 {
		length := min(len(members[len(series)%len(members)]), len(left))
		series, left = append(series, left[:length:length]), left[length:]
	}
	return series
}

// Stamp returns columns that know the clock, and so give it to any network that is attached to them.
// Columns that know none are taken to be one series, in the order of their rows.
func (c *Clock) Stamp(data []Column) []Column {
	stamped := slices.Clone(data)
	for i, column := range data {
		stamped[i] = column.extended(c.Ticks())
		stamped[i].clock = c
	}
	return stamped
}

// ClockOf gives the clock that data know, or nil.
func ClockOf(data []Column) *Clock {
	if len(data) == 0 {
		return nil
	}
	return data[0].clock
}

// Clock gives the order of the rows, or nil if the parameters know nothing of time.
func (n *Network) Clock() *Clock { return n.clock }

// span is the number of rows that have nodes: those of the table, and of the ticks that it lacks.
func (n *Network) span() int {
	if n.clock == nil {
		return n.rows
	}
	return n.clock.Ticks()
}

// ticks gives those of the block's rows, leaving out the lanes that pad the last block.
func (b *block) ticks() []int {
	all := b.net.clock.tick[b.index*len(b.live[0]):]
	return all[:min(len(all), len(b.live[0]))]
}

// Pick gives the data at the ticks that are kept, with the row that each of the table's becomes, or [Missing].
// Every run of kept ticks is a series of its own.
func (c *Clock) Pick(data []Column, keep []bool) (picked []Column, rows int, places []int) {
	var kept []int
	var series [][]int
	places = slices.Repeat([]int{Missing}, len(c.tick))
	for t, row := range c.order {
		if !keep[t] {
			continue
		}
		if c.age[t] == 0 || !keep[t-1] {
			series = append(series, nil)
		}
		places[row], series[len(series)-1], kept = len(kept), append(series[len(series)-1], len(kept)), append(kept, row)
	}
	return NewClock(len(kept), series...).Stamp(PickRows(data, kept)), len(kept), places
}

// Around marks the ticks that lie within reach of those of some rows, and in the same series.
func (c *Clock) Around(rows []int, reach int) []bool {
	distance := slices.Repeat([]int{reach + 1}, c.Ticks())
	for _, row := range rows {
		distance[c.tick[row]] = 0
	}
	for t := 1; t < len(distance); t++ {
		if c.age[t] > 0 {
			distance[t] = min(distance[t], distance[t-1]+1)
		}
	}
	near := make([]bool, len(distance))
	for t, age := range slices.Backward(c.age) {
		if near[t] = distance[t] <= reach; age > 0 {
			distance[t-1] = min(distance[t-1], distance[t]+1)
		}
	}
	return near
}

// Before gives the row that comes so many ticks before another in its series, or [Missing] if the table has none.
func (c *Clock) Before(row, ticks int) int {
	if t := c.tick[row]; c.age[t] >= ticks && c.order[t-ticks] < c.rows {
		return c.order[t-ticks]
	}
	return Missing
}

// UpTo gives the rows of at most so many ticks that end at a row, in its series. Some may be after the table's own.
func (c *Clock) UpTo(row, ticks int) []int {
	t := c.tick[row]
	return c.order[t+1-min(ticks, c.age[t]+1) : t+1 : t+1]
}

// Age gives the number of ticks before a row in its series.
func (c *Clock) Age(row int) int { return c.age[c.tick[row]] }

// Tick gives the place of a row in time.
func (c *Clock) Tick(row int) int { return c.tick[row] }
