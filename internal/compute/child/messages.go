package child

import (
	"errors"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// The calls are named after the methods of accelerator.Backend. Hello comes first.
const (
	callHello       = "hello"
	callUpload      = "upload"
	callFree        = "free"
	callCopy        = "copy"
	callSummarise   = "summarize"
	callCompare     = "compare"
	callCoarsen     = "coarsen"
	callRound       = "round"
	callMultiplyAdd = "multiply_add"
	callClose       = "close"
)

// request is the head of a call. A number that is left out is 0.
type request struct {
	Call string `json:"call"`
	// Results are the sizes in bytes of the arrays that make up the reply's body. One of 0 bytes is not wanted.
	Results []int `json:"results,omitempty"`

	Version     int `json:"version,omitempty"`
	SharedBytes int `json:"shared_bytes,omitempty"`

	// The body of an upload, and the sum of a product, are matrices with no gaps between their rows.
	DType tensor.DType `json:"dtype,omitempty"`
	Rows  int          `json:"rows,omitempty"`
	Cols  int          `json:"cols,omitempty"`

	Blocks []accelerator.Handle `json:"blocks,omitempty"`
	Views  []view               `json:"views,omitempty"`
	Levels []int                `json:"levels,omitempty"`
}

type view struct {
	Block      accelerator.Handle `json:"block"`
	Row        int                `json:"row"`
	Col        int                `json:"col"`
	Rows       int                `json:"rows"`
	Cols       int                `json:"cols"`
	Transposed bool               `json:"transposed,omitempty"`
}

func viewOf(v accelerator.View, transposed bool) view {
	return view{v.Block, v.Row, v.Col, v.Rows, v.Cols, transposed}
}

func (v view) plain() accelerator.View {
	return accelerator.View{Block: v.Block, Row: v.Row, Col: v.Col, Rows: v.Rows, Cols: v.Cols}
}

func (v view) operand() accelerator.Operand {
	return accelerator.Operand{View: v.plain(), Transposed: v.Transposed}
}

// rounding is the body of a call to round. It is no part of the head, since JSON has no infinities.
type rounding struct {
	Group uint32
	Down  uint32 // 1 or 0
	Code  quantise.Code
	Grid  quantise.Grid
}

// reply is the head of an answer. One with an error has no body.
type reply struct {
	Error *failure `json:"error,omitempty"`

	Version int `json:"version,omitempty"`
	// Shares says that the child has mapped the shared memory.
	Shares      bool         `json:"shares,omitempty"`
	Description *description `json:"description,omitempty"`

	Block accelerator.Handle `json:"block,omitempty"`
}

// description has no costs, since they are measured from the caller's side.
type description struct {
	Name         string                                   `json:"name"`
	Device       string                                   `json:"device"`
	Driver       string                                   `json:"driver"`
	Software     bool                                     `json:"software"`
	Memory       int64                                    `json:"memory"`
	LargestBlock int64                                    `json:"largest_block"`
	Kernels      map[accelerator.Operation][]tensor.DType `json:"kernels"`
}

func descriptionOf(d accelerator.Description) *description {
	return &description{d.Name, d.Device, d.Driver, d.Software, d.Memory, d.LargestBlock, d.Kernels}
}

func (d *description) plain() accelerator.Description {
	return accelerator.Description{
		Name: d.Name, Device: d.Device, Driver: d.Driver, Software: d.Software,
		Memory: d.Memory, LargestBlock: d.LargestBlock, Kernels: d.Kernels,
	}
}

// failure is an error as it crosses.
type failure struct {
	Kind  string `json:"kind,omitempty"`
	Cause string `json:"cause"`
	Cure  string `json:"cure,omitempty"`
}

// kinds are the errors after which a backend stays usable.
var kinds = map[string]error{"full": accelerator.ErrFull, "no_kernel": accelerator.ErrNoKernel}

func failureOf(err error) *failure {
	crossing := &failure{Cause: err.Error()}
	if known := fault.From(err); known.Cure != "" {
		crossing.Cause, crossing.Cure = known.Cause, known.Cure
	}
	for kind, sentinel := range kinds {
		if errors.Is(err, sentinel) {
			crossing.Kind = kind
		}
	}
	return crossing
}

func (f *failure) plain() error {
	return &fault.Error{Cause: text.Printable(f.Cause), Cure: text.Printable(f.Cure), Err: kinds[f.Kind]}
}
