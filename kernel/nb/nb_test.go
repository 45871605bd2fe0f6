package nb

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/plotting"
)

func TestNamesHoldCopies(t *testing.T) {
	t.Setenv(magic.WorkspaceEnv, t.TempDir())
	Put("t", Must(dataset.Example("wine")))
	Put("m", Must(hnfa.Preset("fa", 13)))
	Table("t").Values.Set(0, 0, -1)
	fit := Must(Model("m").Fit(t.Context(), Table("t"), hnfa.Options{MaxSweeps: 5}))
	Put("f", fit)
	if got := Fit("f"); got.Cost() != fit.Cost() || got.Table().At(0, 0) != 14.23 || !slices.Equal(Names(), []string{"f", "m", "t"}) {
		t.Errorf("got cost %v for %v, first cell %v and names %q", got.Cost(), fit.Cost(), got.Table().At(0, 0), Names())
	}
}

func TestPlotsAndModelsShowAsPNG(t *testing.T) {
	for _, value := range []any{plot.New(), &hnfa.Model{}} {
		d := Must(display(value))
		if png, _ := d.Data["image/png"].([]byte); !bytes.HasPrefix(png, []byte("\x89PNG")) || d.Data["text/plain"] == "" {
			t.Errorf("%T has no picture or no text", value)
		}
	}
}

func TestANilPointerIsNotShown(t *testing.T) {
	for _, value := range []any{(*hnfa.Fit)(nil), (*hnfa.Model)(nil), (*dataset.Table)(nil), (*plotting.Figure)(nil), (*plot.Plot)(nil), (*mat.Dense)(nil)} {
		if _, err := display(value); err == nil || !strings.Contains(err.Error(), "is nil") {
			t.Errorf("%T: error %v", value, err)
		}
	}
}

func TestAnUnfinishedFitIsKept(t *testing.T) {
	t.Setenv(magic.WorkspaceEnv, t.TempDir())
	fit := Must(Must(hnfa.Preset("fa", 13)).Fit(t.Context(), Must(dataset.Example("wine")), hnfa.Options{MaxSweeps: 2}))
	if err := rescue(fit, errors.New("planted")); err == nil || err.Error() != "planted; the last good state is kept as partial" {
		t.Errorf("after a failure: %v", err)
	}
	if Must(fit, context.Canceled) != fit || !slices.Equal(Names(), []string{"partial", "partial2"}) {
		t.Errorf("after an interrupt the names are %q", Names())
	}
	if Put("g", fit); !slices.Equal(Names(), []string{"g", "partial"}) {
		t.Errorf("after Put the names are %q", Names())
	}
	if Put("partial2", Must(fit, context.Canceled)); !slices.Contains(Names(), "partial2") {
		t.Errorf("a fit that was put under its spare name is lost")
	}
}

func TestAFailureEndsTheCellInWords(t *testing.T) {
	if os.Getenv(magic.WorkspaceEnv) != "" && slices.Contains(os.Args, "cell") {
		Table("absent")
		return
	}
	t.Setenv(magic.WorkspaceEnv, t.TempDir())
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name(), "cell").CombinedOutput()
	if err == nil || !strings.HasPrefix(string(out), `there is no table named "absent"`) || strings.Contains(string(out), "goroutine") {
		t.Errorf("got %s (error %v)", out, err)
	}
}

func TestAFalseClaimEndsTheCell(t *testing.T) {
	if slices.Contains(os.Args, "cell") {
		for n := range 3 {
			Expect(n != 1, "claim %d", n)
		}
		return
	}
	out, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name(), "cell").CombinedOutput()
	if err == nil || string(out) != "✓ claim 0\n✗ this does not hold: claim 1\n" {
		t.Errorf("got %s (error %v)", out, err)
	}
}

func ExampleShow() {
	values := mat.NewDense(2, 2, []float64{1, 2.5, 3, 4})
	Show(dataset.New([]string{"a", "b"}, values))
	// Output:
	// 2 rows × 2 columns, no gaps
	//
	//      a    b
	//   1  1  2.5
	//   2  3    4
}
