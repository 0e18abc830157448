package quant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

const (
	wantConfig    = "put the checkpoint's own config.json beside the weights"
	wantWhole     = "check that all the shards are there, and that config.json belongs to them"
	wantOtherForm = "open the model in another form to see its values"
)

// module is the tensors whose names share a stem, while a describer looks at them.
type module struct {
	*folder
	stem     string
	describe describer

	planes []tensor.Plane
	taken  []int // where the planes are stored, the codes first

	// A describer sets these as soon as it knows them, so that a module that it refuses can still be listed.
	name, title string
	dtype       tensor.DType
	shape       tensor.Shape
	detail      string // the scheme in words, after the title
	assumption  string // what the files left open
	cure        string

	logical tensor.Tensor
	refusal error
	failure error // of a read
}

// peek returns the tensor named by the stem and a suffix, or nil.
func (m *module) peek(suffix string) tensor.Tensor {
	place, found := m.places[m.stem+suffix]
	if !found {
		return nil
	}
	return m.stored[place].Tensor
}

// holds reports whether a tensor is there, in one of the types and with at least the given rank.
func (m *module) holds(suffix string, rank int, dtypes ...tensor.DType) bool {
	t := m.peek(suffix)
	return t != nil && len(t.Shape()) >= rank && t.Shape().Count() > 0 && slices.Contains(dtypes, t.DType())
}

// take makes a tensor one of the module's planes, if it is there.
func (m *module) take(role, suffix string) Factor {
	place, found := m.places[m.stem+suffix]
	if !found {
		return Factor{}
	}
	name, t := m.stored[place].Name, m.stored[place].Tensor
	m.taken = append(m.taken, place)
	m.planes = append(m.planes, tensor.Plane{Role: role, Name: name, Tensor: t})
	return Factor{Name: name, Stored: t}
}

func (f Factor) shape() tensor.Shape {
	if f.Stored == nil {
		return nil
	}
	return f.Stored.Shape()
}

func (f Factor) plane(role string) tensor.Plane {
	return tensor.Plane{Role: role, Name: f.Name, Tensor: f.Stored}
}

// expect fails unless the factor is there with the given shape.
func (f Factor) expect(what string, shape ...int64) error {
	if f.Stored == nil {
		return fmt.Errorf("its %s are missing", what)
	}
	if !slices.Equal(f.shape(), shape) {
		return fmt.Errorf("its %s are %s, not %s", what, f.shape(), tensor.Shape(shape))
	}
	return nil
}

// unpacked returns the factor with the numbers that its bytes hold.
func (f Factor) unpacked(packing Packing) (Factor, error) {
	var err error
	f.Values, err = Unpack(f.plane("packed"), packing)
	return f, err
}

// asFloats reads a factor that is stored as plain bytes as floats of one byte.
func (f Factor) asFloats(dtype tensor.DType) (Factor, error) {
	if f.Stored == nil || f.Stored.DType() != tensor.U8 {
		return f, nil
	}
	return f.unpacked(Packing{Shape: f.shape(), Bits: 8, Float: dtype, Layout: Flat})
}

// withLast returns the shape with another last axis.
func withLast(shape tensor.Shape, size int64) tensor.Shape {
	return append(slices.Clone(shape[:len(shape)-1]), size)
}

func last(shape tensor.Shape) int64 { return shape[len(shape)-1] }

// notDecoded refuses a layout that is known and not supported.
func (m *module) notDecoded(layout string) (Scheme, error) {
	m.cure = wantOtherForm
	return Scheme{}, fmt.Errorf("the %s layout is not decoded", layout)
}

// loadIntegers reads a small plane that describes the others. A failed read ends the fold; damage only this module's.
func (m *module) loadIntegers(ctx context.Context, f Factor, most int64) ([]int64, error) {
	if tensor.WhyUnreadable(f.Stored) != nil || !f.Stored.DType().IsInteger() || f.shape().Count() > most {
		return nil, fmt.Errorf("%s is damaged, or is more than %d integers", f.Name, most)
	}
	values := make([]float64, f.shape().Count())
	m.failure = f.Stored.Read64(ctx, tensor.Run(0, int64(len(values))), values)
	integers := make([]int64, len(values))
	for i, value := range values {
		integers[i] = int64(value)
	}
	return integers, m.failure
}

func (m *module) resolve(ctx context.Context) error {
	m.cure = wantWhole
	scheme, err := m.describe(ctx, m)
	if m.failure != nil || errors.Is(err, errNotPacked) {
		return m.failure
	}
	if err == nil {
		scheme.DType, scheme.title = m.dtype, m.title
		scheme.Transposed = scheme.Transposed != m.wasTurned()
		m.logical, err = Dequantise(scheme)
	}
	if m.refusal = err; err != nil && len(m.shape) > 0 && m.shape.Countable() {
		m.logical = m.unreadable()
	}
	return nil
}

// wasTurned reports whether the original is [in, out], since quantisers replace GPT-2's Conv1D with linear layers.
func (m *module) wasTurned() bool {
	return m.config.modelType == "gpt2" && len(m.shape) == 2 &&
		endsInAny(m.name, ".c_attn.weight", ".q_attn.weight", ".c_proj.weight", ".c_fc.weight")
}

// unreadable has the logical shape and no values, and keeps the stored planes within reach.
func (m *module) unreadable() tensor.Tensor {
	why := fault.New(m.name, "this %s weight cannot be read, since %v", m.title, m.refusal).WithCure("%s", m.cure)
	if m.wasTurned() {
		m.shape = transposedShape(m.shape)
	}
	codes := tensor.Plane{Role: "codes", Tensor: tensor.NewUnreadable(m.dtype, m.shape, 0, why)}
	return tensor.NewComputed(tensor.Recipe{
		Shape: m.shape, DType: m.dtype, Inputs: append([]tensor.Plane{codes}, m.planes...),
		Fill: func(context.Context, tensor.Box, []float32) error { return why },
	})
}

// named gives the logical tensor the hints of its codes.
func (m *module) named(codes format.Named) format.Named {
	named := codes
	named.Name, named.Tensor = m.name, m.logical
	if stem, found := strings.CutSuffix(codes.ReadAs, codes.Name[len(m.stem):]); found && codes.ReadAs != "" {
		named.ReadAs = stem + m.name[len(m.stem):]
	}
	text := m.title
	if m.refusal == nil {
		text += ": " + m.detail
	}
	named.Notes = append([]format.Note{{Label: "Scheme", Text: text}}, codes.Notes...)
	if m.assumption != "" {
		named.Notes = append(named.Notes, format.Note{Label: "Assumed", Text: m.assumption})
	}
	return named
}
