package verdict

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/linalg"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	// pieceValues is about how many values of each side one step reads.
	pieceValues = 1 << 17
	// pieceMemory allows for both sides in float64, and for the sums of each row and column.
	pieceMemory = 64 * pieceValues
	// A stack of matrices with a side under thinSide is judged as one matrix.
	thinSide = 16
)

// side is the rows or the columns of a sheet.
type side int

const (
	rows side = iota
	columns
)

var sides = []side{rows, columns}

func (s side) other() side { return 1 - s }

func (s side) noun() string { return [...]string{"row", "column"}[s] }

// sheet is one matrix on both sides, and is what gets judged: a tensor, a part of a fused one, or an expert of a stack.
type sheet struct {
	a, b tensor.Matrix
	// node is the tensor or the part.
	node *model.Node
	// label tells it from the tensor's other sheets.
	label string
	// scheme is the type of the quantised side, if there is one.
	scheme tensor.DType
}

func sheetsOf(e *Evidence) []sheet {
	var scheme tensor.DType
	if codes := e.codes(); codes != nil {
		scheme = codes.DType()
	}
	a, b := e.Match.ValuesA, e.Match.ValuesB
	var sheets []sheet
	var covered int64
	if whole := e.Match.A; whole != nil && slices.Equal(whole.Tensor.Shape(), a.Shape()) {
		for _, part := range whole.Children {
			if view, isView := viewOf(part); isView {
				sheets = append(sheets, divide(part, placeOf(part).label(), view.Over(a), view.Over(b), scheme)...)
				covered += view.Shape().Count()
			}
		}
	}
	if covered == a.Shape().Count() {
		return sheets
	}
	return divide(e.Node, "", a, b, scheme)
}

func viewOf(part *model.Node) (view *tensor.View, isView bool) {
	if part.Kind == model.KindPart {
		view, isView = part.Tensor.(*tensor.View)
	}
	return view, isView
}

func divide(node *model.Node, label string, a, b tensor.Tensor, scheme tensor.DType) []sheet {
	layout := node.Layout.Reshaped(a.Shape())
	if min(layout.Rows, layout.Cols) < thinSide {
		layout.Matrices, layout.Rows = 1, layout.Matrices*layout.Rows
	}
	sheets := make([]sheet, layout.Matrices)
	for i := range layout.Matrices {
		sheets[i] = sheet{
			a: tensor.Matrix{Tensor: a, Layout: layout, Number: i}, b: tensor.Matrix{Tensor: b, Layout: layout, Number: i},
			node: node, label: label, scheme: scheme,
		}
		if layout.Matrices > 1 {
			sheets[i].label = fmt.Sprintf("%s[%d]", label, i)
		}
	}
	return sheets
}

func (s *sheet) count() int64 { return s.a.Whole().Count() }

func (s *sheet) length(of side) int64 {
	if of == rows {
		return s.a.Layout.Rows
	}
	return s.a.Layout.Cols
}

func (s *sheet) isVector() bool { return s.length(rows) == 1 || s.length(columns) == 1 }

// outputs is the side that has a line for each output of the module.
func (s *sheet) outputs() side {
	if s.length(rows) == 1 || s.node.StoredInOut() {
		return columns
	}
	return rows
}

// piece is a box of a sheet's values, row-major.
type piece struct {
	tensor.Box
	a, b []float64
}

func (p *piece) row(i int64) (a, b []float64) {
	return p.a[i*p.Cols:][:p.Cols], p.b[i*p.Cols:][:p.Cols]
}

// lend reads a box within the caller's step. A pair that is not finite reads as two zeros.
func (s *sheet) lend(ctx context.Context, box tensor.Box, use func(*piece)) error {
	room, release := tensor.Scratch[float64](2 * box.Count())
	defer release()
	a, b := room[:box.Count()], room[box.Count():2*box.Count()]
	if err := s.a.Tensor.Read64(ctx, s.a.Region(box), a); err != nil {
		return err
	}
	if err := s.b.Tensor.Read64(ctx, s.b.Region(box), b); err != nil {
		return err
	}
	for i, value := range a {
		if change := b[i] - value; change*0 != 0 {
			a[i], b[i] = 0, 0
		}
	}
	use(&piece{box, a, b})
	return nil
}

// scan gives each piece of a sheet to work, on all cores, and the results to fold in a fixed order.
func scan[T any](ctx context.Context, engine linalg.Engine, s *sheet, work func(*piece) T, fold func(T)) error {
	cut := s.a.Whole().CutInto(pieceValues, runLength)
	return schedule.Fold(ctx, engine.Scheduler, cut.Len(), pieceMemory, func(i int) (result T, err error) {
		err = s.lend(ctx, cut.Piece(i), func(p *piece) { result = work(p) })
		return result, err
	}, fold)
}
