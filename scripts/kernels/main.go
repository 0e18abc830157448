// Kernels writes the PTX of the CUDA and HIP kernels, or of the named ones: go run ./scripts/kernels [-check] [NAME...]
// With -check it writes nothing, and fails unless the PTX is current and each kernel compiles for real devices.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"

	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/compute/gpu/toolchain"
)

const (
	folder = "internal/compute/gpu/kernels"
	// mostShared is the group's memory that package device allows a kernel.
	mostShared = 16 << 10
)

var kernels = gpu.Kernels{FS: os.DirFS(folder)}

func main() {
	checking := flag.Bool("check", false, "check the kernels instead of writing their PTX")
	flag.Parse()
	if _, err := os.Stat(folder); err != nil {
		fmt.Fprintln(os.Stderr, "kernels: run this from the repository's root")
		os.Exit(2)
	}
	names, do := flag.Args(), write
	if len(names) == 0 {
		names = kernels.Names()
	}
	if *checking {
		do = check
	}
	failures := make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, name := range names {
		group.Go(func() error {
			if err := compile(name, do); err != nil {
				failures[i] = fmt.Errorf("%s: %w", name, err)
			}
			return failures[i]
		})
	}
	if group.Wait() != nil {
		fmt.Fprintln(os.Stderr, errors.Join(failures...))
		os.Exit(1)
	}
}

func compile(name string, then func(name, source string, ptx []byte) error) error {
	source, err := kernels.Source(name)
	if err != nil {
		return err
	}
	ptx, err := toolchain.PTX(source)
	if err != nil {
		return err
	}
	return then(name, source, ptx)
}

func write(name, _ string, ptx []byte) error {
	path := filepath.Join(folder, gpu.PTXPath(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, ptx, 0o644)
}

func check(name, source string, ptx []byte) error {
	if committed, _ := kernels.PTX(name); !bytes.Equal(committed, ptx) {
		return fmt.Errorf("its PTX is stale; run: go run ./scripts/kernels %s", name)
	}
	// The driver has no library to link with, and ptxas alone would let that pass.
	if missing := regexp.MustCompile(`(?m)^\.extern .*`).Find(ptx); missing != nil {
		return fmt.Errorf("its PTX needs %s", missing)
	}
	const row = "%-12s %-8s %3d registers %5d bytes shared %4d bytes on the stack or spilled\n"
	for _, architecture := range []string{"sm_75", "sm_90"} {
		report, err := toolchain.Assemble(ptx, architecture)
		if err != nil {
			return err
		}
		shared := largest(report, `(\d+) bytes smem`)
		fmt.Printf(row, name, architecture, largest(report, `Used (\d+) registers`), shared, largest(report, `(\d+) bytes stack frame`))
		if shared > mostShared {
			return fmt.Errorf("it uses more than %d bytes of the group's memory", mostShared)
		}
	}
	for _, architecture := range []string{"gfx90a", "gfx1100"} {
		assembly, err := toolchain.CompileForAMD(source, architecture)
		if err != nil {
			return err
		}
		fmt.Printf(row, name, architecture, largest(assembly, `\.vgpr_count:\s+(\d+)`),
			largest(assembly, `\.group_segment_fixed_size:\s+(\d+)`), largest(assembly, `\.private_segment_fixed_size:\s+(\d+)`))
	}
	return nil
}

// largest finds the worst figure among a kernel's entries.
func largest(report, pattern string) (worst int) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(report, -1) {
		figure, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		worst = max(worst, figure)
	}
	return worst
}
