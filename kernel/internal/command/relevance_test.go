package command

import (
	"strings"
	"testing"
)

func TestInputsInTheShellAndTheNotebook(t *testing.T) {
	u := newUser(t)
	u.shell("fit example:penguins --columns body_mass_g,flipper_length_mm --inputs species,sex --model ifa -o f.hnfa")
	written := u.shell("relevance f.hnfa")
	if !strings.HasPrefix(written, "input,target,of,share,sigma\nspecies,flipper_length_mm,mean,0.") || len(u.records(written)) != 1+2*2*2 {
		t.Errorf("the relevance is\n%s", written)
	}
	u.cell("%data birds example:penguins --columns body_mass_g,flipper_length_mm")
	u.contains(u.cell("%fit f birds --inputs species,sex --model ifa").text(), "2 columns and 2 inputs", "body_mass_g species", "Inputs with gaps")
	u.contains(u.cell("%relevance table f -o r.csv\n%summary f").text(), "Relevance of the inputs", "A from layer 3 to 1 species")
	if u.read("r.csv") != written {
		t.Error("the magic and the shell differ")
	}
	u.write("new.csv", "sex,species\nmale,Gentoo\n")
	u.contains(u.shell("predict f.hnfa new.csv"), "1,body_mass_g,5")
	u.write("odd.csv", "sex,species\nmale,Emperor\n")
	u.shellFails("predict f.hnfa odd.csv", exitFailure, `the level "Emperor" of the input "species"`)
	u.contains(u.shell("plot response f.hnfa --inputs species --values -"), "body_mass_g against species,mean,Gentoo,")
	u.shell("fit example:wine --model fa --sweeps 5 -o plain.hnfa")
	u.shellFails("relevance plain.hnfa", exitFailure, "--inputs")
}
