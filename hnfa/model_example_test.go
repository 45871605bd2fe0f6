package hnfa_test

import (
	"fmt"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/prior"
)

func ExampleModel() {
	model := &hnfa.Model{
		Layers: []hnfa.Layer{{Units: 30}, {Units: 5}},
		Priors: hnfa.Priors{A: prior.MustParse("x0.5::0.5")},
	}
	fmt.Print(model)
	// Output:
	// layers:
	//   - units: 30
	//   - units: 5
	// priors:
	//   A: "x0.5::0.5"
}

func ExampleParseModel() {
	_, err := hnfa.ParseModel([]byte(`layers:
  - units: 10
    activation: linear
    bias: 5
`))
	fmt.Println(err)
	// Output:
	// model, line 4, layer 2, bias: this has no effect: a linear layer has no biases, unless it walks; remove it
}
