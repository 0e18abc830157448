//go:build unix

// Index times `tmorph index` against a bare scan of the same warm file, and reports its peak memory.
//
//	go run ./bench/index [-runs 9] [FILE]
//
// Without a FILE it writes a BF16 checkpoint of 2 GiB into a temporary folder.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"tensormorph/bench/internal/harness"
)

func main() {
	runs := flag.Int("runs", 9, "pairs of runs")
	flag.Parse()
	if err := run(flag.Arg(0), *runs); err != nil {
		fmt.Fprintln(os.Stderr, "index:", err)
		os.Exit(2)
	}
}

func run(file string, runs int) error {
	folder, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if file == "" {
		file = filepath.Join(folder, "model.safetensors")
		if err := harness.WriteCheckpoint(file, 0); err != nil {
			return err
		}
	}
	return harness.Time(folder, runs, "index", file)
}
