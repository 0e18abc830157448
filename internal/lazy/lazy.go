// Package lazy is tensor algebra with NumPy's meaning. A result is a tensor that holds no values: a read computes
// its region from what that needs of the operands, in bounded memory.
//
// Arithmetic is done in float64 through a whole expression, and is rounded once, to F32. Slices and transposes
// keep their operand's type and bits.
package lazy

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// pieceValues bounds what one operation computes at a time. It is also what the index reads at a time.
const pieceValues = 256 << 10

// operation is how a result follows from its operands. Its boxes are of the result seen as rows of width.
type operation struct {
	// name holds all that the values depend on, apart from the operands.
	name     string
	operands []tensor.Tensor
	shape    tensor.Shape
	dtype    tensor.DType
	width    int64
	fill     func(ctx context.Context, box tensor.Box, dst []float64) error
	// work counts the multiply-adds of one fill. It is a float, since nested products can pass int64.
	work     func(rows, cols int64) float64
	explain  func(ctx context.Context, position int64) (tensor.Scalar, error)
	grouping *tensor.Grouping
}

// result is the tensor that an operation yields.
type result struct {
	*tensor.Computed
	operation
	identity func() tensor.Identity
}

func newResult(op operation) *result {
	op.width = max(op.width, 1)
	r := &result{operation: op}
	largest := 0
	inputs := make([]tensor.Plane, len(op.operands))
	for i, operand := range op.operands {
		inputs[i] = tensor.Plane{Role: operandLabels[i], Tensor: operand}
		if operand.Shape().Count() > op.operands[largest].Shape().Count() {
			largest = i
		}
	}
	r.Computed = tensor.NewComputed(tensor.Recipe{
		Shape: op.shape, DType: op.dtype, Inputs: inputs, Width: op.width, Fill: r.fillRounded, Explain: op.explain,
		Grouping: op.grouping,
	})
	// A digest, since a key that quoted its operands' keys would double in length with each level of nesting.
	r.identity = sync.OnceValue(func() tensor.Identity {
		digest := fmt.Appendf(nil, "%q %d", op.name, op.shape)
		for _, operand := range op.operands {
			digest = fmt.Appendf(digest, " %q %d", operand.Identity(), operand.Shape())
		}
		source := op.operands[largest].Identity().Source
		return tensor.Identity{Source: source, Key: fmt.Sprintf("lazy %x", sha256.Sum256(digest))}
	})
	return r
}

var operandLabels = [...]string{"left", "right"}

func (r *result) Identity() tensor.Identity { return r.identity() }

func (r *result) unrounded() *operation { return &r.operation }

func (r *result) fillRounded(ctx context.Context, box tensor.Box, dst []float32) error {
	return inPieces(ctx, box, dst, r.fill)
}

// inPieces fills a box of any size by calls on boxes of bounded size.
func inPieces[T tensor.Float](
	ctx context.Context, box tensor.Box, dst []T, fill func(context.Context, tensor.Box, []float64) error,
) error {
	cut := box.CutInto(pieceValues, stats.TileSide)
	values, release := tensor.Scratch[float64](cut.Piece(0).Count())
	defer release()
	for i := range cut.Len() {
		piece := cut.Piece(i)
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := fill(ctx, piece, values[:piece.Count()]); err != nil {
			return err
		}
		for row := range piece.Rows {
			out := dst[(piece.Row-box.Row+row)*box.Cols+piece.Col-box.Col:][:piece.Cols]
			for col, value := range values[row*piece.Cols:][:piece.Cols] {
				out[col] = T(value)
			}
		}
	}
	return nil
}

// operationOf is how t is computed, or nil if that is not by this package.
func operationOf(t tensor.Tensor) *operation {
	if computed, ok := t.(interface{ unrounded() *operation }); ok {
		return computed.unrounded()
	}
	return nil
}

// grid is an operand seen as rows of width.
type grid struct {
	tensor.Tensor
	width int64
}

func gridOf(t tensor.Tensor) grid { return grid{t, t.Shape().LastAxis()} }

// read takes another operation's values before they are rounded.
func (g grid) read(ctx context.Context, box tensor.Box, dst []float64) error {
	op := operationOf(g.Tensor)
	if op == nil {
		return g.Read64(ctx, box.Within(g.width), dst)
	}
	if op.width == g.width {
		return op.fill(ctx, box, dst[:box.Count()])
	}
	if box.Cols == g.width {
		return op.fillRun(ctx, box.Row*g.width, dst[:box.Count()])
	}
	for row := range box.Rows {
		if err := op.fillRun(ctx, (box.Row+row)*g.width+box.Col, dst[row*box.Cols:][:box.Cols]); err != nil {
			return err
		}
	}
	return nil
}

// fillRun fills dst with the values from a row-major position on.
func (op *operation) fillRun(ctx context.Context, position int64, dst []float64) error {
	for left := int64(len(dst)); left > 0; left = int64(len(dst)) {
		box := tensor.Box{Row: position / op.width, Col: position % op.width, Rows: 1}
		if box.Cols = min(left, op.width-box.Col); box.Cols == op.width {
			box.Rows = left / op.width
		}
		if err := inPieces(ctx, box, dst, op.fill); err != nil {
			return err
		}
		position, dst = position+box.Count(), dst[box.Count():]
	}
	return nil
}

func (g grid) at(ctx context.Context, row, col int64) (float64, error) {
	var value [1]float64
	err := g.read(ctx, tensor.Box{Row: row, Col: col, Rows: 1, Cols: 1}, value[:])
	return value[0], err
}

// work is that of one read.
func (g grid) work(rows, cols int64) float64 {
	op := operationOf(g.Tensor)
	if op == nil || rows*cols == 0 {
		return tensor.WorkPerValue(g.Tensor) * float64(rows*cols)
	}
	if op.width != g.width {
		count := rows * cols
		rows, cols = tensor.CeilDiv(count, op.width), min(count, op.width)
	}
	return op.work(rows, cols)
}

// Work estimates the multiply-adds that reading all of t takes, as the index reads it. An operand that is itself
// computed counts as often as it is computed again. It is 0 for a tensor that is only stored, sliced or transposed.
func Work(t tensor.Tensor) int64 {
	op, count := operationOf(t), t.Shape().Count()
	if op == nil || count == 0 {
		return int64(min(tensor.WorkPerValue(t)*float64(count), 1<<62))
	}
	piece := tensor.Box{Rows: count / op.width, Cols: op.width}.CutInto(pieceValues, stats.TileSide).Piece(0)
	total := op.work(piece.Rows, piece.Cols) * float64(count) / float64(piece.Count())
	return int64(math.Round(min(total, 1<<62)))
}

// Number is a number as an operand: a tensor without axes.
func Number(value float64) tensor.Tensor {
	bits := math.Float64bits(value)
	file := storage.NewMemoryFile("", binary.LittleEndian.AppendUint64(nil, bits))
	return tensor.NewStored(file, fmt.Sprintf("number %016x", bits), 0, tensor.F64, nil)
}

// checkArithmetic refuses operands whose values cannot be computed with.
func checkArithmetic(operands ...tensor.Tensor) error {
	for _, operand := range operands {
		if err := tensor.WhyUnreadable(operand); err != nil {
			return err
		}
		if operand.DType() == tensor.C64 {
			return fault.New("", "complex values are read as magnitudes, so arithmetic on them would mislead").
				WithCure("use real tensors")
		}
	}
	return nil
}

func checkCountable(shape tensor.Shape) error {
	if !shape.Countable() {
		return fault.New("", "the result, of shape %v, is too large", shape).WithCure("slice the operands first")
	}
	return nil
}
