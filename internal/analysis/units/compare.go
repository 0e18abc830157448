package units

import (
	"slices"
	"strings"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/fault"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// The measures of similarity, as users spell them.
const (
	ByWeights   = "weights"
	BySubspaces = "subspaces"
)

var measures = map[string]spectral.Measure{ByWeights: spectral.Weights, BySubspaces: spectral.Subspaces}

// Comparison is units, and how they are compared.
type Comparison struct {
	Units   []Unit
	Measure spectral.Measure
	// Matrices has an entry for each of the Units.
	Matrices []spectral.Unit
}

// Check fails for a kind or a measure that does not exist.
func Check(kind Kind, measure string) error {
	if !slices.Contains(Kinds, kind) {
		return fault.New("", "%q is nothing that can be compared", kind).WithCure("use head, expert or layer")
	}
	if _, exists := measures[measure]; !exists {
		return fault.New("", "%q is no measure of similarity", measure).WithCure("use weights or subspaces")
	}
	return nil
}

// Compare prepares the comparison of the units that the tensors belong to. It reads only headers.
func Compare(tensors []*model.Node, kind Kind, measure string) (*Comparison, error) {
	if err := Check(kind, measure); err != nil {
		return nil, err
	}
	units, err := find(tensors, kind)
	if err != nil {
		return nil, err
	}
	if measure == BySubspaces {
		keepCommonestWidth(units)
	}
	comparison := &Comparison{Units: units, Measure: measures[measure], Matrices: make([]spectral.Unit, len(units))}
	for i, unit := range units {
		for _, piece := range unit.Pieces {
			parts, err := piece.parts()
			if err != nil {
				return nil, err
			}
			comparison.Matrices[i] = append(comparison.Matrices[i], parts...)
		}
	}
	return comparison, nil
}

// Weights lists the nodes that the comparison reads.
func (c *Comparison) Weights() []*model.Node {
	var nodes []*model.Node
	seen := map[*model.Node]bool{}
	for _, unit := range c.Units {
		for _, piece := range unit.Pieces {
			if !seen[piece.Node] {
				seen[piece.Node], nodes = true, append(nodes, piece.Node)
			}
		}
	}
	return nodes
}

// keepCommonestWidth leaves the pieces whose directions lie in one space. Latent attention, say, has several.
func keepCommonestWidth(units []Unit) {
	values := map[int64]int64{}
	var commonest int64
	for _, piece := range units[0].Pieces {
		width := piece.width()
		if values[width] += piece.Node.Tensor.Shape().Count(); values[width] > values[commonest] {
			commonest = width
		}
	}
	for i := range units {
		units[i].Pieces = slices.DeleteFunc(units[i].Pieces, func(piece Piece) bool { return piece.width() != commonest })
	}
}

// sharedSide is the one that is numbered as the residual stream is. The other is the unit's own, and may be in any
// order or basis.
func (p Piece) sharedSide() spectral.Side {
	words := strings.Split(p.Role, "/")
	writes := slices.Contains(words, "down") || slices.Contains(words, "o")
	switch {
	case len(p.Node.Tensor.Shape()) < 2:
	case p.Length > 0 && p.Axis >= p.Node.Layout.ColAxis, p.Length == 0 && writes != p.Node.StoredInOut():
		return spectral.Rows
	}
	return spectral.Cols
}

func (p Piece) width() int64 {
	if p.sharedSide() == spectral.Rows {
		return p.Node.Layout.Rows
	}
	return p.Node.Layout.Cols
}

func (p Piece) parts() ([]spectral.Part, error) {
	values, layout := p.Node.Tensor, p.Node.Layout
	if p.Length > 0 {
		indices := make([]lazy.Index, p.Axis+1)
		indices[p.Axis] = lazy.Index{Start: &p.Start, Stop: new(p.Start + p.Length)}
		var err error
		if values, err = lazy.Slice(values, indices...); err != nil {
			return nil, err
		}
		layout = layout.Reshaped(values.Shape())
	}
	parts := make([]spectral.Part, layout.Matrices)
	for i := range parts {
		parts[i] = spectral.Part{Matrix: tensor.Matrix{Tensor: values, Layout: layout, Number: int64(i)}, Shared: p.sharedSide()}
	}
	return parts, nil
}
