//go:build unix

// Targets measures Tensormorph against each of its targets for speed and memory.
//
//	go run ./bench/targets [-runs 9] [-python PATH] [-model A [-other B]] [ROW…]
//
// Without a ROW it runs them all, which needs 25 GiB of room in the temporary folder. The Python has torch and
// safetensors.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tensormorph/bench/internal/harness"
)

const mebibyte, gibibyte = 1 << 20, 1 << 30

// row is one line of the table of targets.
type row struct {
	place int
	name  string
	about string
	run   func(*bench) error
}

var rows []row

func register(r row) { rows = append(rows, r) }

// bench is what the rows share.
type bench struct {
	runs         int
	python       string
	model, other string // the user's files, in place of written ones
	tmorph, scan string // the built programs
	folder       string // empty when a row begins
}

func main() {
	var b bench
	flag.IntVar(&b.runs, "runs", 9, "pairs of runs")
	flag.StringVar(&b.python, "python", "python3", "a Python with torch and safetensors")
	flag.StringVar(&b.model, "model", "", "a file for the rows index, torch and diff, in place of a written one")
	flag.StringVar(&b.other, "other", "", "the file that the row diff compares it with")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err == nil {
		err = b.runAll(chosen)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "targets:", err)
		os.Exit(2)
	}
}

func choose(names []string) ([]row, error) {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.place, b.place) })
	if len(names) == 0 {
		return rows, nil
	}
	var known []string
	for _, r := range rows {
		known = append(known, r.name)
	}
	var chosen []row
	for _, name := range names {
		place := slices.Index(known, name)
		if place < 0 {
			return nil, fmt.Errorf("no row is called %s; choose among %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, rows[place])
	}
	return chosen, nil
}

func (b *bench) runAll(chosen []row) error {
	root, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	b.tmorph, b.scan = filepath.Join(root, "tmorph"), filepath.Join(root, "scan")
	build := exec.Command("go", "build", "-o", root, "tensormorph/cmd/tmorph", "tensormorph/bench/scan")
	if _, err := harness.Measure(build); err != nil {
		return err
	}
	b.folder = filepath.Join(root, "row")
	fmt.Printf("%d threads, %s, %d pairs of runs: median (lowest to highest)\n", runtime.GOMAXPROCS(0), kernels(), b.runs)
	for _, r := range chosen {
		fmt.Printf("\n%s: %s\n", r.name, r.about)
		if err := os.Mkdir(b.folder, 0o755); err != nil {
			return err
		}
		if err := r.run(b); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		if err := os.RemoveAll(b.folder); err != nil {
			return err
		}
	}
	return nil
}
