package command

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestForecastsBacktestsAndCovariances(t *testing.T) {
	u := newUser(t)
	u.write("m.yaml", "layers: [{units: 2, activation: linear, variance: [], lags: 1}]\ndata: {persistent: true}")
	u.shell("fit example:macro --columns gdp,investment,prices --model m.yaml -o f.hnfa")
	u.contains(u.shell("summary f.hnfa"), "half-life, in rows", "noise of prices")
	table := func(line, header string, records int) [][]string {
		t.Helper()
		got := u.records(u.shell(line))
		if strings.Join(got[0], ",") != header || len(got) != 1+records {
			t.Fatalf("%s gave %d records under %v", line, len(got)-1, got[0])
		}
		return got
	}

	const forecast = "f.hnfa --steps 2 --portfolio gdp=1,prices=1 --cumulative"
	if last := table("forecast "+forecast+" --figure fan.svg", "step,column,mean,sd,q01,q05,q50,q95,q99,quarter", 8)[8]; last[1] != "portfolio" || last[9] != "2010-01-01" {
		t.Errorf("the last forecast is %v", last)
	}
	u.contains(u.read("fan.svg"), "portfolio", "98% interval")
	if page := u.cell("%forecast next ./" + forecast + " -o next.csv"); page.figures() != 1 || u.read("next.csv") != u.shell("forecast "+forecast) {
		t.Error("the magic and the shell differ")
	}
	table("forecast f.hnfa example:macro --steps 2 --draws 5", "draw,step,gdp,investment,prices,quarter", 10)

	const others = "consumption,government,income,money,tbill_change,unemployment_change" // labels here
	if first := table("backtest f.hnfa example:macro --from 2008Q4 --figure test.svg", "row,column,value,mean,sd,q01,q05,q50,q95,q99,quarter,"+others, 12)[1]; first[0] != "199" {
		t.Errorf("the first test is %v", first)
	}
	u.contains(u.read("test.svg"), "adaptive, 1%")
	u.contains(u.cell("%backtest tested ./f.hnfa example:macro --from 199").text(), "constant", "learnt from 4 rows of these")

	if got := table("covariance f.hnfa --at 2008Q4 --correlation", "column,gdp,investment,prices", 3); got[1][1] != "1" || got[1][2] != got[2][1] {
		t.Errorf("the correlations are %v", got)
	}
	u.shellFails("backtest f.hnfa example:macro", 2, "--from ROW is missing")
	u.shellFails("backtest f.hnfa example:macro --from 2020-01", 1, "the dates run from")
	u.shell("fit example:macro --columns gdp,prices --model m.yaml --without-data -o bare.hnfa")
	u.shellFails("forecast bare.hnfa", 1, "needs a table of the latest rows")
}

func TestTimeIsKeptAmongColumnsOfEveryKind(t *testing.T) {
	u, rng, source := newUser(t), rand.New(rand.NewPCG(1, 1)), 0.0
	lines := []string{"x,y,level,flag"}
	for range 200 {
		source = 0.9*source + 0.5*rng.NormFloat64()
		noisy := func() float64 { return source + 0.3*rng.NormFloat64() }
		lines = append(lines, fmt.Sprintf("%.4f,%.4f,%s,%d", noisy(), noisy(), []string{"low", "mid", "high"}[int(min(max(noisy()+1.5, 0), 2))], int(min(max(noisy()+1, 0), 1))))
	}
	u.write("t.csv", strings.Join(lines, "\n"))
	u.shell("fit t.csv --time rows --categorical level -o f.hnfa")
	u.contains(u.shell("summary f.hnfa"), "half-life", "level: ")
	if got := u.records(u.shell("forecast f.hnfa")); got[3][1] != "level" || got[3][2] != "" || got[4][4] != "0" {
		t.Errorf("the forecasts are %v", got)
	}
	u.contains(u.shell("forecast f.hnfa --draws 50"), ",mid,")
}
