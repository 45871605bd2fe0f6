package command

import (
	"strings"
	"testing"
)

func TestAnswersCarryNamesAndLabels(t *testing.T) {
	u := newUser(t)
	u.shell("fit example:macro --model fa -o f.hnfa")
	u.write("new.csv", "row,quarter,gdp,consumption,investment,government,income,prices,money,tbill_change,unemployment_change\n"+
		"a,2010-01-01,0.8,0.8,0.8,,0.8,1,1,0,0\nb,2010-04-01,0.8,0.8,0.8,0.4,0.8,30,1,0,0\n")

	scores := u.records(u.shell("score f.hnfa new.csv --cells cells.csv"))
	if got := strings.Join(scores[0], ","); got != "row,log_density,observed,p_value,row_label,quarter" || scores[2][5] != "2010-04-01" {
		t.Errorf("the scores are %v", scores)
	}
	cells := u.records(u.read("cells.csv"))
	if blamed := cells[1+8]; len(cells) != 1+8+9 || blamed[0] != "2" || blamed[1] != "prices" || blamed[2] != "30" || blamed[7] != "2010-04-01" {
		t.Errorf("the cells are %v", cells)
	}
	u.shell("impute f.hnfa new.csv --cells gaps.csv")
	u.contains(u.read("gaps.csv"), "q95,row_label,quarter 1,government,", ",a,2010-01-01")
	u.shell("plot surprise f.hnfa --data new.csv -o new.svg")
	u.contains(u.read("new.svg"), "(1) 2010-04-01")

	u.shell("export f.hnfa out")
	u.contains(u.read("out/weights.csv"), "sd,column", ",tbill_change")
	u.contains(u.read("out/hyperparameters.csv"), "q95,column", ",tbill_change")
	u.contains(u.read("out/sources.csv"), "output,quarter", ",2009-07-01")
	u.contains(u.read("out/variances.csv"), "sigma,column,quarter", ",gdp,1959-04-01", ",,1959-04-01")
	u.contains(u.shell("summary f.hnfa"), "prior sigma of median 5% 95%", "A from layer 2 to 1 source 2.1 0.", "noise of layer 1 gdp 0.")
	u.contains(u.shell("plot explained f.hnfa --rows 2008Q1:2009Q2 --portfolio gdp=1,investment=0.2 --values -"), "Sources,share of the variation,noise,")
}

func TestLoadingsAreShownOrWritten(t *testing.T) {
	u := newUser(t)
	u.shell("fit example:wine --model fa -o f.hnfa")
	code, written, remarks := u.tryShell("loadings f.hnfa --rotate oblimin")
	if code != 0 || !strings.HasPrefix(written, "column,source,loading,sd\nalcohol,factor_1,") || !strings.Contains(remarks, "correlation") {
		t.Errorf("exit %d with %.80q and %q", code, written, remarks)
	}
	u.contains(u.cell("%loadings ./f.hnfa --rotate oblimin").text(), "Loadings under oblimin", "flavanoids", "correlation")
	u.cell("%loadings table f.hnfa --rotate oblimin -o l.csv")
	if u.contains(u.cell("%who").text(), "table"); u.read("l.csv") != written {
		t.Error("the magic and the shell differ")
	}
	u.shellFails("loadings f.hnfa --rotate promax", 1, "none, varimax or oblimin")
}
