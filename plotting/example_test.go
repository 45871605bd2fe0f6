package plotting_test

import (
	"fmt"
	"io"
	"log"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
	"github.com/hnfalab/hnfalab/plotting"
)

// A figure's panels are gonum plots, to go on editing.
func Example() {
	macro, err := dataset.Example("macro")
	if err != nil {
		log.Fatal(err)
	}
	figure, err := plotting.Table(macro, plotting.Options{Columns: []string{"gdp", "prices"}})
	if err != nil {
		log.Fatal(err)
	}
	figure.Panels[0][0].Y.Label.Text = "% a quarter"
	if err := figure.Encode(io.Discard, plotting.SVG); err != nil {
		log.Fatal(err)
	}
	fmt.Println(figure.Alt)
	// Output: A table of 202 rows and 9 columns. One line along the rows for each of gdp, prices.
}
