package factor

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Path threads one curve through the rows of x, in which NaN is a gap, and gives each row's distance along it.
// The curve is a short polygon through the centres of k-means, so it follows a loop or a chain of
// clusters, which no direction of x does (Verbeek, Vlassis and Kröse, 2002).
func Path(x [][]float64, rng *rand.Rand) []float64 {
	const corners = 20
	rows := make([][]float64, rowsOf(x))
	for t := range rows {
		for _, variable := range x {
			rows[t] = append(rows[t], variable[t])
		}
	}
	polygon := kMeans(rows, min(corners, 2+len(rows)/10), rng)
	shorten(polygon)

	// A row lies at its nearest point on any side. The first and the last side run on past their ends.
	places, nearest := make([]float64, len(rows)), slices.Repeat([]float64{math.Inf(1)}, len(rows))
	side, point, behind := make([]float64, len(x)), make([]float64, len(x)), 0.0
	for k, from := range polygon[:len(polygon)-1] {
		length := floats.Norm(floats.SubTo(side, polygon[k+1], from), 2)
		least, most := 0.0, 1.0
		if k == 0 {
			least--
		}
		if k == len(polygon)-2 {
			most++
		}
		for t, row := range rows {
			share := min(max(along(row, from, side), least), most)
			if d := squaredDistance(row, floats.AddScaledTo(point, from, share, side)); d < nearest[t] {
				places[t], nearest[t] = behind+share*length, d
			}
		}
		behind += length
	}
	return places
}

// along gives the a for which from + a·side is nearest to a row, in the cells that it has.
func along(row, from, side []float64) float64 {
	dot, square := 0.0, 1e-300
	for i, v := range row {
		if !math.IsNaN(v) {
			dot, square = dot+(v-from[i])*side[i], square+side[i]*side[i]
		}
	}
	return dot / square
}

func squaredDistance(row, point []float64) (sum float64) {
	for i, v := range row {
		if !math.IsNaN(v) {
			sum += (v - point[i]) * (v - point[i])
		}
	}
	return sum
}

// kMeans is Lloyd's algorithm. Each centre starts as the row, of a few at random, that is farthest from the others.
func kMeans(rows [][]float64, k int, rng *rand.Rand) (centres [][]float64) {
	const tries, rounds = 8, 8
	nearest := func(row []float64) (best int, least float64) {
		least = math.Inf(1)
		for c, centre := range centres {
			if d := squaredDistance(row, centre); d < least {
				best, least = c, d
			}
		}
		return best, least
	}
	for range k {
		centre, farthest := make([]float64, len(rows[0])), -1.0
		for range tries {
			row := rows[rng.IntN(len(rows))]
			if _, d := nearest(row); d > farthest {
				centre, farthest = slices.Clone(row), d
			}
		}
		for i, v := range centre {
			if math.IsNaN(v) {
				centre[i] = 0
			}
		}
		centres = append(centres, centre)
	}
	for range rounds {
		members := make([][][]float64, k)
		for _, row := range rows {
			c, _ := nearest(row)
			members[c] = append(members[c], row)
		}
		for c, centre := range centres {
			for i := range centre {
				count := 0.0
				for _, row := range members[c] {
					if !math.IsNaN(row[i]) {
						count++
						centre[i] += (row[i] - centre[i]) / count
					}
				}
			}
		}
	}
	return centres
}

// shorten reverses stretches of an open polygon for as long as that makes it shorter, which is 2-opt.
// A polygon that is nearly a loop may also be opened elsewhere.
func shorten(polygon [][]float64) {
	side := func(a, b int) float64 {
		if a < 0 || b == len(polygon) {
			return 0
		}
		return floats.Distance(polygon[a], polygon[b], 2)
	}
	for shorter := true; shorter; {
		shorter = false
		for last := range polygon {
			if end := len(polygon) - 1; last < end && side(0, end) < (1-1e-9)*side(last, last+1) {
				copy(polygon, slices.Concat(polygon[last+1:], polygon[:last+1]))
				shorter = true
			}
			for first := range last {
				if side(first-1, last)+side(first, last+1) < (1-1e-9)*(side(first-1, first)+side(last, last+1)) {
					slices.Reverse(polygon[first : last+1])
					shorter = true
				}
			}
		}
	}
}
