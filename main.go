// Command hnfalab fits hierarchical nonlinear factor models with variance
// modelling to tables, from a shell or as a Jupyter kernel.
package main

import (
	"embed"
	"os"

	"github.com/hnfalab/hnfalab/kernel"
)

// Go cells compile against these, so an installed kernel needs no checkout.
//
//go:embed go.mod go.sum LICENSE prior hnfa plotting kernel/nb
//go:embed kernel/internal/magic kernel/internal/preload kernel/internal/report kernel/internal/workspace
var sources embed.FS

//go:embed notebooks/*.ipynb
var tutorials embed.FS

func main() {
	os.Exit(kernel.Main(os.Args[1:], sources, tutorials))
}
