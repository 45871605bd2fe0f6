package command

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/hnfalab/hnfalab/hnfa/outfile"
	"github.com/hnfalab/hnfalab/kernel/internal/report"
	"github.com/hnfalab/hnfalab/plotting"
	"github.com/hnfalab/hnfalab/prior"
)

const (
	mostInputs    = 1_000_000_000
	mostDraws     = 10_000_000
	mostDrawsSeen = 1000 // in a cell
)

// A priorContext is what, beside its text, decides the meaning of a specification.
type priorContext struct {
	Inputs int      `json:"inputs"`
	For    string   `json:"for"`
	Adjust *float64 `json:"adjust"`
}

func (in priorContext) place(spec prior.Spec) (plotting.Prior, error) {
	role, err := prior.ParseRole(in.For)
	if err != nil {
		return plotting.Prior{}, err
	}
	h, err := spec.For(role, in.Inputs)
	if err == nil && in.Adjust != nil {
		h, err = h.WithAdjustment(*in.Adjust)
	}
	return plotting.Prior{Name: spec.String(), Hierarchy: h}, err
}

// priorFlags are the flags of the prior command.
type priorFlags struct {
	*flagSet
	inputs, draw             *int
	role                     *string
	output                   *destination
	adjust, mass             *float64
	between, json, functions *bool
	seed                     *uint64
	figure                   *plotting.Options
	finishing                finishing
	looks                    map[string]string
}

func priorCommand() command {
	return command{
		name: "prior", summary: "explain and plot prior specifications; several are overlaid",
		details: "A SPEC is [x]Width[:Alpha-group[:Alpha-sub-group[:Alpha-parameter]]][!], with any alpha left empty for none. " +
			"For the reverse, --between 0.1 2 --mass 0.9 finds the one that puts that mass of sigma there.",
		example: "%prior x0.05:0.5::4 --inputs 10",
		params:  []param{{name: "SPEC", repeated: true}},
		flags: func(f *flagSet) action {
			f.choices["for"] = []string{"weights", "bias", "offset", "noise"}
			p := priorFlags{
				flagSet:   f,
				inputs:    f.count("inputs", 1, mostInputs, "the number `N` of source units, by which x scales the width"),
				role:      f.String("for", "weights", "the prior's `ROLE`: weights, bias, offset or noise"),
				adjust:    f.Float64("adjust", 0, "add an adjustment for each destination unit, with this `ALPHA`"),
				between:   f.Bool("between", false, "take two bounds on sigma, LOW HIGH, in place of SPEC"),
				mass:      f.Float64("mass", 0.9, "with --between, the probability `P` that sigma lies there"),
				json:      f.Bool("json", false, "print the parts of each specification as a line of JSON"),
				draw:      f.count("draw", 0, mostDraws, "print `M` independent draws as CSV"),
				functions: f.Bool("functions", false, "plot random functions from a layer as its units grow in number"),
				output:    f.output(outfile.Figure, "save the figure (.png, .svg or .pdf), the JSON or the draws to `FILE`"),
				seed:      f.seed(),
				figure:    f.figureOptions("size", "scale"),
				finishing: f.finishing(),
			}
			p.output.kind, p.looks = p.outputKind, f.noteLooks()
			return p.run
		},
	}
}

func (f priorFlags) outputKind() outfile.Kind {
	switch {
	case *f.json:
		return outfile.JSON
	case *f.draw > 0:
		return outfile.CSV
	}
	return outfile.Figure
}

func (f priorFlags) run(c *call) error {
	specs, err := f.specs(c.args)
	if err != nil {
		return err
	}
	in := priorContext{Inputs: *f.inputs, For: *f.role}
	if f.Changed("adjust") {
		in.Adjust = f.adjust
	}
	priors := make([]plotting.Prior, len(specs))
	for i, spec := range specs {
		if priors[i], err = in.place(spec); err != nil {
			return err
		}
	}
	switch {
	case *f.json && *f.draw > 0, *f.functions && (*f.json || *f.draw > 0):
		return errors.New("choose one of --json, --draw and --functions")
	case *f.json:
		return c.write(f.output, func(w io.Writer) error { return writeSpecs(w, specs, priors) })
	case *f.draw > 0:
		return f.writeDraws(c, priors)
	case *f.functions && c.at == shell && !f.output.given():
		return errors.New("--functions draws a figure; add -o FILE")
	}
	if *f.functions {
		f.figure.Seed = *f.seed
		figure, err := plotting.RandomFunctions(specs, *f.figure)
		if err == nil {
			err = f.finishing.apply(c, figure)
		}
		if err != nil {
			return err
		}
		return c.draw(figure, f.output)
	}
	return f.explain(c, specs, priors, in)
}

