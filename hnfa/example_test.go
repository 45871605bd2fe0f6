package hnfa_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

func ExampleAutoFit() {
	table, err := dataset.Example("macro")
	if err != nil {
		log.Fatal(err)
	}
	fit, err := hnfa.AutoFit(context.Background(), table, hnfa.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("converged:", fit.Summary().Converged)
	fmt.Println("variance neurons:", fit.Structure().Layers[0].VarianceNeurons)
	// Output:
	// converged: true
	// variance neurons: true
}

func ExampleFit_Impute() {
	// The second column is about twice the first, and has a gap where the first is 5.
	table := mat.NewDense(40, 2, nil)
	for i := range 40 {
		x := float64(i) / 4
		table.SetRow(i, []float64{x, 2*x + 0.05*math.Sin(7*x)})
	}
	table.Set(20, 1, math.NaN())

	model := &hnfa.Model{Layers: []hnfa.Layer{{Units: 1, Activation: hnfa.Linear, Variance: []string{}}}}
	fit, err := model.Fit(context.Background(), table, hnfa.Options{})
	if err != nil {
		log.Fatal(err)
	}
	filled, err := fit.Impute(context.Background(), table, nil, hnfa.UseOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", filled.Cells[0].Mean)
	// Output: 10
}
