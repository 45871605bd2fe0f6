package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A python runs the scripts of the directory beside this file. Paths are from the repository's root.
type python struct {
	program string
	imports string // a directory of modules that the scripts need
}

// peersPython declares the flag for the environment that has the peers' packages.
func peersPython(flags *flag.FlagSet) *string {
	return flags.String("python", ".peers/bin/python", "a Python with the packages of peers.yml")
}

// sharedDirectory declares the flag for the benchmark tables and the peers' scripts.
func sharedDirectory(flags *flag.FlagSet) *string {
	return flags.String("shared", "", "a directory that holds data/ and peers/")
}

// withPeers returns a python that can import the peers' scripts.
func withPeers(program, shared string) (python, error) {
	p := python{program, filepath.Join(shared, "peers")}
	if _, err := os.Stat(p.imports); err != nil {
		return p, errors.Join(errors.New("give -shared a directory that holds data/ and peers/"), err)
	}
	return p, nil
}

// run decodes into result the JSON that a script prints.
func (p python) run(ctx context.Context, result any, script string, args ...any) error {
	words := []string{"-B", filepath.Join("hnfa/internal/bench/python", script)} // -B writes nothing beside the imports
	for _, arg := range args {
		words = append(words, fmt.Sprint(arg))
	}
	cmd := exec.CommandContext(ctx, p.program, words...)
	// Forcing OpenBLAS to another processor's kernels would slow the peers.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	cmd.Env = append(cmd.Env, "PYTHONPATH="+p.imports, "PYTHONNOUSERSITE=1", "JUPYTER_PREFER_ENV_PATH=1")
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, result)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", script, err)
	}
	return nil
}
