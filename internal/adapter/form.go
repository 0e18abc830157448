package adapter

import (
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// form is the reading of one tensor's shape: what each axis means, and which of them divide.
type form struct {
	shape    tensor.Shape
	meanings []string
	rule     *rule
	// The axes that the role calls its rows and columns. A vector has no column axis.
	rowAxis, colAxis int
	keptWhole        bool
}

const noAxis = -1

// formOf reads the weight or bias of a rule. It is nil for any other tensor, for a shape of the wrong rank, and for
// integers, whose shape may be that of packed codes. flipped swaps the orientation that the rule expects.
// A folded stack is read as if its experts had an axis, and so needs their number.
func formOf(r *rule, leaf string, entry model.Entry, flipped bool, experts int64) *form {
	t := entry.Tensor
	if leaf == "" || r.role.axes == nil || t.DType().IsInteger() {
		return nil
	}
	f := &form{shape: t.Shape(), rule: r}
	if r.folded {
		if experts == 0 || len(f.shape) == 0 || f.shape[0]%experts != 0 {
			return nil
		}
		f.shape = slices.Concat(tensor.Shape{experts, f.shape[0] / experts}, f.shape[1:])
	}
	own := r.role.axes
	if leaf == biasLeaf {
		own = own[:1]
	}
	if r.stacked {
		f.meanings = []string{axisExpert}
	}
	for !r.stacked && len(f.meanings)+len(own) < len(f.shape) && f.shape[len(f.meanings)] == 1 {
		f.meanings = append(f.meanings, "batch")
	}
	f.rowAxis, f.colAxis = len(f.meanings), len(f.meanings)+1
	f.meanings = append(f.meanings, own...)
	inOut := r.transposed != (flipped && r.mayFlip())
	if statesOrientation(entry) {
		inOut = entry.InOut
	}
	switch {
	case len(f.meanings) != len(f.shape):
		return nil
	case len(own) == 1:
		f.colAxis = noAxis
	case inOut && len(own) == 2:
		slices.Reverse(f.meanings[f.rowAxis:])
		f.rowAxis, f.colAxis = f.colAxis, f.rowAxis
	}
	return f
}

// statesOrientation is true if the entry's InOut overrules the table.
func statesOrientation(entry model.Entry) bool { return entry.InOut || entry.Derived }

// mayFlip is true for the matrices that files of one family store either way round.
func (r *rule) mayFlip() bool { return r.transposed || r.stacked }

func (f *form) rows() int64 { return f.shape[f.rowAxis] }

func (f *form) cols() int64 {
	if f.colAxis == noAxis {
		return 0
	}
	return f.shape[f.colAxis]
}

// divisions has one entry for each axis. It is false, and the entries are empty, if the heads do not fit the shape.
func (f *form) divisions(h heads) ([]division, bool) {
	divisions := make([]division, len(f.shape))
	if f.rule.rows != nil {
		divisions[f.rowAxis] = f.rule.rows(h, f.rows())
	}
	if cols := f.rule.role.cols; cols != nil && f.colAxis != noAxis {
		divisions[f.colAxis] = cols(h, f.cols())
	}
	for axis, d := range divisions {
		if d.contradicts(f.shape[axis]) {
			clear(divisions)
			return divisions, false
		}
	}
	return divisions, true
}

// describe gives a placement its axes, its layout and its parts.
func (f *form) describe(placement *model.Placement, h heads) {
	divisions, _ := f.divisions(h)
	values := placement.Values
	values.Axes = make([]model.Axis, len(divisions))
	for axis, d := range divisions {
		values.Axes[axis] = d.axis(f.meanings[axis])
	}
	switch {
	case f.rule.folded: // it keeps the layout of its stored shape
	case f.rule.stacked && f.colAxis != noAxis, f.rule.role.joined != "":
		values.Layout = tensor.StackLayout(f.shape)
	case slices.Contains(f.meanings, axisKernel):
		cols := f.shape[f.colAxis:].Count()
		values.Layout = tensor.Layout{Matrices: 1, Rows: f.rows(), Cols: cols, ColAxis: f.colAxis}
	}
	placement.Parts = f.parts(*placement, divisions[f.rowAxis])
	if f.rule.folded {
		experts := piece{length: f.shape[0] * f.shape[1], unit: axisExpert, unitLength: f.shape[1]}
		values.Axes = slices.Concat([]model.Axis{once(experts).axis(f.meanings[1])}, values.Axes[2:])
	}
}
