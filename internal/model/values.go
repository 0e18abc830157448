package model

import (
	"cmp"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// Values is what a tensor, a part or a plane has beyond other nodes.
type Values struct {
	Tensor tensor.Tensor
	Layout tensor.Layout
	Axes   []Axis // one per dimension, or none if their meaning is unknown

	TiedTo  *Node    // the tensor of which this is a stored copy
	Aliases []string // stored names that share this tensor and are absent from the files

	Share Share // of a part; zero for one that is not simply some of its whole's outputs
	// What llama.cpp's converter did to the original's values, as in Entry.
	PairedHeads int64
	PlusOne     bool

	Buffer      bool // state that is not learned, such as a causal mask
	GainFromOne bool // a norm that multiplies by 1 + what is stored
	// Weightless says that the bytes are counted elsewhere: it shares another's storage, or is an aspect.
	Weightless bool
	Inferred   bool // ReadAs is a guess

	ReadAs string // the name in the original model that gave it its place, if that is not the stored one
	Notes  []format.Note
	// StoredAs names the types of the two sides of a comparison, whose change is always F32.
	StoredAs string
	// Capture is nil unless the values are those of a run. They are then a Buffer too, so that whatever looks for
	// weights passes them over.
	Capture *Capture
}

// Matrix is one of the layout's matrices.
func (v *Values) Matrix(number int64) tensor.Matrix {
	return tensor.Matrix{Tensor: v.Tensor, Layout: v.Layout, Number: number}
}

// HasMatrices is false where the layout has only one row or one column.
func (v *Values) HasMatrices() bool { return v.Layout.Rows > 1 && v.Layout.Cols > 1 }

// IsState is true of a buffer that a checkpoint stores, and false of a capture.
func (v *Values) IsState() bool { return v.Buffer && v.Capture == nil }

// IsChange reports whether the values are the change between two models, or would be if those were comparable.
func (v *Values) IsChange() bool { return v.StoredAs != "" }

// TypeName is the dtype as it is listed.
func (v *Values) TypeName() string { return cmp.Or(v.StoredAs, string(v.Tensor.DType())) }

// StoredInOut reports whether the axes are known to end in [in, out], the reverse of the usual order.
func (v *Values) StoredInOut() bool {
	return len(v.Axes) >= 2 && v.Axes[len(v.Axes)-2].Meaning == "in" && v.Axes[len(v.Axes)-1].Meaning != "kernel"
}

// IsTransposed reports whether the matrices of the layout have an output in each column, and not in each row.
func (v *Values) IsTransposed() bool {
	rank := len(v.Tensor.Shape())
	return v.Layout.RowAxis == rank-2 && v.Layout.ColAxis == rank-1 && v.StoredInOut()
}

// UsualShape is the shape with a matrix that is StoredInOut turned back.
func (v *Values) UsualShape() tensor.Shape {
	shape := v.Tensor.Shape()
	if len(shape) == 2 && v.StoredInOut() {
		return tensor.Shape{shape[1], shape[0]}
	}
	return shape
}

// Capture says what a tensor of a run is. docs/trace/format.md defines the words.
type Capture struct {
	Module, Class string
	Kind, Part    string
	Call          int
	Order         int // among the step's captures, from 0
	Step          int64
	Level         string
	Device        string
	Strides       []int64
	View          *bool // nil if the probe does not say
	Offset        int64
}

// Share is which outputs of a fused tensor a part holds: Length of them from Start, in every Period.
type Share struct {
	Start, Length, Period int64
}

// Axis says what one dimension of a tensor means.
type Axis struct {
	Meaning string // "out", "in", "vocabulary", "expert"…
	Bands   []Band // in order along the axis
	// HeadsPerGroup is how many neighbouring heads of the axis share one KV head, or 0 if none do.
	HeadsPerGroup int64
}

// Band is a stretch of an axis with a meaning of its own, such as the q of a fused qkv.
type Band struct {
	Label         string // may be empty when the band is the whole axis
	Start, Length int64
	Unit          string // what the band divides into, if anything: "head", "kv head"
	UnitLength    int64
	Serves        int64 // how many query heads share each unit, if the units are KV heads
}
