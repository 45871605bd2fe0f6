package recovery

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestStripesHaveTheirOrientation(t *testing.T) {
	const side = 12
	angles := []float64{10, 45, 90, 135}
	stripes, drive := mat.NewDense(len(angles), side*side, nil), mat.NewDense(len(angles), len(angles)+1, nil)
	stripes.Apply(func(j, at int, _ float64) float64 {
		sin, cos := math.Sincos(angles[j] * math.Pi / 180)
		return math.Sin(-float64(at/side)*cos - float64(at%side)*sin)
	}, stripes)
	for j := range angles {
		drive.Set(j, j, 1)
	}
	drive.SetCol(len(angles), []float64{-1, 1, 0, 1})
	preferences := Preferences(stripes, side, drive)
	for j, angle := range angles {
		if p := preferences[j]; math.Abs(p.Degrees-angle) > 2 || p.Selectivity < 0.99 {
			t.Errorf("stripes at %g° give %+v", angle, p)
		}
	}
	if p := preferences[len(angles)]; p.Selectivity > 0.01 {
		t.Errorf("crossed stripes give %+v", p)
	}
	stripes.SetRow(0, make([]float64, side*side))
	if stripes.Set(0, 5, -1); Localised(stripes) != 1 {
		t.Errorf("%d of a dot and three gratings are localised", Localised(stripes))
	}
}
