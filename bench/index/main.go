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

func main() {
	runs := flag.Int("runs", 9, "pairs of runs")
	flag.Parse()
	if err := run(flag.Arg(0), max(*runs, 1)); err != nil {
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
	if _, err := measure(exec.Command("go", "build", "-o", folder, "tensormorph/cmd/tmorph", "tensormorph/bench/scan")); err != nil {
		return err
	}
	if file == "" {
		file = filepath.Join(folder, "model.safetensors")
		if err := writeCheckpoint(file); err != nil {
			return err
		}
	}
	var pairs []pair
	for range runs + 1 {
		measured, err := measurePair(folder, file)
		if err != nil {
			return err
		}
		pairs = append(pairs, measured)
	}
	// The first pair warms the page cache.
	report(pairs[1:], sizeOf(file), sizeOf(filepath.Join(folder, "cache")))
	return nil
}

// cost is that of a whole process, from its start to its exit.
type cost struct {
	seconds, peakBytes float64
}

type pair struct{ scan, index cost }

func measurePair(folder, file string) (measured pair, err error) {
	cache := filepath.Join(folder, "cache")
	if err := os.RemoveAll(cache); err != nil {
		return measured, err
	}
	if measured.scan, err = measure(exec.Command(filepath.Join(folder, "scan"), file)); err != nil {
		return measured, err
	}
	index := exec.Command(filepath.Join(folder, "tmorph"), "index", file)
	index.Env = append(os.Environ(), "TMORPH_CACHE="+cache)
	measured.index, err = measure(index)
	return measured, err
}

func measure(command *exec.Cmd) (cost, error) {
	start := time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", command, err, output)
	}
	measured := cost{seconds: time.Since(start).Seconds()}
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

func report(pairs []pair, fileBytes, indexBytes float64) {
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
	line("index, GiB/s", func(p pair) float64 { return fileBytes / (1 << 30) / p.index.seconds })
	line("index time ÷ scan time", func(p pair) float64 { return p.index.seconds / p.scan.seconds })
	line("index peak memory, MiB", func(p pair) float64 { return p.index.peakBytes / mebibyte })
	fmt.Printf("%-26s %6.2f\n", "index size, % of the file", 100*indexBytes/fileBytes)
}
