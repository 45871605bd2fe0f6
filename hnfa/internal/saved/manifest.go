// Package saved is the file format of a fit: a zip of a JSON manifest and npy arrays, which numpy opens too.
//
// A [Fit] is the manifest. Its JSON names are the format, and never change. A field that is a
// [Vector], a [Matrix] or a [Series], at any depth, is written as an array of its own, whose name
// stands in the manifest in its place. docs/format.md says how to add a field.
package saved

import (
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// Format is the version that is written. Package format1 reads the one before it.
const Format = 2

// A Fit is all that a file holds. Layers and units count from 1 in it, and layer 1 is the data.
type Fit struct {
	Format  int             `json:"format"`
	Model   string          `json:"model"` // the model file
	Columns []Column        `json:"columns"`
	Inputs  []Input         `json:"inputs,omitempty"`
	Loading dataset.Options `json:"loading"`
	Report  Report          `json:"report"`

	Posterior Parameters  `json:"posterior"`       // one set; for a sample, the moments of its draws
	Draws     *Parameters `json:"draws,omitempty"` // of a sample, chain after chain

	// Without data there are none of these.
	Table    *Table             `json:"table,omitempty"`
	Rows     map[string]*Series `json:"rows,omitempty"`  // what is latent in each row, by [RowKey]
	Clock    *Clock             `json:"clock,omitempty"` // only under time
	RowCosts Vector[float64]    `json:"row_costs,omitzero"`
}

// A Column says how one of the table's numeric columns is coded.
type Column struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"` // Fixed, or one of coding.Kinds
	Centre Number `json:"centre"`
	Scale  Number `json:"scale"`
	Step   Number `json:"step"`
	Atoms  []Atom `json:"atoms,omitempty"`

	Ladder   *Ladder     `json:"ladder,omitempty"`
	Whole    bool        `json:"whole,omitempty"`
	Skewed   bool        `json:"skewed,omitempty"`
	Censored bool        `json:"censored,omitempty"`
	Novelty  Number      `json:"novelty,omitempty"`
	Repeats  [2]Number   `json:"repeats,omitzero"` // first and again
	Strays   [][2]Number `json:"strays,omitempty"` // the least and the greatest value of each span

	Levels []string `json:"levels,omitempty"`
	Order  []int    `json:"order,omitempty"` // indices into Levels, from 0
	Cuts   []Number `json:"cuts,omitempty"`
}

// A Ladder maps a column's values to the latent scale, by straight lines between knots.
type Ladder struct {
	Knots   [][2]Number `json:"knots"` // a value, and its latent value
	Floor   Number      `json:"floor"`
	Ceiling Number      `json:"ceiling"`
}

// Fixed is the kind of a column that is constant or empty, and so no unit of the data layer.
const Fixed = "fixed"

// An Atom is a value that recurs, and the width of its bin.
type Atom struct {
	Value Number `json:"value"`
	Width Number `json:"width"`
}

// A Report is what is known of a fit besides its posterior.
type Report struct {
	Cost        Number          `json:"cost"`
	Sweeps      int             `json:"sweeps"`
	Converged   bool            `json:"converged"`
	Interrupted bool            `json:"interrupted"`
	Seconds     Number          `json:"seconds"`
	Rows        int             `json:"rows"`
	Gaps        int             `json:"gaps"`
	Digest      []byte          `json:"digest"` // of the cells
	Diagnosis   []string        `json:"diagnosis"`
	Explained   Vector[float64] `json:"explained,omitzero"`
	Shares      []Share         `json:"shares,omitempty"`
	InputShares Vector[float64] `json:"input_shares,omitzero"` // by column, mean or variance, and input
	Spreads     Vector[float64] `json:"spreads,omitzero"`      // without data: of the units over the rows, layer after layer
	Revealed    Vector[float64] `json:"revealed,omitzero"`     // of a variational fit: the fraction of each unit's innovation that a row reveals, likewise
	Stages      []Stage         `json:"stages,omitempty"`
	History     History         `json:"history"`
	Chains      *Chains         `json:"chains,omitempty"`
}

// A Share is what one hidden unit accounts for.
type Share struct {
	Layer     int      `json:"layer"`
	Unit      int      `json:"unit"`
	Means     Number   `json:"means"`
	Variances Number   `json:"variances"`
	Drives    []string `json:"drives,omitempty"`
}

// A Stage is one of the models that were tried.
type Stage struct {
	Name    string  `json:"name"`
	RMSE    Number  `json:"rmse"`
	NLPD    Number  `json:"nlpd"`
	SE      *Number `json:"se,omitempty"`
	Chosen  bool    `json:"chosen"`
	Pending bool    `json:"pending,omitempty"`
}

// History is the path of the cost.
type History struct {
	Sweeps Vector[int64]   `json:"sweeps,omitzero"`
	Costs  Vector[float64] `json:"costs,omitzero"`
	Events []Event         `json:"events,omitempty"`
}

