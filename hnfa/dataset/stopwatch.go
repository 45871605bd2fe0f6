package dataset

import (
	"math"
	"slices"
	"strings"
	"time"
)

var durationWords = setOf(strings.Fields(`t elapsed ms millis milliseconds seconds secs minutes mins hours days week weeks months years zeit`))

// namesStopwatch reports whether a column of this name can count the time that has passed.
func namesStopwatch(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return timeWords[word] || durationWords[word] || partNamed(word) != noPart })
}

// ticks reports whether numbers rise at every row, and mostly by the same step. Measured times do not, even where the table is sorted by them.
func ticks(values []float64) bool {
	const fewest = 10
	if len(values) < fewest {
		return false
	}
	steps := make([]float64, len(values)-1)
	for k := range steps {
		if steps[k] = values[k+1] - values[k]; !(steps[k] > 0) {
			return false
		}
	}
	slices.Sort(steps)
	median, count := steps[len(steps)/2], float64(len(steps))
	return float64(len(slices.DeleteFunc(steps, func(step float64) bool { return math.Abs(step/median-1) > near }))) >= usual*count
}

// stopwatch gives the timeline of a label that counts time in plain numbers, such as seconds from the start, or else nil.
func (l Label) stopwatch(series [][]int) *Timeline {
	if !namesStopwatch(l.Name) {
		return nil
	}
	if line := l.counted(series); line != nil && ticks(line.numbers) {
		return line
	}
	return nil
}

// counted gives the timeline of a label of numbers that rise at every row, or else nil.
func (l Label) counted(series [][]int) *Timeline {
	numbers := make([]float64, len(l.Values))
	for i, text := range l.Values {
		var ok bool
		if numbers[i], ok = parseEitherMark(text); !ok || i > 0 && !(numbers[i] > numbers[i-1]) {
			return nil
		}
	}
	return &Timeline{Label: l.Name, Series: series, numbers: numbers}
}

// A tally lets numbers stand in for dates. Its unit becomes a millisecond, which is too short for any rule of the calendar.
type tally struct{ origin, unit float64 }

// newTally takes the median interval for the unit.
func newTally(line *Timeline) *tally {
	var intervals []float64
	t := &tally{unit: 1}
	for _, rows := range line.Series {
		t.origin = line.numbers[rows[0]]
		for k, row := range rows[1:] {
			intervals = append(intervals, line.numbers[row]-line.numbers[rows[k]])
		}
	}
	if slices.Sort(intervals); intervals != nil {
		t.unit = intervals[(len(intervals)-1)/2]
	}
	return t
}

func (t *tally) stamps(numbers []float64) []time.Time {
	const farthest = 1e12 // units, which a duration can hold
	stamps := make([]time.Time, len(numbers))
	for i, x := range numbers {
		if units := (x - t.origin) / t.unit; isValue(units) {
			stamps[i] = time.Unix(0, int64(math.Round(min(max(units, -farthest), farthest)*float64(time.Millisecond))))
		}
	}
	return stamps
}
