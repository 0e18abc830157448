//go:build unix

// Package harness writes models for benchmarks, and times commands.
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

// Cost is that of a whole process, from its start to its exit.
type Cost struct {
	Seconds, CPUSeconds, PeakBytes float64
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

// Median is the upper one of an even number of values.
func Median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// Spread gives the median, the lowest and the highest of some values.
func Spread(values []float64) string {
	return fmt.Sprintf("%6.2f (%.2f to %.2f)", Median(values), slices.Min(values), slices.Max(values))
}
