package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/workspace"
)

// loadingOptions declares the flags of every command that takes a table.
func (f *flagSet) loadingOptions() *dataset.Options {
	before, o := len(f.names()), &f.loaded
	f.Func("missing", "treat `VALUE`, such as -200, as a gap; may be repeated", appendValues(&o.Missing))
	f.Func("not-missing", "keep `VALUE`, or all, though it looks like a code for a gap", appendValues(&o.NotMissing))
	f.StringSliceVar(&o.Columns, "columns", nil, "keep only the numeric columns `A,B`")
	f.StringSliceVar(&o.Drop, "drop", nil, "leave out the columns `A,B`")
	f.StringSliceVar(&o.Labels, "labels", nil, "keep the columns `A,B` as row labels, even if they hold numbers")
	f.StringSliceVar(&o.Categorical, "categorical", nil, "model the columns `A,B` as categories, or all the labels that have few levels")
	f.StringSliceVar(&o.Real, "real", nil, "model the columns `A,B`, or all, as plain real numbers, whatever they look like")
	f.StringSliceVar(&o.Log, "log", nil, "take logarithms of the columns `A,B`, or of all")
	f.StringSliceVar(&o.Log1p, "log1p", nil, "take ln(1 + x) of the columns `A,B`, or of all")
	f.StringSliceVar(&o.Diff, "diff", nil, "take differences in time of the columns `A,B`, or of all")
	f.StringSliceVar(&o.LogReturn, "log-return", nil, "take differences of logarithms of the columns `A,B`, or of all")
	f.StringSliceVar(&o.Inputs, "inputs", nil, "condition on the columns `A,B`, numbers or categories, and do not model them")
	f.StringVar(&o.Pivot, "pivot", "", "spread a long table: one column for each value of `COLUMN`")
	f.StringVar(&o.By, "by", "", "keep apart the stacked series that `COLUMN` names")
	f.StringVar(&o.Time, "time", "", "order the rows by `COLUMN`, as they stand (rows) or not at all (none); by default, by their dates")
	f.BoolVar(&o.Transpose, "transpose", false, "take the file's rows as columns")
	f.StringVar(&o.Dates, "dates", "", "the `ORDER` of day, month and year in 01/02/03: dmy, mdy or ymd")
	f.StringVar(&o.Separator, "separator", "", "cells are parted by `CHAR`, tab or space")
	f.StringVar(&o.Decimal, "decimal", "", "the decimal `MARK` is . or ,")
	f.StringVar(&o.Header, "header", "", "whether the first line holds names: `yes|no`")
	f.IntVar(&o.Skip, "skip", 0, "skip `N` lines above the table")
	f.IntVar(&o.Table, "table", 0, "read table `N` of several in the file")
	f.StringVar(&o.Encoding, "encoding", "", "the text's encoding is `NAME`, not UTF-8")
	f.StringVar(&o.Sheet, "sheet", "", "read the workbook's sheet, or the archive's file, `NAME`")
	f.IntVar(&o.Patches.Count, "patches", 0, "cut `N` patches from photographs; 10000 by default")
	f.IntVar(&o.Patches.Side, "side", 0, "a patch is `N` pixels square; 10 by default")
	f.Uint64Var(&o.Patches.Seed, "patch-seed", 0, "cut the patches at the places that seed `N` gives")
	f.BoolVar(&o.Patches.Centre, "centre", false, "take away each patch's mean")
	f.Float64Var(&o.Patches.Whiten, "whiten", 0, "whiten the patches by their covariance to minus this `POWER`, such as 0.4")
	f.loading = f.names()[before:]
	f.choices["separator"], f.choices["decimal"] = []string{",", ";", "tab", "space"}, []string{".", ","}
	f.choices["header"], f.choices["encoding"] = []string{"yes", "no"}, []string{"windows-1252", "shift_jis", "utf-16le"}
	f.choices["dates"], f.choices["time"] = []string{"dmy", "mdy", "ymd"}, []string{"rows", "none"}
	return o
}

// appendValues returns the action of a flag that lists numbers and words.
func appendValues(list *[]string) func(string) error {
	return func(text string) error {
		if commaBetweenDigits.MatchString(text) {
			return errors.New("that could be one value or two; write a decimal point, or repeat the option")
		}
		*list = append(*list, strings.Split(text, ",")...)
		return nil
	}
}

