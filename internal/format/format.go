// Package format holds what the readers of all containers share.
package format

import (
	"context"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// HeadSize is how much of a file's start a Container is recognised by.
const HeadSize = 4 << 10

// Container is a kind of file that holds tensors.
type Container struct {
	Name       string   // as users know it: "GGUF"
	Extensions []string // lower case, with the dot
	// Recognise is given the first HeadSize bytes, or all if there are fewer.
	Recognise func(head []byte) bool
	// Read lists the tensors, and reads as few of their values as the format allows. It fails only if none can be
	// listed: lesser damage goes into the findings. Every error is a fault.Error or the context's.
	Read func(ctx context.Context, source Source) (*Contents, error)
}

// Source is a file to be read, and what its reader may need beside it.
type Source struct {
	storage.File
	// Beside opens a file that this one names by a relative path. It refuses one outside the model's folder.
	Beside func(ctx context.Context, relative string) (storage.File, error)
	// Spool takes bytes that cannot be read in place.
	Spool *storage.Spool
}

// Contents is what one file holds, by its header.
type Contents struct {
	Tensors  []Named // with unique names
	Metadata map[string]string
	Findings []Finding
	// Config is what the file says of its architecture, in the keys and types of a decoded config.json.
	Config map[string]any
	// Operators is the computation that the file describes, if it does.
	Operators *Operators
}

// Named is a tensor under its stored name, with what its file knows of it beyond that.
type Named struct {
	Name   string
	Tensor tensor.Tensor // a tensor.Unreadable if it is damaged

	// ReadAs is its name in the original model, where that is not the stored one. It decides the address.
	ReadAs string
	// Inferred says that ReadAs is a guess, which users are told.
	Inferred bool
	// InOut says that a projection's last two axes are known to be [in, out].
	InOut bool
	// PairedHeads is the size of the heads within which llama.cpp has reordered the rows, or 0: row 2x + p of a head
	// holds the original's row x + p·PairedHeads/2.
	PairedHeads int64
	// PlusOne says that llama.cpp has added 1 to each of a norm's values.
	PlusOne bool
	// Buffer marks what is known not to be a parameter: an optimiser's state, a constant such as a shape.
	Buffer bool
	// SameAs is the name of another tensor with the very same values in the same shape.
	SameAs string
	// Derived marks a tensor that is offered for viewing, and is neither stored nor counted.
	Derived bool
	// Notes are shown with the tensor: its scheme, what it is a view of, that its name was inferred.
	Notes []Note
}

// Note is a labelled remark, for people.
type Note struct {
	Label, Text string
}

// Operators is a graph of operations on named values, in an order in which they can run.
type Operators struct {
	Name            string
	Inputs, Outputs []string
	Steps           []Operator
}

// Operator is one step of a computation. An input that is a tensor of the file has that tensor's stored name.
type Operator struct {
	Name, Type, Domain string
	Inputs, Outputs    []string
	Subgraphs          []*Operators
	// Module is the dotted path of the module that calls it in the original model, where the file tells.
	Module string
}

// Severity says whether a finding is damage.
type Severity string

// The severities.
const (
	Damage  Severity = "error"   // tensors are missing or cannot be trusted
	Warning Severity = "warning" // something is odd, and what is listed is whole
)

// Code names a kind of finding for programs. Once released it keeps its meaning.
type Code string

// The codes of what headers, indexes and configs can reveal.
const (
	FileDamaged      Code = "file-damaged"
	FileIrregular    Code = "file-irregular"
	ShardMissing     Code = "shard-missing"
	ShardAlone       Code = "shard-alone"
	TensorMissing    Code = "tensor-missing"
	IndexMismatch    Code = "index-mismatch"
	ConfigMismatch   Code = "config-mismatch"
	ConfigUnreadable Code = "config-unreadable"
	PackingMismatch  Code = "packing-mismatch"
	AdapterMismatch  Code = "adapter-mismatch"
	PickledCode      Code = "pickled-code"
	HubUnreachable   Code = "hub-unreachable"
	FiguresUnproven  Code = "figures-unproven"
	InputChanged     Code = "input-changed"
	MorphNotice      Code = "morph-notice"
	RunUnfinished    Code = "run-unfinished"
	RunMismatch      Code = "run-mismatch"
)

// Finding is a fault that leaves the rest of a checkpoint readable.
type Finding struct {
	Severity Severity
	Code     Code // may be left empty for FileDamaged and FileIrregular, which the severity tells apart
	Fault    *fault.Error
	Tensor   string // the stored name of the first tensor concerned, if any is
}
