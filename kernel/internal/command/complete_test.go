package command

import (
	"slices"
	"strings"
	"testing"
)

// offers returns what Tab could make of a cell's text before the cursor, which is at | or else at the end.
func (u user) offers(cell string) (texts []string) {
	u.Helper()
	before, after, _ := strings.Cut(cell, "|")
	c, ok := u.session.Complete(before+after, len(before))
	if !ok || c.End != len(before) {
		u.Errorf("%q: got %+v, %v", cell, c, ok)
	}
	for _, match := range c.Matches {
		texts = append(texts, before[:c.Start]+match)
	}
	return texts
}

// wantOffers takes, for each cell, how all its offers end.
func (u user) wantOffers(cases map[string][]string) {
	u.Helper()
	for cell, want := range cases {
		if got := u.offers(cell); !slices.EqualFunc(got, want, strings.HasSuffix) {
			u.Errorf("%q: got %q, want them to end in %q", cell, got, want)
		}
	}
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	u.write("my file.csv", "")
	u.cell("%data wine example:wine\n%%hnfa mine\nlayers: [{units: 2}]")
	u.wantOffers(map[string][]string{
		"%fi":                       {"%fit"},
		"%who\n%%hn":                {"\n%%hnfa"},
		"%fit f w| --seed 2":        {"f wine"},
		"%fit f --seed 2 example:m": {" example:macro"},
		"%fit f wine --mo":          {" --model"},
		"%fit f wine --model mi":    {" mine"},
		"%fit f wine --model=mi":    {" --model=mine"},
		"%fit f \\\n wi":            {"\n wine"},
		"%data é my":                {`é "my file.csv"`},
		`%data t "my f`:             {`t "my file.csv"`},
		"%plot varia":               {" variances"},
		"%help varia":               {" variances"},
		"%prior 1 --for n":          {" noise"},
		"%plot variances f --sm":    {" --smooth"},
		"%plot cost f --sm":         nil,
		"%plot cost f --si":         {" --size"},
	})
	if _, ok := u.session.Complete("%%\nfmt.Pr", 9); ok {
		t.Error("Go code was taken for a magic")
	}
	help, ok := u.session.Inspect("%fit f wine", 9)
	if !ok {
		t.Fatal("no help for a magic")
	}
	u.contains(help["text/plain"].(string), "wine is a table: 178 rows", "%fit NAME DATA", "--missing")
	help, _ = u.session.Inspect("%plot cost f", 9)
	u.contains(help["text/plain"].(string), "%plot cost FIT")
}

func TestColumnsAreCompleted(t *testing.T) {
	u := newUser(t)
	const header = "group,gdp,gdp growth,\"a,b\",Größe\n"
	u.write("t.csv", header+"x,1,2,3,4\ny,2,1,5,3\nx,4,4,4,1\n")
	u.write("wide.csv", "name,r1,r2,r3\nalpha,1,2,4\nbeta,3,1,2\n")
	u.write("long.csv", "a title\n"+header+strings.Repeat("x,1,2,3,4\n", 100_000))
	u.cell("%data t t.csv\n%fit f t --model fa --sweeps 1")
	u.wantOffers(map[string][]string{
		"%plot variances f --columns g":           {" gdp", ` "gdp growth"`},
		"%plot variances --columns gr| f":         {" Größe"},
		"%plot f --label gr":                      {" group"},
		"%plot f --sha":                           nil,
		"%plot t --columns=gdp,g":                 {`=gdp,"gdp growth"`},
		`%plot t --columns "gdp growth,gd`:        {` "gdp growth,gdp"`},
		"%data t t.csv --drop gr":                 {" group"},
		"%data t long.csv --skip 1 --log gdp,G":   {" gdp,Größe"},
		"%impute filled f example:wine --log alc": {" alcohol", " alcalinity_of_ash"},
		"%data t t.csv --by gro":                  {" group"},
		"%data t wide.csv --transpose --log al":   {" alpha"},
		"%data t absent.csv --log ":               nil,
		"%fit t --log ":                           nil,
	})
	for _, cell := range u.offers("%data t2 t --columns ") {
		u.cell(cell)
	}
}

func TestModelsAreCompleted(t *testing.T) {
	const start = "%%hnfa m\n"
	const layers = start + "layers:\n  - name: features # name: no\n    units: 3\n  - name: top\n"
	u := newUser(t)
	u.wantOffers(map[string][]string{
		start + "inputs:\n  me":                     {" mean:"},
		start + "l":                                 {"\nlayers:"},
		start + "layers:\n- uni":                    {"- units:"},
		start + "layers:\n- units: 3\n  act":        {" activation:"},
		start + "layers: [{units: 3, activation: l": {" linear"},
		start + "layers: [{mean: [data], u":         {" units:"},
		start + "layers: []\ndata:\n  s":            {" scale:"},
		layers + "    activation: ":                 {" gauss", " linear"},
		layers + "    prune: f":                     {" false"},
		layers + "    units: ":                      nil,
		layers + "    mean: ":                       {" data", " features"},
		layers + "    variance: [data, f":           {" features"},
		layers + "    mean:\n    - d":               {"- data"},
		layers + "    mean:\n      - data\n    n":   {" name:", " noise:"},
		layers + "    priors:\n      n":             {" noise:"},
		layers + "    A: 0.1::0.5\np":               {"\npriors:", "\nprune:"},
		layers + "    # act":                        nil,
	})
}
