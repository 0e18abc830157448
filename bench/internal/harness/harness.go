//go:build unix

// Package harness times a command of tmorph against a bare scan of the same warm files.
package harness

import (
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
	if _, err := measure(exec.Command("go", "build", "-o", folder, "tensormorph/cmd/tmorph", "tensormorph/bench/scan")); err != nil {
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
		fileBytes += sizeOf(file)
	}
	// The first pair warms the page cache.
	report(command, pairs[1:], fileBytes, sizeOf(filepath.Join(folder, "cache")))
	return nil
}

// cost is that of a whole process, from its start to its exit.
type cost struct {
	seconds, cpuSeconds, peakBytes float64
}

type pair struct{ scan, work cost }

func measurePair(folder, command string, files []string) (measured pair, err error) {
	cache := filepath.Join(folder, "cache")
	if err := os.RemoveAll(cache); err != nil {
		return measured, err
	}
	if measured.scan, err = measure(exec.Command(filepath.Join(folder, "scan"), files...)); err != nil {
		return measured, err
	}
	work := exec.Command(filepath.Join(folder, "tmorph"), append([]string{command}, files...)...)
	work.Env = append(os.Environ(), "TMORPH_CACHE="+cache)
	measured.work, err = measure(work)
	return measured, err
}

func measure(command *exec.Cmd) (cost, error) {
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", command, err, output)
	}
	measured := cost{seconds: time.Since(start).Seconds()}
	measured.cpuSeconds = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	measured.peakBytes = float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" {
		measured.peakBytes *= 1024
	}
	return measured, nil
}

func sizeOf(root string) (bytes float64) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			bytes += float64(info.Size())
		}
		return nil
	})
	return bytes
}

func report(command string, pairs []pair, fileBytes, cacheBytes float64) {
	fmt.Printf("%.0f MiB, %d threads, %d pairs of runs: median (lowest to highest)\n",
		fileBytes/mebibyte, runtime.GOMAXPROCS(0), len(pairs))
	line := func(label string, figure func(pair) float64) {
		values := make([]float64, len(pairs))
		for i, measured := range pairs {
			values[i] = figure(measured)
		}
		slices.Sort(values)
		fmt.Printf("%-26s %6.2f (%.2f to %.2f)\n", label, values[len(values)/2], values[0], values[len(values)-1])
	}
	line("scan, GiB/s", func(p pair) float64 { return fileBytes / (1 << 30) / p.scan.seconds })
	line(command+", GiB/s", func(p pair) float64 { return fileBytes / (1 << 30) / p.work.seconds })
	line(command+" time ÷ scan time", func(p pair) float64 { return p.work.seconds / p.scan.seconds })
	line("the same in CPU time", func(p pair) float64 { return p.work.cpuSeconds / p.scan.cpuSeconds })
	line(command+" peak memory, MiB", func(p pair) float64 { return p.work.peakBytes / mebibyte })
	fmt.Printf("%-26s %6.2f\n", "cache size, % of the files", 100*cacheBytes/fileBytes)
}