var commaBetweenDigits = regexp.MustCompile(`^[-+]?\d+,\d+$`)

// isName reports whether an argument is to be looked up in the workspace.
// A name wins over a file of the same spelling, which ./ reaches.
func (c *call) isName(arg string) bool {
	if c.at == shell || workspace.CheckName(arg) != nil {
		return false
	}
	_, named := c.workspace.Lookup(arg)
	info, err := os.Stat(arg)
	return named || err != nil || info.IsDir()
}

func (c *call) named(name string, kinds ...workspace.Kind) (any, error) {
	value, err := c.workspace.Get(name, kinds...)
	if err == nil && name == c.name {
		return nil, fmt.Errorf("the result would replace %s, which it is made from; give it another name, such as %[1]s2", name)
	}
	c.used.origins = append(c.used.origins, c.ledger.origins[name]...)
	return value, err
}

// table returns the table that an argument stands for.
func (c *call) table(arg string, o dataset.Options) (*dataset.Table, error) {
	if !c.isName(arg) {
		return c.readTable(arg, func(l dataset.Loader) (*dataset.Table, error) { return l.Load(c.ctx, arg, o) })
	}
	value, err := c.named(arg, workspace.Table)
	if err != nil {
		if slices.ContainsFunc(dataset.Examples(), func(e dataset.ExampleInfo) bool { return e.Name == arg }) {
			err = fmt.Errorf("%w; the bundled table is %s%s", err, dataset.ExamplePrefix, arg)
		} else if dataset.Photographs(arg) != nil {
			err = fmt.Errorf("%w; the folder of photographs is %s/", err, arg)
		}
		return nil, err
	}
	if o.Separator+o.Decimal+o.Header+o.Encoding+o.Sheet != "" || o.Skip != 0 || o.Table != 0 {
		return nil, fmt.Errorf("%s is loaded already; --separator, --decimal, --header, --skip, --table, --encoding and --sheet are for files", arg)
	}
	loaded := value.(*dataset.Table)
	t, err := loaded.Apply(o)
	if err == nil && t != loaded {
		c.passOnNotes(arg, t)
	}
	return t, err
}

// passOnNotes tells what the reader decided for itself.
func (c *call) passOnNotes(source string, t *dataset.Table) {
	for _, note := range t.Notes {
		c.remark("%s: %s", source, note)
	}
}

func (c *call) readTable(path string, load func(dataset.Loader) (*dataset.Table, error)) (*dataset.Table, error) {
	for _, file := range append(dataset.Photographs(path), path) {
		if err := c.reads(file); err != nil {
			return nil, err
		}
	}
	if hnfa.IsSavedFit(path) {
		return nil, fmt.Errorf("%s is a saved fit, and a table is needed here", path)
	}
	live := c.watchStep("Reading " + path)
	t, err := load(dataset.Loader{Observer: live.load})
	live.stop()
	if err != nil {
		return nil, err
	}
	c.passOnNotes(path, t)
	return t, c.ctx.Err()
}

// tableFor returns rows for a fit, loaded as the fit's own were unless o says otherwise.
func (c *call) tableFor(fit *hnfa.Fit, arg string, o dataset.Options) (*dataset.Table, error) {
	t, lacking, err := c.partOfTableFor(fit, arg, o)
	if len(lacking) > 0 && err == nil {
		return nil, fmt.Errorf("%s: the fit needs %q, but there is no such column; the predict command takes a table that lacks some", arg, lacking[0])
	}
	return t, err
}

