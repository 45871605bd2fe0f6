package hnfa_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
)

func TestDenoiseRemovesASpikeAndKeepsWhatTheColumnsShare(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(rows int) (noisy, clean *mat.Dense) {
		noisy, clean = mat.NewDense(rows, 6, nil), mat.NewDense(rows, 6, nil)
		for row := range rows {
			a, b := rng.NormFloat64()*math.Exp(rng.NormFloat64()/2), rng.NormFloat64()
			for j := range 6 {
				clean.Set(row, j, a*math.Cos(float64(j))+b*math.Sin(float64(j)))
				noisy.Set(row, j, clean.At(row, j)+0.02*float64(1+2*j)*rng.NormFloat64())
			}
		}
		return noisy, clean
	}
	training, _ := draw(600)
	for _, preset := range []string{"fa", "ifa"} {
		fit := must(must(hnfa.Preset(preset, 6)).Fit(t.Context(), training, hnfa.Options{Seed: 1}))
		noisy, clean := draw(7)
		for j := range 6 {
			noisy.Set(j, j, noisy.At(j, j)+8)
			noisy.Set(6, j, noisy.At(6, j)+8*math.Cos(float64(j)))
			clean.Set(6, j, clean.At(6, j)+8*math.Cos(float64(j)))
		}
		if got := must(fit.Denoise(t.Context(), noisy, hnfa.UseOptions{Seed: 1})).Values; !mat.EqualApprox(got, clean, 0.4) {
			t.Errorf("%s gives\n%.2f\nfor\n%.2f", preset, mat.Formatted(got), mat.Formatted(clean))
		}
	}
}

func TestAStuckSensorIsNoticed(t *testing.T) {
	t.Parallel()
	const from, length = 100, 48
	table := wandering(800, 0.9, 1)
	table.Values.Apply(func(_, _ int, x float64) float64 { return math.Round(10*x) / 10 }, table.Values)
	fit, later := fitInTime(t, rowsOf(table, counting(0, 500))), rowsOf(table, counting(500, 800))
	for row := from; row < from+length; row++ {
		later.Values.Set(row, 0, later.At(from-1, 0))
	}
	caught, alarms, blamed := 0, 0, 0
	for row, s := range must(fit.Score(t.Context(), later, hnfa.UseOptions{Seed: 1})) {
		if stuck := row >= from && row < from+length; s.PValue < 0.01 && stuck {
			caught++
		} else if s.PValue < 0.01 {
			alarms++
		}
	}
	cells := must(fit.ScoreCells(t.Context(), later, hnfa.UseOptions{Seed: 1}))
	for row := from; row < from+length; row++ {
		if cells[4*row].Column == "x1" {
			blamed++
		}
	}
	if caught < length-5 || blamed < length-5 || alarms > 8 {
		t.Errorf("of %d stuck rows, %d are caught and %d blamed on the sensor; there are %d other alarms", length, caught, blamed, alarms)
	}
}
