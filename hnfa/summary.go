package hnfa

import (
	"fmt"
	"slices"

	"github.com/hnfalab/hnfalab/hnfa/internal/explain"
)

// A Summary describes a fit in figures and in words.
type Summary struct {
	Cost        float64 // NaN for a sample
	Sweeps      int     // for a sample, those of all its chains
	Converged   bool
	Interrupted bool
	Seconds     float64
	Rows, Gaps  int
	Structure   Structure

	Shares    []Share   // of every hidden unit, layer by layer
	Explained []float64 // the fraction of each column's variance that the sources and inputs explain, on average over a category's questions; NaN if it does not vary
	Stages    []Stage   // the models that AutoFit tried
	Chains    *Chains   // nil unless the fit is a sample
	Diagnosis []string  // what a reader should know, in sentences

	// NoiseHalfLives has, if the data are persistent, the VarianceHalfLife of each column's noise.
	NoiseHalfLives []float64
}

// A Share is the fraction of the variation in the data's means, and in their log variances, that
// a hidden unit accounts for. Every column counts alike, and each kind adds up to at most 1 over all units.
type Share struct {
	Layer, Unit      int
	Means, Variances float64
	Drives           []string // the columns or units that it affects most, the strongest first
	// HalfLife is the number of rows in which a shock to the unit falls to half: 0 without lags, and +Inf if it never does.
	// VarianceHalfLife is that of the slow part of its variance neuron, or 0 if it has none that the rows could show.
	HalfLife, VarianceHalfLife float64
}

// Summary describes the fit.
func (f *Fit) Summary() Summary {
	s := f.report.Summary
	s.Cost, s.Structure = f.Cost(), f.Structure()
	s.Explained, s.Stages, s.Diagnosis, s.Shares = slices.Clone(s.Explained), slices.Clone(s.Stages), slices.Clone(s.Diagnosis), slices.Clone(s.Shares)
	for k, share := range s.Shares {
		s.Shares[k].Drives = slices.Clone(share.Drives)
	}
	s.Chains = s.Chains.clone()
	f.addHalfLives(&s)
	return s
}

// account fills in the figures of the summary that need the rows.
func (f *Fit) account() explain.Account {
	s := &f.report.Summary
	s.Shares = nil
	s.Rows, s.Gaps = f.net.Rows(), sum(f.table.Gaps()[:len(f.schema.Names)])
	if f.report.InputShares, f.report.Revealed = f.inputShares(), nil; !f.Sampled() {
		f.report.Revealed = explain.Revealed(f.net)
	}
	account := explain.Shares(f.net)
	shares, explained := account.Shares, account.Explained
	s.Explained = make([]float64, len(f.schema.Names))
	for j, units := range f.schema.Units() {
		sum := 0.0
		for _, i := range units {
			sum += explained[i]
		}
		s.Explained[j] = sum / float64(len(units)) // NaN without any
	}
	for _, l := range f.net.Hidden() {
		for j, share := range shares[l] {
			s.Shares = append(s.Shares, Share{Layer: l + 1, Unit: j, Means: share.Means, Variances: share.Variances, Drives: f.driven(share.Drives)})
		}
	}
	return account
}

// driven names the children that a unit affects nearly as much as any, and by a part of their variance that is worth naming.
func (f *Fit) driven(drives []explain.Drive) []string {
	const most, nearly, least = 6, 0.25, 0.005
	var names []string
	for _, d := range drives[:min(len(drives), most)] {
		if d.Fraction > max(nearly*drives[0].Fraction, least) {
			names = append(names, f.unitName(d.Layer, d.Unit))
		}
	}
	return names
}

// unitName names one of the engine's units for a reader.
func (f *Fit) unitName(l, unit int) string {
	if l == 0 {
		names, _, places := f.schema.Shown()
		return names[places[unit]]
	}
	return fmt.Sprintf("source %d.%d", l+1, unit+1)
}

func sum(x []int) (total int) {
	for _, n := range x {
		total += n
	}
	return total
}
