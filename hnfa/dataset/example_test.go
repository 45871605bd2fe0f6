package dataset_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func ExampleRead() {
	const file = "Station 7\n\nday;ozone;wind\n31.01.2024;41,5;-200\n01.02.2024;36;8,25\n"
	table, err := dataset.Read(strings.NewReader(file), dataset.Options{Missing: []string{"-200"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Columns, table.Column("wind"), table.Labels[0].Values)
	// Output: [ozone wind] [NaN 8.25] [31.01.2024 01.02.2024]
}

func ExampleWriter() {
	w := dataset.NewWriter(os.Stdout, "row", "column", "mean", "sd")
	w.Int(1).Text("=price").Float(0.1, math.Inf(1)).End()
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// row,column,mean,sd
	// 1,'=price,0.1,inf
}
