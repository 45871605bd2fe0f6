package prior_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/prior"
)

func TestSyntaxErrorsPointAtThePlace(t *testing.T) {
	for _, c := range []struct {
		text   string
		offset int
		says   string
	}{
		{"", 0, "width is missing"},
		{"x:1", 1, "width is missing"},
		{"1,5", 1, "decimals take a point"},
		{"1abc", 1, `"abc" after the width`},
		{"nan", 0, "positive number"},
		{" x1::inf", 5, "leave an alpha out"},
		{"1:2:0.0", 4, "Alpha-sub-group must be positive"},
		{"1:-2", 2, "Alpha-group must be positive"},
		{"1:2:3:4:", 7, "too many colons"},
		{"1!:2", 1, "very end"},
		{"X1", 0, "lower-case"},
		{"1:1e999", 2, "range"},
		{"1e-999", 0, "range"},
	} {
		_, err := prior.Parse(c.text)
		syntax, ok := errors.AsType[*prior.SyntaxError](err)
		if !ok || syntax.Offset != c.offset || !strings.Contains(err.Error(), c.says) {
			t.Errorf("Parse(%q): %#v, want %q at byte %d", c.text, err, c.says, c.offset)
		}
	}
}

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"+!": "+!", "1:!": "1!", "1e10:2": "+:2", "x.050:0.50::4": "x0.05:0.5::4", "0.0004": "0.0004", "x1::1.999:": "x1::1.999",
	} {
		if got := prior.MustParse(text).String(); got != want {
			t.Errorf("%q prints as %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, r := range readTable(f, "spec-cases.tsv") {
		f.Add(r["spec"])
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := prior.Parse(text)
		if err != nil {
			if !strings.Contains(err.Error(), "at character") {
				t.Fatalf("Parse(%q): %v names no place", text, err)
			}
			return
		}
		encoded, err := json.Marshal(s)
		var again prior.Spec
		if err = errors.Join(err, json.Unmarshal(encoded, &again)); err != nil || again != s {
			t.Fatalf("%q came back from %s as %#v, %v", text, encoded, again, err)
		}
		if h, err := s.For(prior.Weights, 1000); err == nil && !(math.Abs(h.LogWidth) < inf) {
			t.Fatalf("%q has log width %v", text, h.LogWidth)
		}
	})
}

func TestForRefusesWhatHasNoMeaning(t *testing.T) {
	for _, c := range []struct {
		spec   prior.Spec
		role   prior.Role
		inputs int
		says   string
	}{
		{prior.MustParse("x1"), prior.Bias, 3, "only weights have inputs"},
		{prior.MustParse("x1"), prior.Offset, 3, "only weights have inputs"},
		{prior.MustParse("x1"), prior.Noise, 3, "only weights have inputs"},
		{prior.MustParse("x1"), prior.Weights, 0, "at least one input"},
		{prior.MustParse("1!"), prior.Noise, 0, "two values"},
		{prior.MustParse("1:::4"), prior.Bias, 0, "no sub-groups"},
		{prior.MustParse("1:1e-13"), prior.Weights, 1, "below 1e-12"},
		{prior.MustParse("1"), prior.Role(9), 1, "no such role"},
		{prior.Spec{}, prior.Weights, 1, "width must be positive"},
		{prior.Spec{Width: 1}, prior.Weights, 1, "+Inf to omit"},
	} {
		if _, err := c.spec.For(c.role, c.inputs); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v for %v: error %v, want %q", c.spec, c.role, err, c.says)
		}
	}
	if _, err := hierarchy(t, "1", prior.Noise, 0, inf).WithAdjustment(2); err == nil {
		t.Error("noise took an adjustment")
	}
	if _, err := hierarchy(t, "1", prior.Bias, 0, inf).WithAdjustment(math.NaN()); err == nil {
		t.Error("NaN passed for an alpha")
	}
}

func TestScalingDoesNotOverflow(t *testing.T) {
	for text, want := range map[string]string{"x1::0.01": "1e-300", "x1::0.001": "1e-3000"} {
		if got := prior.FormatLog(hierarchy(t, text, prior.Weights, 1000, inf).LogWidth, 9); got != want {
			t.Errorf("%s for 1000 inputs has width %s, want %s", text, got, want)
		}
	}
}

func TestFormatLog(t *testing.T) {
	for log, want := range map[float64]string{
		0: "1", math.Log(0.01234): "0.0123", 2000: "3.88e+868", -2000: "2.58e-869", 1000*math.Ln10 - 1e-6: "1e+1000", -inf: "0",
	} {
		if got := prior.FormatLog(log, 3); got != want {
			t.Errorf("FormatLog(%v) = %s, want %s", log, got, want)
		}
	}
}