func (f priorFlags) specs(args []string) ([]prior.Spec, error) {
	if !*f.between {
		if f.Changed("mass") {
			return nil, errors.New("--mass goes with --between LOW HIGH")
		}
		specs := make([]prior.Spec, len(args))
		for i, arg := range args {
			var err error
			if specs[i], err = prior.Parse(arg); err != nil {
				return nil, err
			}
		}
		return specs, nil
	}
	low, errLow := strconv.ParseFloat(args[0], 64)
	high, errHigh := strconv.ParseFloat(args[len(args)-1], 64)
	if len(args) != 2 || errLow != nil || errHigh != nil {
		return nil, errors.New("--between takes two numbers and no SPEC, as in --between 0.1 2 --mass 0.9")
	}
	spec, err := prior.Between(low, high, *f.mass)
	return []prior.Spec{spec}, err
}

func (f priorFlags) writeDraws(c *call, priors []plotting.Prior) error {
	if len(priors) > 1 {
		return errors.New("--draw takes one SPEC")
	}
	if c.at == notebook && !f.output.given() && *f.draw > mostDrawsSeen {
		return fmt.Errorf("more than %d draws would swamp the notebook; add -o FILE", mostDrawsSeen)
	}
	return c.write(f.output, func(w io.Writer) error {
		return priors[0].Hierarchy.WriteDraws(w, *f.draw, rand.New(rand.NewPCG(*f.seed, 0)))
	})
}

func (f priorFlags) explain(c *call, specs []prior.Spec, priors []plotting.Prior, in priorContext) (err error) {
	var figure *plotting.Figure
	if c.at == notebook || f.output.given() || f.finishing.values.given() {
		if figure, err = plotting.Priors(priors, *f.figure); err == nil {
			err = f.finishing.apply(c, figure)
		}
		if err != nil {
			return err
		}
	}
	if *f.between {
		c.show(new(report.Document).Say("%v puts %v of sigma's mass between %s and %s.", specs[0], *f.mass, c.args[0], c.args[1]))
	}
	d := new(report.Document)
	for i, spec := range specs {
		h := priors[i].Hierarchy
		d.Heading("%v, for %v", spec, h.Role).Append(report.Meanings(spec, h, in.Inputs)).Append(report.Quantiles(h))
	}
	if c.at == shell || len(specs) > 1 {
		c.show(d)
		return c.draw(figure, f.output)
	}
	if err := c.showExplorer(d, figure, explorerSettings{partsOf(specs[0]), in, f.looks}, priors[0].Hierarchy); err != nil {
		return err
	}
	return c.each(f.output, figure.Save)
}

// specParts is a specification in JSON. An omitted alpha is null.
type specParts struct {
	Scaled         bool     `json:"scaled"`
	TwoPoint       bool     `json:"two_point"`
	Width          float64  `json:"width"`
	AlphaGroup     *float64 `json:"alpha_group"`
	AlphaSubgroup  *float64 `json:"alpha_subgroup"`
	AlphaParameter *float64 `json:"alpha_parameter"`
}

func partsOf(s prior.Spec) specParts {
	given := func(alpha float64) *float64 {
		if math.IsInf(alpha, 1) {
			return nil
		}
		return &alpha
	}
	return specParts{s.Scaled, s.TwoPoint, s.Width, given(s.AlphaGroup), given(s.AlphaSubgroup), given(s.AlphaParameter)}
}

func (p specParts) spec() prior.Spec {
	omitted := new(math.Inf(1))
	return prior.Spec{
		Scaled: p.Scaled, TwoPoint: p.TwoPoint, Width: p.Width, AlphaGroup: *cmp.Or(p.AlphaGroup, omitted),
		AlphaSubgroup: *cmp.Or(p.AlphaSubgroup, omitted), AlphaParameter: *cmp.Or(p.AlphaParameter, omitted),
	}
}

func writeSpecs(w io.Writer, specs []prior.Spec, priors []plotting.Prior) error {
	for i, spec := range specs {
		var width any = spec.Width
		if spec.Scaled {
			width = json.RawMessage(prior.FormatLog(priors[i].Hierarchy.LogWidth, 15)) // may lie beyond a float64
		}
		if err := json.NewEncoder(w).Encode(struct {
			Spec string `json:"spec"`
			specParts
			ScaledWidth any `json:"scaled_width"`
		}{spec.String(), partsOf(spec), width}); err != nil {
			return err
		}
	}
	return nil
}
