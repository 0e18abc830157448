//go:build unix

// Package harness writes models for benchmarks, and times commands, such as tmorph against a bare scan of the same
// warm files.
package harness

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const mebibyte = 1 << 20

// Time builds tmorph and the scan into folder, runs `tmorph COMMAND FILES…` with an empty cache after each scan, and
// prints how they compare.
func Time(folder string, runs int, command string, files ...string) error {
	if _, err := Measure(exec.Command("go", "build", "-o", folder, "tensormorph/cmd/tmorph", "tensormorph/bench/scan")); err != nil {
		return err
	}
	var pairs []pair
	for range max(runs, 1) + 1 {
		measured, err := measurePair(folder, command, files)
		if err != nil {
			return err
		}
		pairs = append(pairs, measured)
	}
	var fileBytes float64
	for _, file := range files {
		fileBytes += SizeOf(file)
	}
	// The first pair warms the page cache.
	report(command, pairs[1:], fileBytes, SizeOf(filepath.Join(folder, "cache")))
	return nil
}

// Cost is that of a whole process, from its start to its exit.
type Cost struct {
	Seconds, CPUSeconds, PeakBytes float64
}

type pair struct{ scan, work Cost }

func measurePair(folder, command string, files []string) (measured pair, err error) {
	cache := filepath.Join(folder, "cache")
	if err := os.RemoveAll(cache); err != nil {
		return measured, err
	}
	if measured.scan, err = Measure(exec.Command(filepath.Join(folder, "scan"), files...)); err != nil {
		return measured, err
	}
	work := exec.Command(filepath.Join(folder, "tmorph"), append([]string{command}, files...)...)
	work.Env = append(os.Environ(), "TMORPH_CACHE="+cache)
	measured.work, err = Measure(work)
	return measured, err
}

// Measure runs a command. It keeps the output for an error, unless the command has a place for it.
func Measure(command *exec.Cmd) (Cost, error) {
	var output bytes.Buffer
	command.Stderr = &output
	if command.Stdout == nil {
		command.Stdout = &output
	}
	start := time.Now()
	if err := command.Run(); err != nil {
		return Cost{}, fmt.Errorf("%s: %w: %s", command, err, &output)
	}
	measured := Cost{Seconds: time.Since(start).Seconds()}
	measured.CPUSeconds = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	measured.PeakBytes = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		measured.PeakBytes *= 1024
	}
	return measured, nil
}

// SizeOf is the size of a file, or of all in a folder.
func SizeOf(root string) (size float64) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			size += float64(info.Size())
		}
		return nil
	})
	return size
}

func report(command string, pairs []pair, fileBytes, cacheBytes float64) {
	fmt.Printf("%.0f MiB, %d threads, %d pairs of runs: median (lowest to highest)\n",
		fileBytes/mebibyte, runtime.GOMAXPROCS(0), len(pairs))
	line := func(label string, figure func(pair) float64) {
		values := make([]float64, len(pairs))
		for i, measured := range pairs {
			values[i] = figure(measured)
		}
		fmt.Printf("%-26s %s\n", label, Spread(values))
	}
	line("scan, GiB/s", func(p pair) float64 { return fileBytes / (1 << 30) / p.scan.Seconds })
	line(command+", GiB/s", func(p pair) float64 { return fileBytes / (1 << 30) / p.work.Seconds })
	line(command+" time ÷ scan time", func(p pair) float64 { return p.work.Seconds / p.scan.Seconds })
	line("the same in CPU time", func(p pair) float64 { return p.work.CPUSeconds / p.scan.CPUSeconds })
	line(command+" peak memory, MiB", func(p pair) float64 { return p.work.PeakBytes / mebibyte })
	fmt.Printf("%-26s %6.2f\n", "cache size, % of the files", 100*cacheBytes/fileBytes)
}

// Median is the upper one of an even number of values.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Spread gives the median, the lowest and the highest of some values.
func Spread(values []float64) string {
	return fmt.Sprintf("%6.2f (%.2f to %.2f)", Median(values), slices.Min(values), slices.Max(values))
}
