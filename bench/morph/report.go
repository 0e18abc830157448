//go:build unix

package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"tensormorph/bench/internal/harness"
)

const mebibyte = 1 << 20

// reportFixedCosts times what is kept apart from the merges: hashing, which is done once in a file's life, and the
// start of mergekit.
func (b *bench) reportFixedCosts() error {
	fmt.Printf("Models of %.0f MiB, %d threads. Median (lowest to highest).\n",
		harness.SizeOf(b.weights("a"))/mebibyte, runtime.GOMAXPROCS(0))
	// TIES takes all three models, and saving its recipe pins them.
	if err := b.settle("ties"); err != nil {
		return err
	}
	cost, hashed, err := b.tmorph("ties", filepath.Join(b.scratch, "pinned.json"))
	if err != nil {
		return err
	}
	fmt.Printf("First-time hashing of %.0f MiB: %.2f s, in %.0f MiB\n", hashed.Bytes/mebibyte, hashed.Seconds, cost.PeakBytes/mebibyte)
	if b.mergekit == "" {
		return nil
	}
	// This run compiles mergekit's modules, and is not counted.
	if _, err := b.runMergekit("linear", ""); err != nil {
		return err
	}
	var seconds []float64
	for range 3 {
		if cost, err = b.mergekitYAML("--help"); err != nil {
			return err
		}
		seconds = append(seconds, cost.Seconds)
	}
	b.startUp = harness.Median(seconds)
	fmt.Printf("Start of mergekit, s: %s\nIts options: %s\n", harness.Spread(seconds), *tuning)
	return nil
}

// compare runs the programs in turn, so that a slow spell of the machine hits them alike.
func (b *bench) compare(method string) error {
	var copies, ours, plain, tuned series
	for round := range max(*runs, *mergekitRuns) {
		if round < *runs {
			if err := copies.add(b.runCopy(method)); err != nil {
				return err
			}
			if err := ours.add(b.runTmorph(method)); err != nil {
				return err
			}
		}
		if round < *mergekitRuns && b.mergekit != "" {
			if err := plain.add(b.runMergekit(method, "")); err != nil {
				return err
			}
			if err := tuned.add(b.runMergekit(method, *tuning)); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\n%s\n", method)
	line("copy with fsync, s", harness.Spread(copies.seconds))
	ours.print("tmorph")
	ratios := make([]float64, len(ours.seconds))
	for i := range ratios {
		ratios[i] = ours.seconds[i] / copies.seconds[i]
	}
	line("tmorph time ÷ copy time", harness.Spread(ratios))
	if b.mergekit != "" {
		b.printAgainst(ours, plain, "mergekit")
		b.printAgainst(ours, tuned, "mergekit with options")
	}
	return nil
}

func (b *bench) printAgainst(ours, theirs series, label string) {
	theirs.print(label)
	our, their := harness.Median(ours.seconds), harness.Median(theirs.seconds)
	line("its time ÷ tmorph time", fmt.Sprintf("%6.2f, or %.2f without its start", their/our, (their-b.startUp)/our))
}

// series is the runs of one program.
type series struct{ seconds, cpuSeconds, peakBytes []float64 }

func (s *series) add(cost harness.Cost, err error) error {
	s.seconds, s.cpuSeconds = append(s.seconds, cost.Seconds), append(s.cpuSeconds, cost.CPUSeconds)
	s.peakBytes = append(s.peakBytes, cost.PeakBytes)
	return err
}

func (s series) print(label string) {
	line(label+", s", fmt.Sprintf("%s, %.2f of CPU, at most %.0f MiB",
		harness.Spread(s.seconds), harness.Median(s.cpuSeconds), slices.Max(s.peakBytes)/mebibyte))
}

func line(label, figures string) { fmt.Printf("  %-26s %s\n", label, figures) }
