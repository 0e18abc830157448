package accelerator

import (
	"slices"

	"tensormorph/internal/tensor"
)

// Operation is a kind of work, by the name that users see.
type Operation string

// Statistics includes histograms and norms, and Pyramid is Summarise above level 0.
const (
	Statistics        Operation = "statistics"
	Pyramid           Operation = "pyramid"
	Diff              Operation = "diff"
	Levels            Operation = "levels"
	QuantisationError Operation = "quantization_error"
	Product           Operation = "product"
)

// Operations lists them all.
var Operations = []Operation{Statistics, Pyramid, Diff, Levels, QuantisationError, Product}

// Description is what a backend declares.
type Description struct {
	Name   string // as --backend takes it: "wgpu", "cuda", "rocm"
	Device string // such as "Apple M3"
	Driver string // the API and its version, such as "Metal, wgpu-native 27.0.4"
	// Software says that the device is emulated on the CPU. It gets work only when it is asked for by name.
	Software bool
	// Memory is what the device has free, and LargestBlock the most that one Upload takes. Both are in bytes.
	Memory, LargestBlock int64
	Kernels              map[Operation][]tensor.DType
	// Costs is the zero value until they have been measured.
	Costs Costs
}

// Has reports whether there is a kernel for an operation on all of the types.
func (d Description) Has(operation Operation, types ...tensor.DType) bool {
	return !slices.ContainsFunc(types, func(t tensor.DType) bool { return !slices.Contains(d.Kernels[operation], t) })
}

// Costs are measured on this machine, from the caller's side, so they include fetching the results.
type Costs struct {
	// Upload is by the byte. Operations are by the value, and a Product by the multiply-add.
	Upload     Cost
	Operations map[Operation]Cost
}

// Cost is in seconds.
type Cost struct{ PerCall, PerUnit float64 }

// Of is the time of one call.
func (c Cost) Of(units int64) float64 { return c.PerCall + c.PerUnit*float64(units) }
