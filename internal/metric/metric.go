// Package metric is the one table of figures. JSON keys, columns, the Inspector and the reference page come from it.
package metric

import (
	"slices"

	"tensormorph/internal/stats"
)

// Unit says how a figure is written.
type Unit string

// The units.
const (
	Plain Unit = "value" // that of the tensor's own values
	Count Unit = "count"
	Bytes Unit = "bytes"
	Share Unit = "share" // from 0 to 1
	Ratio Unit = "ratio"
	Bits  Unit = "bits"
	// Relative is a change beside the size of what changed. It is written as a percentage, and may pass 100%.
	Relative Unit = "relative"
	// Cosine is a ratio whose distance from 1 is known to its own digits, however small.
	Cosine Unit = "cosine"
)

// Cost is what must be read to know a figure.
type Cost string

// The costs.
const (
	Header Cost = "header"
	Index  Cost = "index"
	// Analysis is paid only on request.
	Analysis Cost = "analysis"
	// Plugin is a pass of a plugin over the values. The workbench makes it after the index, of what is on this machine.
	Plugin Cost = "plugin"
)

// IsBeyondIndex reports whether an indexed tensor may still lack a figure of this cost.
func (c Cost) IsBeyondIndex() bool { return c == Analysis || c == Plugin }

// Metric declares one figure.
type Metric struct {
	ID, Label   string
	Unit        Unit
	Explanation string
	Companion   string // the id of the figure that it should be read beside
	Cost        Cost
	Group       string
	// OfPair marks a figure of the change between two models, which nothing else has.
	OfPair bool
	// OfQuantised marks those of them that only a pair with a quantised side has.
	OfQuantised bool
	// OfMorph marks a figure of where a morph lies among its parents.
	OfMorph bool

	of      func(*Subject) Value
	applies func(*Subject) bool // nil if it always does
	partial Bound               // what the figure becomes when it is taken of only a part
}

// Subject is what figures are taken of: a tensor, or a group of them.
type Subject struct {
	IsGroup                    bool
	Tensors, Parameters, Bytes int64
	// ParameterBytes is the share of Bytes that holds the Parameters.
	ParameterBytes int64

	// Profile is nil while nothing is indexed.
	*stats.Profile
	// Partial says that Profile covers only some of the values.
	Partial bool
	// IsChange says that the values are B − A, and the Bytes those of both.
	IsChange bool
	// Pair is nil outside a comparison, and while nothing of it is measured.
	Pair *stats.Pair
	// PairPartial says that Pair covers only some of the values.
	PairPartial bool
	// Quant is nil unless a side of the pair is quantised, and its error is measured. QuantPartial is as PairPartial.
	Quant        *stats.Quantisation
	QuantPartial bool
	// Lineage is nil outside a morph, and while nothing of it is measured. LineagePartial says that it is an estimate.
	Lineage        *stats.Lineage
	LineagePartial bool
	// Incomplete says that tensors of unknown size may be missing from a group.
	Incomplete bool
	// IsMatrix says that the values lie in one matrix, which has rows and columns to compare.
	IsMatrix bool
	// Spectral gives what explicit analysis has found of that matrix, or nil. It computes nothing, and may be nil itself.
	Spectral func() *Spectral
	// Plugged is nil where no plugin adds a figure.
	Plugged Plugged
}

// Spectral is what follows from a matrix's singular values. A figure that they do not give is NaN.
type Spectral struct {
	Norm, StableRank, EffectiveRank float64
	// Estimate says that they come from a randomised method.
	Estimate bool
}

// SubjectOfSpectrum is a matrix of which nothing else is known.
func SubjectOfSpectrum(of *Spectral) *Subject {
	return &Subject{IsMatrix: true, Spectral: func() *Spectral { return of }}
}

// table puts the change first, since that is what a comparison is opened for.
var table Table = slices.Concat(pairTable, quantTable, morphTable, valueTable)

// All lists the built-in figures in the order that they are shown. The caller must not change this list, nor those below.
func All() []Metric { return table }

// OfValues lists the figures that any model has.
func OfValues() []Metric { return valueTable }

// OfPairs lists the figures that only a comparison has.
func OfPairs() []Metric { return pairTable }

// OfQuantisation lists the figures that only a comparison with a quantised side has. They are not among OfPairs.
func OfQuantisation() []Metric { return quantTable }

// OfMorphs lists the figures that only a morph has.
func OfMorphs() []Metric { return morphTable }

// Find returns the built-in metric with the given id.
func Find(id string) (Metric, bool) { return table.Find(id) }

// Applies reports whether the figure means something for the subject, and enough is known to take it.
func (m Metric) Applies(s *Subject) bool {
	if m.OfQuantised {
		return s.Quant != nil && (m.applies == nil || m.applies(s))
	}
	if m.OfPair {
		return s.Pair != nil && (m.applies == nil || m.applies(s))
	}
	if m.OfMorph {
		return s.Lineage != nil && (m.applies == nil || m.applies(s))
	}
	if m.Cost == Plugin {
		return s.Plugged != nil
	}
	if m.Cost == Analysis {
		return s.IsMatrix && s.Spectral != nil && s.Spectral() != nil
	}
	return (m.Cost == Header || s.Profile != nil) && (m.applies == nil || m.applies(s))
}

// Of takes the figure. It is undefined where it does not apply.
func (m Metric) Of(s *Subject) Value {
	if !m.Applies(s) {
		return Value{}
	}
	if m.Cost == Plugin {
		return s.Plugged.Figure(m.ID)
	}
	value := m.of(s)
	if s.Incomplete || m.IsPartial(s) {
		value.Bound = m.partial
	}
	return value
}

// IsPartial reports whether the figure is taken of only some of the subject's values.
func (m Metric) IsPartial(s *Subject) bool {
	if m.OfQuantised {
		return s.QuantPartial
	}
	if m.OfPair {
		return s.PairPartial
	}
	if m.OfMorph {
		return s.LineagePartial
	}
	return s.Partial && m.Cost == Index
}