// An Event is a change of structure.
type Event struct {
	Sweep int    `json:"sweep"`
	Kind  string `json:"kind"`
	Layer int    `json:"layer"`
	Units int    `json:"units"`
}

// Chains says how a sample mixed.
type Chains struct {
	Chains     int     `json:"chains"`
	Draws      int     `json:"draws"`
	Iterations int     `json:"iterations,omitzero"`
	Verdict    string  `json:"verdict"`
	Traces     []Trace `json:"traces"`

	Sources Vector[float64] `json:"sources,omitzero"` // the probability of each number of linear sources, from 0
}

// A Trace follows one quantity.
type Trace struct {
	Name    string `json:"name"`
	Draws   Matrix `json:"draws,omitzero"` // chains × draws
	RHat    Number `json:"r_hat"`
	BulkESS Number `json:"ess_bulk"`
	TailESS Number `json:"ess_tail"`
}

// Parameters are one or more sets of parameters of the same network. Each of their matrices
// holds the sets one below another.
type Parameters struct {
	Sets   int     `json:"sets"`
	Layers []Layer `json:"layers"`
	Links  []Link  `json:"links"`
	Past   []Link  `json:"past,omitempty"` // from each layer's own earlier rows
}

// A Layer has its priors as they were resolved for the fit, so that a later change of default leaves it alone.
type Layer struct {
	Kind            string `json:"kind"` // the name of an engine.Kind
	Units           int    `json:"units"`
	Declared        int    `json:"declared"`
	VarianceNeurons bool   `json:"variance_neurons"`
	KeepAll         bool   `json:"keep_all"`
	BiasPrior       Prior  `json:"bias_prior"`
	NoisePrior      Prior  `json:"noise_prior"`
	AdjustAlpha     Number `json:"adjust_alpha"`
	Noise           Tree   `json:"noise"`
	Adjust          Tree   `json:"adjust"`
	Tied            []bool `json:"tied,omitempty"` // of inputs: the units that share the sub-group of the one before

	Lags    int   `json:"lags,omitempty"`
	Walk    bool  `json:"walk,omitempty"`
	Opening *Tree `json:"opening,omitempty"` // with lags
	Drift   *Tree `json:"drift,omitempty"`   // if it is persistent
}

// A Link is a matrix of weights or, from layer 0, a column of biases.
type Link struct {
	Matrix string `json:"matrix"` // "A" to means, or "B" to variance neurons
	From   int    `json:"from"`
	To     int    `json:"to"`
	Tree   Tree   `json:"tree"`

	// Each has a row for each unit of To, and a column for each of From.
	Mean     Matrix `json:"mean,omitzero"`
	Variance Matrix `json:"variance,omitzero"`
	Tail     Matrix `json:"tail,omitzero"`

	Removed []Removal `json:"removed,omitempty"` // only where there is one set
}

// A Removal is the last posterior of a removed unit's precision, as in a row of a [Tree], with its prior.
type Removal struct {
	Prior     Prior    `json:"prior"`
	Precision []Number `json:"precision"`
}

// A Tree is one of Neal's hierarchies. A row of its matrices is a precision t with the density
// t^(shape−1)·exp(−rate·t − inverse rate/t): those three, then E t, E ln t, E 1/t and the entropy.
type Tree struct {
	Prior     Prior  `json:"prior"`
	Group     Matrix `json:"group,omitzero"`
	Subgroups Matrix `json:"subgroups,omitzero"`
}

const precisionSize = 7

// A Prior is a specification in its role: the logarithm of its scaled width, and its alphas.
type Prior struct {
	Role      string `json:"role"`
	LogWidth  Number `json:"log_width"`
	Group     Number `json:"group"`
	Subgroup  Number `json:"subgroup"`
	Parameter Number `json:"parameter"`
	Adjust    Number `json:"adjust"`
}

// A Table is the table that was fitted.
type Table struct {
	Values  Matrix          `json:"values,omitzero"`
	Columns []TableColumn   `json:"columns"`
	Labels  []Label         `json:"labels,omitempty"`
	Loading dataset.Options `json:"loading"`
	Notes   []string        `json:"notes,omitempty"`
}

// A TableColumn is what the table knows of a numeric column besides its values.
type TableColumn struct {
	Name          string          `json:"name"`
	Unit          string          `json:"unit,omitempty"`
	Levels        []string        `json:"levels,omitempty"`
	Censored      Vector[int8]    `json:"censored,omitzero"`
	Untransformed Vector[float64] `json:"before_log,omitzero"`
}

// A Label is a column of text. Row t's is Text[Ends[t−1]:Ends[t]].
type Label struct {
	Name     string        `json:"name"`
	Position int           `json:"position"` // among all the table's columns, from 1
	Unit     string        `json:"unit,omitempty"`
	Text     Vector[uint8] `json:"text,omitzero"`
	Ends     Vector[int64] `json:"ends,omitzero"`
}