// partOfTableFor is tableFor for rows that may lack some of the fit's columns. It adds those as gaps, and names them.
func (c *call) partOfTableFor(fit *hnfa.Fit, arg string, o dataset.Options) (t *dataset.Table, lacking []string, err error) {
	fitted := fit.Loading()
	if c.isName(arg) {
		t, err = c.table(arg, o)
	} else {
		like := fitted
		like.Separator, like.Decimal = cmp.Or(o.Separator, like.Separator), cmp.Or(o.Decimal, like.Decimal)
		like.Header, like.Skip = cmp.Or(o.Header, like.Header), cmp.Or(o.Skip, like.Skip)
		like.Encoding, like.Sheet = cmp.Or(o.Encoding, like.Encoding), cmp.Or(o.Sheet, like.Sheet)
		like.Table, like.Dates = cmp.Or(o.Table, like.Table), cmp.Or(o.Dates, like.Dates)
		like.By, like.Time = cmp.Or(o.By, like.By), cmp.Or(o.Time, like.Time)
		if o.Pivot != "" || o.Transpose {
			like.Pivot, like.Transpose, like.Columns, like.Drop, like.Labels = o.Pivot, o.Transpose, o.Columns, o.Drop, o.Labels
		}
		if o.Patches.Side != 0 && o.Patches.Side != like.Patches.Side || o.Patches.Centre && !like.Patches.Centre || o.Patches.Whiten != 0 && o.Patches.Whiten != like.Patches.Whiten {
			return nil, nil, errors.New("new patches are prepared as the fitted ones were; only --patches and --patch-seed can differ")
		}
		like.Patches.Count, like.Patches.Seed = cmp.Or(o.Patches.Count, like.Patches.Count), cmp.Or(o.Patches.Seed, like.Patches.Seed)
		o.Patches = dataset.Patches{}
		like.NotMissing = slices.Concat(like.NotMissing, o.NotMissing)
		like.Missing, o.Missing, fitted.Missing = slices.Concat(like.Missing, o.Missing), nil, nil
		load := func(l dataset.Loader) (t *dataset.Table, err error) {
			t, lacking, err = l.LoadPartlyLike(c.ctx, arg, fit.Columns(), like)
			return t, err
		}
		if t, err = c.readTable(arg, load); err == nil {
			t, err = t.Apply(o)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	t, more, err := t.PartlyLike(fit.Columns(), fitted)
	return t, append(lacking, more...), err
}

// fit returns the fit that an argument stands for.
func (c *call) fit(arg string) (*hnfa.Fit, error) {
	if !c.isName(arg) {
		return c.readFit(arg)
	}
	value, err := c.named(arg, workspace.Fit, workspace.Sample)
	if err != nil {
		return nil, c.withSavedFits(err, arg)
	}
	c.used.fits = append(c.used.fits, value.(*hnfa.Fit))
	return value.(*hnfa.Fit), nil
}

func (c *call) readFit(path string) (*hnfa.Fit, error) {
	if err := c.reads(path); err != nil {
		return nil, err
	}
	fit, err := hnfa.Load(path)
	if err == nil {
		c.used.fits = append(c.used.fits, fit)
	}
	return fit, err
}

func presetNames() []string {
	var names []string
	for _, p := range hnfa.Presets() {
		names = append(names, p.Name)
	}
	return names
}

// kindOf returns what an argument stands for, as far as can be told without reading it.
func (c *call) kindOf(arg string) workspace.Kind {
	if c.at == notebook {
		if entry, ok := c.workspace.Lookup(arg); ok {
			return entry.Kind
		}
	}
	_, err := os.Stat(arg)
	switch ext := extension(arg); {
	case ext == ".yaml", ext == ".yml", err != nil && slices.Contains(presetNames(), arg):
		return workspace.Model
	case isTableFile(arg), dataset.Photographs(arg) != nil, strings.HasPrefix(arg, dataset.ExamplePrefix):
		return workspace.Table
	}
	return workspace.Fit
}

func isTableFile(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".xlsx", ".parquet", ".npy", ".npz", ".zip", ".png", ".jpg", ".jpeg"}, extension(strings.TrimSuffix(path, ".gz")))
}

// model returns the named model, the preset for so many columns, or the model file that an argument stands for.
func (c *call) model(arg string, columns int) (*hnfa.Model, error) {
	if c.at == notebook && slices.Contains(c.workspace.Names(workspace.Model), arg) {
		value, err := c.named(arg, workspace.Model)
		if err != nil {
			return nil, err
		}
		return value.(*hnfa.Model), nil
	}
	if slices.Contains(presetNames(), arg) {
		return hnfa.Preset(arg, columns)
	}
	if err := c.reads(arg); err != nil {
		return nil, err
	}
	file, err := os.Open(arg)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no model or model file %q; choose from %s", arg, strings.Join(c.modelNames(), ", "))
	}
	if err != nil {
		return nil, err
	}
	const longest = 2 << 20 // past what the parser takes, so that it gives the refusal
	text, err := io.ReadAll(io.LimitReader(file, longest))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	model, err := hnfa.ParseModel(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", arg, err)
	}
	c.remarkOn(model)
	return model, nil
}

func (c *call) modelNames() []string {
	if c.at == shell {
		return presetNames()
	}
	return append(c.workspace.Names(workspace.Model), presetNames()...)
}
