// Package format holds what the readers of all containers share.
package format

import (
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// Contents is what one file holds, by its header.
type Contents struct {
	Tensors  []Named
	Metadata map[string]string
	Findings []Finding
}

// Named is a tensor under its stored name. A damaged one is a tensor.Unreadable.
type Named struct {
	Name   string
	Tensor tensor.Tensor
}

// Severity says whether a finding is damage.
type Severity string

// The severities.
const (
	Damage  Severity = "error"   // tensors are missing or cannot be trusted
	Warning Severity = "warning" // something is odd, and what is listed is whole
)

// Finding is a fault that leaves the rest of a checkpoint readable.
type Finding struct {
	Severity Severity
	Fault    *fault.Error
	Tensor   string // the stored name of the first tensor concerned, if any is
}
