//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"tensormorph/bench/internal/harness"
	"tensormorph/internal/compute/cpu"
)

func kernels() string { return cpu.New().Name() }

// cache is the TMORPH_CACHE of every command.
func (b *bench) cache() string { return filepath.Join(b.folder, "cache") }

// command is tmorph with a cache and settings of the row's own.
func (b *bench) command(arguments ...string) *exec.Cmd {
	command := exec.Command(b.tmorph, arguments...)
	command.Env = append(os.Environ(), "TMORPH_CACHE="+b.cache(), "TMORPH_CONFIG="+filepath.Join(b.folder, "config"))
	return command
}

// afresh runs tmorph with an empty cache.
func (b *bench) afresh(arguments ...string) (harness.Cost, error) {
	if err := os.RemoveAll(b.cache()); err != nil {
		return harness.Cost{}, err
	}
	return harness.Measure(b.command(arguments...))
}

// scriptCommand runs a Python file of this folder.
func (b *bench) scriptCommand(name string, arguments ...string) *exec.Cmd {
	return exec.Command(b.python, append([]string{filepath.Join("bench", "targets", name)}, arguments...)...)
}

// script runs a Python file that prints the seconds that its work took once its imports were done.
func (b *bench) script(name string, arguments ...string) (harness.Cost, error) {
	var output bytes.Buffer
	command := b.scriptCommand(name, arguments...)
	command.Stdout = &output
	cost, err := harness.Measure(command)
	if err == nil {
		cost.Seconds, err = strconv.ParseFloat(strings.TrimSpace(output.String()), 64)
	}
	return cost, err
}

// pair is two runs, one straight after the other.
type pair struct{ baseline, work harness.Cost }

type pairs []pair

// inTurn runs the baseline and the work in turn. A first pair warms the page cache, and is not counted.
func inTurn(count int, baseline, work func() (harness.Cost, error)) (pairs, error) {
	all := make(pairs, max(count, 1)+1)
	for i := range all {
		var err error
		if all[i].baseline, err = baseline(); err != nil {
			return nil, err
		}
		if all[i].work, err = work(); err != nil {
			return nil, err
		}
	}
	return all[1:], nil
}

func (all pairs) each(figure func(pair) float64) []float64 {
	values := make([]float64, len(all))
	for i, measured := range all {
		values[i] = figure(measured)
	}
	return values
}

func (p pair) ratio() float64 { return p.work.Seconds / p.baseline.Seconds }

func (p pair) speedUp() float64 { return p.baseline.Seconds / p.work.Seconds }

func (p pair) peakMebibytes() float64 { return p.work.PeakBytes / mebibyte }

// show prints a figure that has no target.
func show(label string, values ...float64) { printFigure(label, values, "") }

// atMost prints a figure, and whether its median keeps to the limit.
func atMost(limit float64, label string, values ...float64) {
	printFigure(label, values, verdict("at most", limit, harness.Median(values) <= limit))
}

// atLeast prints a figure, and whether its median reaches the limit.
func atLeast(limit float64, label string, values ...float64) {
	printFigure(label, values, verdict("at least", limit, harness.Median(values) >= limit))
}

func verdict(bound string, limit float64, met bool) string {
	if met {
		return fmt.Sprintf("%s %.3g: met", bound, limit)
	}
	return fmt.Sprintf("%s %.3g: MISSED", bound, limit)
}

func printFigure(label string, values []float64, verdict string) {
	figure := fmt.Sprintf("%6.2f", values[0])
	if len(values) > 1 {
		figure = harness.Spread(values)
	}
	fmt.Println(strings.TrimRight(fmt.Sprintf("  %-52s %-28s %s", label, figure, verdict), " "))
}
