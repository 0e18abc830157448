// Package gpu holds the kernels that CUDA and HIP share: their C++ source, which HIP compiles for the device that is
// there, and the PTX made of it, which NVIDIA's driver compiles.
//
// # Writing a kernel
//
// Read kernels/prelude.cuh, and write kernels/NAME.cu with the parameters, buffers and records of its twin in WGSL:
//
//	#include "prelude.cuh"
//
//	struct Params {
//	  Window window;
//	};
//
//	// Each group adds up a row.
//	template <Type A> DEVICE void add_row(Params p, const Load* block, float* sums) {
//	  float sum = 0;
//	  for (u32 col = thread_index(); col < p.window.cols; col += THREADS) {
//	    sum += value_at<A>(block, p.window, group_index(), col);
//	  }
//	  sum = reduce_group(sum, Sum{});
//	  if (thread_index() == 0) sums[group_index()] = sum;
//	}
//
//	KERNEL_OF_TYPE(NAME, add_row)
//
// Kernels may share code in other .cuh files of that folder. After every change, and before the tests,
//
//	go run ./scripts/kernels NAME
//
// writes kernels/ptx/NAME.ptx, which is committed. With -check it writes nothing, and compiles for real devices.
// Tests run the source on the CPU, through package shimtest.
package gpu

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"tensormorph/internal/tensor"
)

//go:embed kernels
var embedded embed.FS

// Kernels is a folder of NAME.cu, the headers that they include, and ptx/NAME.ptx.
type Kernels struct{ fs.FS }

// Embedded returns the program's own kernels.
func Embedded() Kernels {
	folder, _ := fs.Sub(embedded, "kernels") // It fails only for a malformed name.
	return Kernels{folder}
}

// Flags are given to every compiler. Without contraction a product is rounded before it is added, as on the CPU.
var Flags = []string{"-std=c++17", "-ffp-contract=off", "-fno-strict-aliasing"}

// Names lists the kernels.
func (k Kernels) Names() []string {
	names, _ := fs.Glob(k, "*.cu") // It fails only for a malformed pattern.
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".cu")
	}
	return names
}

// Source returns a kernel with its headers in place. The namespace keeps its names apart from those that hiprtc declares.
func (k Kernels) Source(name string) (string, error) {
	var source strings.Builder
	source.WriteString("namespace kernels {\n")
	err := k.expand(&source, name+".cu", map[string]bool{})
	source.WriteString("\n}\n")
	return source.String(), err
}

// expand writes a file, unless it has been written before.
func (k Kernels) expand(source *strings.Builder, file string, written map[string]bool) error {
	if written[file] {
		return nil
	}
	written[file] = true
	content, err := fs.ReadFile(k, file)
	if err != nil {
		return err
	}
	include := regexp.MustCompile(`^#include "(.+)"`)
	fmt.Fprintf(source, "#line 1 %q\n", file)
	for i, line := range strings.Split(strings.ReplaceAll(string(content), "\r\n", "\n"), "\n") {
		header := include.FindStringSubmatch(line)
		if header == nil {
			source.WriteString(line + "\n")
			continue
		}
		if err := k.expand(source, header[1], written); err != nil {
			return err
		}
		fmt.Fprintf(source, "#line %d %q\n", i+2, file)
	}
	return nil
}

// PTX returns a kernel as compiled for NVIDIA's devices from sm_70 on.
func (k Kernels) PTX(name string) ([]byte, error) { return fs.ReadFile(k, PTXPath(name)) }

// PTXPath is where a kernel's PTX lies among the Kernels.
func PTXPath(name string) string { return "ptx/" + name + ".ptx" }

// Digest identifies a Source. The first line of its PTX ends with it.
func Digest(source string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(source))) }

// Entry names a kernel's function for some types.
func Entry(kernel string, types []tensor.DType) string {
	for _, dtype := range types {
		kernel += "_" + strings.ToLower(string(dtype))
	}
	return kernel
}
