//go:build unix

// Diff times `tmorph diff` against a bare scan of the same two warm files, and reports its peak memory.
//
//	go run ./bench/diff [-runs 9] [-step 2e-4] [A B]
//
// Without files it writes two BF16 checkpoints of 2 GiB into a temporary folder: weights with σ = 0.02, and the same
// with noise of σ = step. GODEBUG=cpu.avx512f=off times the AVX2 kernels on a processor that has both kinds.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"tensormorph/bench/internal/harness"
)

func main() {
	runs := flag.Int("runs", 9, "pairs of runs")
	step := flag.Float64("step", 2e-4, "σ of the change between the files that are written")
	flag.Parse()
	if err := run(flag.Args(), *runs, *step); err != nil {
		fmt.Fprintln(os.Stderr, "diff:", err)
		os.Exit(2)
	}
}

func run(files []string, runs int, step float64) error {
	if len(files) != 0 && len(files) != 2 {
		return errors.New("give two files, or none")
	}
	folder, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if len(files) == 0 {
		files = []string{filepath.Join(folder, "base.safetensors"), filepath.Join(folder, "tuned.safetensors")}
		if err := errors.Join(harness.WriteCheckpoint(files[0], 0), harness.WriteCheckpoint(files[1], step)); err != nil {
			return err
		}
	}
	return harness.Time(folder, runs, "diff", files...)
}
