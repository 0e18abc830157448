// Package device makes an accelerator.Backend of any GPU driver. It lays out each operation's launches and reads their
// results, once, for the twin kernels in WGSL and in CUDA C++.
package device

import "tensormorph/internal/tensor"

// Every kernel runs in groups of Threads threads, takes ParamWords words of parameters and at most MostBuffers buffers,
// and uses at most 16 KiB of its group's memory, which does not start as zeros.
const (
	Threads     = 256
	ParamWords  = 32
	MostBuffers = 6
)

// Buffer names memory on a device.
type Buffer uint64

// Info describes a device. Its fields mean what those of accelerator.Description do.
type Info struct {
	Name, Device, Driver  string
	Software              bool
	Memory, LargestBuffer int64
}

// Launch is one run of a kernel.
type Launch struct {
	// Kernel is the name of a file in wgpu/kernels and in gpu/kernels.
	Kernel string
	// Types are those of the blocks that it reads, at most two. Each choice is compiled apart.
	Types  []tensor.DType
	Groups int
	Params [ParamWords]uint32
	// Inputs are only read, and may repeat. The kernel sees them first, and then the outputs.
	Inputs, Outputs []Buffer
}

// Driver is the least that a GPU's API must offer. Work is done in the order of the calls, from one goroutine at a time.
// Sizes and offsets are multiples of 4 bytes.
type Driver interface {
	Info() Info
	// Alloc returns memory that may hold anything. Its error wraps accelerator.ErrFull if there is no room.
	Alloc(bytes int64) (Buffer, error)
	Free(buffer Buffer) error
	// Write is done with data when it returns.
	Write(buffer Buffer, offset int64, data []byte) error
	Copy(to, from Buffer, bytes int64) error
	// Launch may return before the kernel has run, and leave its failure to Read.
	Launch(launch Launch) error
	// Read waits for all earlier work.
	Read(buffer Buffer, offset int64, into []byte) error
	Close() error
}
