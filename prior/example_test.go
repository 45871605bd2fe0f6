package prior_test

import (
	"fmt"
	"log"

	"github.com/hnfalab/hnfalab/prior"
)

func Example() {
	spec := prior.MustParse("x0.05:0.5::4")
	h, err := spec.For(prior.Weights, 10)
	if err != nil {
		log.Fatal(err)
	}
	marginals := h.Marginals()
	for _, level := range h.Levels() {
		fmt.Printf("median %v sigma: %.3g\n", level, marginals.Sigma(level).Quantile(0.5))
	}
	fmt.Println(h.Explain(prior.Parameter))
	// Output:
	// median group sigma: 0.0267
	// median sub-group sigma: 0.0267
	// median parameter sigma: 0.0315
	// Each weight has a sigma of its own, which makes it Student-t with 4 degrees of freedom. With alpha 4, that sigma is 90% likely to be between 0.649 and 2.37 times the group's.
}

func ExampleParse_error() {
	_, err := prior.Parse("0.05:1,5")
	fmt.Println(err)
	// Output: prior "0.05:1,5", at character 7: unexpected ",5" after Alpha-group (decimals take a point, and fields are separated by colons)
}

func ExampleBetween() {
	fmt.Println(prior.Between(0.1, 2, 0.9))
	// Output: 0.19002:1.1886 <nil>
}
