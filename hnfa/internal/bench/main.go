// Bench measures hnfalab against planted truth and on real tables. docs/benchmarks.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// A benchmark declares its flags, and returns what runs it.
type benchmark func(*flag.FlagSet) func(context.Context) error

var benchmarks = map[string]benchmark{
	"bars":       bars,
	"choice":     choice,
	"images":     images,
	"kernels":    kernels,
	"latency":    latency,
	"million":    million,
	"mixed":      mixed,
	"mixing":     mixing,
	"nuts":       nuts,
	"outliers":   outliers,
	"patterns":   patterns,
	"peers":      peers,
	"pooled":     pooled,
	"regression": regression,
	"scaling":    scaling,
	"simulation": simulation,
	"sweep":      sweep,
	"tables":     tables,
	"time":       inTime,
}

func main() {
	if len(os.Args) < 2 || benchmarks[os.Args[1]] == nil {
		fmt.Fprintf(os.Stderr, "usage: bench %s [flags]\n", strings.Join(slices.Sorted(maps.Keys(benchmarks)), "|"))
		os.Exit(2)
	}
	flags := flag.NewFlagSet(os.Args[1], flag.ExitOnError)
	run := benchmarks[os.Args[1]](flags)
	_ = flags.Parse(os.Args[2:]) // exits on an error
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// row prints one row of a Markdown table.
func row(format string, args ...any) { fmt.Printf("| "+format+" |\n", args...) }

func header(names ...string) {
	row("%s", strings.Join(names, " | "))
	fmt.Println(strings.Repeat("|---", len(names)) + "|")
}
