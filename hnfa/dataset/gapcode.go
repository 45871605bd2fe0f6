package dataset

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A suspect is an extreme value of a column that may be a code for a gap.
type suspect struct {
	column *columnBuilder
	value  float64
	count  int

	// The column's other values.
	others, distinct int // distinct counts up to manyValues
	low, high, sd    float64
}

const manyValues = 10

// distance returns how far the suspect lies from the nearest other value.
func (s suspect) distance() float64 { return max(s.low-s.value, s.value-s.high) }

// wrongSign reports whether the suspect alone is negative.
func (s suspect) wrongSign() bool { return s.value < 0 && s.low >= 0 }

// beyond reports whether the suspect lies more than so many times the others' range away from them.
func (s suspect) beyond(ranges float64) bool {
	return s.distance() > max(ranges*(s.high-s.low), math.Abs(s.value)/10)
}

// apart reports whether the suspect is out of place, were it known to be a code.
func (s suspect) apart() bool {
	return s.others == 0 || s.wrongSign() || s.distance() > max(s.sd, math.Abs(s.value)/10)
}

// machineCodes are the ends of integer types, and the fill values of well logs, netCDF and rasters.
var machineCodes = []float64{-999.25, -32768, -32767, math.MinInt32, math.MinInt32 + 1, 1e20, 1e30, 1e35, 1e36, 9.96921e36, 1e38, math.MaxFloat32}

// isCustomary reports whether a number is written as codes for gaps are: −999, 99.99, −9900, −7999, 998, −8888.
func isCustomary(v float64) bool {
	if slices.ContainsFunc(machineCodes, func(code float64) bool {
		return v == code || code >= 1e20 && math.Abs(math.Abs(v)/code-1) < 1e-5
	}) {
		return true
	}
	// Single precision would have made −99.99 into −99.98999786.
	if single := float32(v); float64(single) == v && v != math.Trunc(v) {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	}
	digits := strings.Replace(strconv.FormatFloat(math.Abs(v), 'f', -1, 64), ".", "", 1)
	rest := strings.TrimLeft(digits, "9")
	nines, whole := len(digits)-len(rest), v == math.Trunc(v)
	switch {
	case math.Abs(v) < 77:
		return false
	case rest == "":
		return true
	case !whole:
		return false
	case strings.Trim(rest[1:], "9") == "" && len(rest) >= 4 && nines == 0:
		return v < 0
	case strings.Trim(rest, "0") == "":
		return nines >= 2 && v < 0
	case rest == "7" || rest == "8":
		return true
	}
	return strings.Trim(digits, "7") == "" || strings.Trim(digits, "8") == ""
}

// suspects returns the customary and known codes at the ends of a column, and a pile at its foot.
func (b *columnBuilder) suspects(known []float64) []suspect {
	low, high := extremes(b.numbers)
	isCode := func(v float64) bool { return !math.IsInf(v, 0) && (isCustomary(v) || slices.Contains(known, v)) }
	if !isCode(low) && !isCode(high) && !isPile(b.numbers, low, high) {
		return nil
	}
	others := make([]float64, 0, len(b.numbers))
	for i, v := range b.numbers {
		if isValue(v) && (i >= len(b.worn.censored) || b.worn.censored[i] == 0) {
			others = append(others, v)
		}
	}
	var found []suspect
	peel := func(v float64) {
		found = append(found, suspect{column: b, value: v, count: count(others, v)})
		others = slices.DeleteFunc(others, func(x float64) bool { return x == v })
	}
	const mostCodes = 6
	for len(found) < mostCodes && len(others) > 0 {
		// A lesser code hides behind a greater, but the last value of a column with nothing else is not one.
		if low, high = extremes(others); isCode(low) && (low < 0 || len(found) == 0 && low == high) {
			peel(low)
		} else if isCode(high) && high > 0 && low < high {
			peel(high)
		} else {
			if isPile(others, low, high) {
				peel(low)
			}
			break
		}
	}
	distinct := map[float64]bool{}
	for i := 0; i < len(others) && len(distinct) < manyValues; i++ {
		distinct[others[i]] = true
	}
	low, high = extremes(others)
	for k := range found {
		s := &found[k]
		if s.others, s.distinct, s.low, s.high = len(others), len(distinct), low, high; len(others) > 1 {
			s.sd = stat.StdDev(others, nil)
		}
	}
	return found
}

// isPile reports whether the least value is negative, whole and repeated, and either alone in its sign or far from the rest.
func isPile(values []float64, low, high float64) bool {
	if low >= 0 || low != math.Trunc(low) || low == high {
		return false
	}
	near := min(0, (low+high)/2)
	return !slices.ContainsFunc(values, func(v float64) bool { return v > low && v < near }) && count(values, low) > 1
}

