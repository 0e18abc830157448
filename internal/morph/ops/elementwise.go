package ops

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

const (
	// arithmeticVersion is part of every identity. Raise it when an operation's values change.
	arithmeticVersion = 1
	// longestRow bounds the memory of a kernel that takes whole rows.
	longestRow = 1 << 22
)

// kernel writes the result for one run. It is called from many goroutines. A value must not depend on where its run
// begins or ends, and a product must be converted, as in float32(x*y)+z, so that no processor fuses it.
type kernel func(dst []float32, in *run)

// definition is how a result's values follow from a call's.
type definition struct {
	// formula is for the Inspector. It names the values "base" and "x" or "x₁", "x₂"…, and parameters by their names.
	formula string
	kernel  kernel
	// needs are the passes whose results the kernel and terms use.
	needs []tensor.Pass
	// terms gives the formula's other numbers. It may be nil.
	terms func() []tensor.Term
	// rowLength, unless it is 0, makes each run one whole row of that length. See checkRowLength.
	rowLength int64
}

// elementwise is the lazy tensor that a kernel makes of the call's.
func (c Call) elementwise(formula string, k kernel, needs ...tensor.Pass) tensor.Tensor {
	return c.computed(definition{formula: formula, kernel: k, needs: needs})
}

// computed is the lazy tensor of a definition, which must depend on nothing but the call.
func (c Call) computed(d definition) tensor.Tensor {
	width := d.rowLength
	if width == 0 {
		width = c.Shape().LastAxis()
	}
	recipe := tensor.Recipe{
		Shape: c.Shape(), DType: tensor.F32, Key: c.key(), Inputs: c.planes(), Sealed: true, Width: width,
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			if allPasses(d.needs).Work() > 0 {
				return fmt.Errorf("%s was read before its pass over the whole tensor", c.Op)
			}
			if d.rowLength > 0 {
				return c.fillFromRows(ctx, d, box, dst)
			}
			return c.eachRun(ctx, box.Within(width), runValues, func(offset int64, in *run) {
				d.kernel(dst[offset:][:len(in.operands[0])], in)
			})
		},
		Explain: func(ctx context.Context, position int64) (tensor.Scalar, error) { return c.explain(ctx, d, position) },
	}
	if len(d.needs) > 0 {
		recipe.Pass = allPasses(d.needs)
	}
	return tensor.NewComputed(recipe)
}

func (c Call) fillFromRows(ctx context.Context, d definition, box tensor.Box, dst []float32) error {
	whole, release := tensor.Scratch[float32](d.rowLength)
	defer release()
	rows := tensor.Run(box.Row*d.rowLength, box.Rows*d.rowLength)
	return c.eachRun(ctx, rows, d.rowLength, func(offset int64, in *run) {
		d.kernel(whole, in)
		copy(dst[offset/d.rowLength*box.Cols:], whole[box.Col:][:box.Cols])
	})
}

func (c Call) checkRowLength(length int64) error {
	if length <= longestRow {
		return nil
	}
	return c.refuse("%s works on whole rows of at most %d values, and these have %d", c.Op, longestRow, length).
		WithCure("leave this tensor out of the node's scope, or use another method for it")
}

// refuse begins an error about the call's tensor.
func (c Call) refuse(format string, args ...any) *fault.Error {
	if c.Node == nil {
		return fault.New("", format, args...)
	}
	return fault.New(c.Node.Name, format, args...)
}

// key holds all that a result depends on, apart from the tensors. Maps print in the order of their keys.
func (c Call) key() string {
	var key strings.Builder
	fmt.Fprintf(&key, "%s %d %v seed %d base %t %#v", c.Op, arithmeticVersion, c.Layout, c.Seed, c.Base != nil, c.Params)
	for _, operand := range c.Operands {
		fmt.Fprintf(&key, " %#v", operand.Params)
	}
	return key.String()
}

func (c Call) planes() []tensor.Plane {
	var planes []tensor.Plane
	if c.Base != nil {
		planes = append(planes, tensor.Plane{Role: "base", Tensor: c.Base})
	}
	for i, operand := range c.Operands {
		planes = append(planes, tensor.Plane{Role: "x" + strconv.Itoa(i+1), Tensor: operand.Values})
	}
	return planes
}

// explain lists the values at a position, and then those of the numbers that the formula names.
func (c Call) explain(ctx context.Context, d definition, position int64) (tensor.Scalar, error) {
	scalar := tensor.Scalar{Formula: d.formula}
	err := c.eachRun(ctx, tensor.Run(position, 1), 1, func(_ int64, in *run) {
		if in.base != nil {
			scalar.Terms = append(scalar.Terms, tensor.Term{Label: "base", Value: float64(in.base[0])})
		}
		for i, operand := range c.Operands {
			scalar.Terms = append(scalar.Terms, tensor.Term{Label: c.label("x", i), Value: float64(in.operands[i][0])})
			for _, term := range operand.Params.termsIn(d.formula) {
				scalar.Terms = append(scalar.Terms, tensor.Term{Label: c.label(term.Label, i), Value: term.Value})
			}
		}
	})
	scalar.Terms = append(scalar.Terms, c.Params.termsIn(d.formula)...)
	if d.terms != nil {
		scalar.Terms = append(scalar.Terms, d.terms()...)
	}
	return scalar, err
}

func (p Params) termsIn(formula string) []tensor.Term {
	words := strings.FieldsFunc(formula, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') })
	var terms []tensor.Term
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if value, isNumber := p[name].(float64); isNumber && slices.Contains(words, name) {
			terms = append(terms, tensor.Term{Label: name, Value: value})
		}
	}
	return terms
}

// label numbers what belongs to an operand, as in "x₂", unless that is the only one.
func (c Call) label(name string, operand int) string {
	if len(c.Operands) == 1 {
		return name
	}
	return name + strings.Map(func(digit rune) rune { return digit - '0' + '₀' }, strconv.Itoa(operand+1))
}