func extremes(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

func count(values []float64, v float64) int {
	return floats.Count(func(x float64) bool { return x == v }, values)
}

// isSure reports whether a suspect is a code, on the evidence of its own column. A measurement hardly ever
// is exactly −999, but prices and scores are 999 and 99, so those must lie far off.
func (s suspect) isSure() bool {
	switch {
	case !isCustomary(s.value):
		return false
	case s.value < -99:
		return s.apart()
	case s.others == 0:
		return s.value >= 1e20
	case s.value < 0:
		return s.others >= manyValues && (s.wrongSign() && s.count > 1 || s.beyond(2))
	}
	return s.others >= manyValues && s.distinct > 1 && s.beyond(5) && (s.value > 100 || s.count > 1)
}

// isDoubtful reports whether a suspect deserves a remark.
func (s suspect) isDoubtful() bool {
	switch {
	case s.others == 0:
		return math.Abs(s.value) >= 999 || s.value == -99
	case isCustomary(s.value):
		return s.value < 0 && s.apart() || s.distinct > 1 && s.beyond(0.5) && (s.others >= manyValues || s.value >= 999)
	case s.value == -1:
		return s.wrongSign() && s.distinct >= manyValues && s.count >= 3
	}
	return s.distinct >= manyValues/2 && (s.wrongSign() || s.beyond(1))
}

// sharedCodes returns the codes that only several columns together give away: one large negative number
// that is piled up in each, far off or where nothing else is negative.
func sharedCodes(suspects []suspect) []float64 {
	signs, impossible := map[float64]int{}, map[float64]bool{}
	for _, s := range suspects {
		if s.value > -99 || s.distinct < manyValues {
			continue
		}
		if s.wrongSign() {
			signs[s.value]++
			impossible[s.value] = true
		}
		if s.beyond(2) {
			signs[s.value]++
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(impossible)), func(v float64) bool { return signs[v] < 3 })
}

// findGapCodes makes gaps of the unmistakable codes and records them, and remarks on the doubtful ones.
func (d *draft) findGapCodes() {
	if slices.Contains(d.NotMissing, All) {
		return
	}
	spared := newCellReader(Options{Missing: d.NotMissing})
	examine := func(known []float64) (all []suspect) {
		for j := range d.columns {
			if b := &d.columns[j]; b.role == asNumbers && d.done.transform(b.name) == (transform{}) {
				all = append(all, b.suspects(known)...)
			}
		}
		return slices.DeleteFunc(all, func(s suspect) bool { return spared.isSentinel(s.value) })
	}
	codes := newCellReader(Options{Missing: d.GapCodes}).sentinels
	suspects := examine(codes)
	for _, s := range suspects {
		if s.isSure() && !s.column.settled {
			codes = append(codes, s.value)
		}
	}
	if shared := sharedCodes(suspects); len(shared) > 0 && !suspects[0].column.settled {
		codes = append(codes, shared...)
		suspects = examine(codes) // for the columns that have it just once
	}
	sure, doubtful := map[float64][]suspect{}, map[float64][]suspect{}
	for _, s := range suspects {
		switch {
		case slices.Contains(codes, s.value) && (s.value < 0 && s.apart() || s.others == 0 || s.beyond(1)):
			sure[s.value] = append(sure[s.value], s)
			s.column.empty(s.value)
		case s.isDoubtful() && !s.column.settled:
			doubtful[s.value] = append(doubtful[s.value], s)
		}
	}
	d.noteCodes(sure, "%s is taken for a gap (%s, in %s); to keep it as a value, add --not-missing=%[1]s.")
	d.noteCodes(doubtful, "%s stands apart from the other values (%s, in %s); if it marks a gap, add --missing=%[1]s.")
	for _, code := range slices.Sorted(maps.Keys(sure)) {
		d.GapCodes = union(d.GapCodes, []string{numberText(code)})
	}
}

// empty makes gaps of a column's cells that hold a code.
func (b *columnBuilder) empty(code float64) {
	for i, v := range b.numbers {
		if v == code && (i >= len(b.worn.censored) || b.worn.censored[i] == 0) {
			b.numbers[i] = math.NaN()
		}
	}
}

func (d *draft) noteCodes(codes map[float64][]suspect, format string) {
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		var names []string
		n := 0
		for _, s := range codes[code] {
			names, n = append(names, s.column.name), n+s.count
		}
		cells := strconv.Itoa(n) + " cells"
		if n == 1 {
			cells = "1 cell"
		}
		d.note(format, numberText(code), cells, someOf(names))
	}
}
