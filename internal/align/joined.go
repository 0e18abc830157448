package align

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// lines is some of a matrix's rows or columns.
type lines model.Share

func all(count int64) lines { return lines{Length: count, Period: count} }

// before counts the lines that come before a line of the matrix.
func (l lines) before(line int64) int64 {
	return line/l.Period*l.Length + min(max(line%l.Period-l.Start, 0), l.Length)
}

// place is the line of the matrix that the nth of the lines is.
func (l lines) place(nth int64) int64 { return nth/l.Length*l.Period + l.Start + nth%l.Length }

// keepsGroups reports whether groups of so many lines lie whole and in step with the matrix's own.
func (l lines) keepsGroups(side int64) bool {
	return l.Length == l.Period || l.Start%side == 0 && l.Length%side == 0 && l.Period%side == 0
}

// piece is the values of some rows and columns of a matrix.
type piece struct {
	values     tensor.Tensor
	rows, cols lines
}

// joined is a stack of matrices that are each made of pieces, such as a fused qkv made of q, k and v.
type joined struct {
	*tensor.Computed
	matrices      [][]piece
	height, width int64
	identity      func() tensor.Identity
}

// join takes pieces that cover each matrix exactly. A vector is a matrix of one row.
func join(shape tensor.Shape, matrices [][]piece) tensor.Tensor {
	return newJoined(shape, matrices, sharedGrouping(shape, matrices))
}

func newJoined(shape tensor.Shape, matrices [][]piece, grouping *tensor.Grouping) *joined {
	j := &joined{matrices: matrices, width: shape[len(shape)-1]}
	j.height = shape.Count() / j.width / int64(len(matrices))
	pieces := slices.Concat(matrices...)
	j.Computed = tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: sharedType(pieces), Inputs: sourcesOf(pieces), Grouping: grouping,
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			return fillJoined(ctx, j, box, dst, tensor.Tensor.Read32)
		},
	})
	j.identity = sync.OnceValue(func() tensor.Identity {
		digest := sha256.New()
		fmt.Fprint(digest, []int64(shape), len(matrices))
		for _, p := range pieces {
			fmt.Fprintf(digest, "%q %v %v", p.values.Identity(), p.rows, p.cols)
		}
		return tensor.Identity{Source: pieces[0].values.Identity().Source, Key: fmt.Sprintf("joined %x", digest.Sum(nil))}
	})
	return j
}

// sourcesOf lists once each tensor that pieces are views of, so that none is fetched or paid for twice.
func sourcesOf(pieces []piece) []tensor.Plane {
	var sources []tensor.Plane
	seen := map[tensor.Tensor]bool{}
	for _, p := range pieces {
		source := p.values
		for view, isView := source.(*tensor.View); isView; view, isView = source.(*tensor.View) {
			source = view.Base()
		}
		if !seen[source] {
			seen[source], sources = true, append(sources, tensor.Plane{Tensor: source})
		}
	}
	return sources
}

// sharedType is the pieces' type. If they have several, it names their schemes, or is a float that holds them all.
func sharedType(pieces []piece) tensor.DType {
	var names []string
	plain, narrow := true, true
	for _, p := range pieces {
		if dtype := p.values.DType(); !slices.Contains(names, string(dtype)) {
			names = append(names, string(dtype))
			plain, narrow = plain && dtype.Bits() > 0, narrow && dtype.FitsFloat32()
		}
	}
	switch {
	case len(names) > 1 && !narrow:
		return tensor.F64
	case len(names) > 1 && plain:
		return tensor.F32
	}
	return tensor.DType(strings.Join(names, "+"))
}

func sharedGrouping(shape tensor.Shape, matrices [][]piece) *tensor.Grouping {
	var shared *tensor.Grouping
	hasScales, hasLimits := true, true
	for _, p := range slices.Concat(matrices...) {
		own := tensor.GroupingOf(p.values)
		if own == nil || !p.rows.keepsGroups(own.Rows) || !p.cols.keepsGroups(own.Cols) {
			return nil
		}
		if shared != nil && (own.Rows != shared.Rows || own.Cols != shared.Cols) {
			return nil
		}
		shared = &tensor.Grouping{Rows: own.Rows, Cols: own.Cols}
		hasScales, hasLimits = hasScales && own.Scales != nil, hasLimits && own.Limits != nil
	}
	if hasScales {
		shared.Scales = joinOfGroupings(shape, matrices, func(own *tensor.Grouping) tensor.Tensor { return own.Scales })
	}
	if hasLimits {
		shared.Limits = func() (limits [2]tensor.Tensor) {
			for end := range limits {
				limits[end] = joinOfGroupings(shape, matrices, func(own *tensor.Grouping) tensor.Tensor { return own.Limits()[end] })
			}
			return limits
		}
	}
	return shared
}

// joinOfGroupings lays out a tensor that each piece's grouping has as the pieces themselves are.
func joinOfGroupings(shape tensor.Shape, matrices [][]piece, take func(*tensor.Grouping) tensor.Tensor) tensor.Tensor {
	taken := make([][]piece, len(matrices))
	for i, pieces := range matrices {
		for _, p := range pieces {
			p.values = take(tensor.GroupingOf(p.values))
			taken[i] = append(taken[i], p)
		}
	}
	return newJoined(shape, taken, nil)
}

func (j *joined) Identity() tensor.Identity { return j.identity() }

// Cost counts the pieces' share of the stored bytes, and all that Fetch would bring.
func (j *joined) Cost() tensor.Cost {
	cost := tensor.Cost{Remote: j.Computed.Cost().Remote}
	for _, pieces := range j.matrices {
		for _, p := range pieces {
			cost.Bytes += p.values.Cost().Bytes
		}
	}
	return cost
}

func (j *joined) Read64(ctx context.Context, region tensor.Region, dst []float64) error {
	// The rounded read also checks the region.
	if err := j.Computed.Read64(ctx, region, dst); err != nil || j.DType().FitsFloat32() {
		return err
	}
	for run := range region.Rows {
		position := region.Start + run*region.Stride
		for end := position + region.Cols; position < end; {
			box := tensor.Box{Row: position / j.width, Col: position % j.width, Rows: 1}
			box.Cols = min(end-position, j.width-box.Col)
			if err := fillJoined(ctx, j, box, dst, tensor.Tensor.Read64); err != nil {
				return err
			}
			position, dst = position+box.Cols, dst[box.Cols:]
		}
	}
	return nil
}

func (j *joined) Scalar(ctx context.Context, position int64) (tensor.Scalar, error) {
	if position < 0 || position >= j.Shape().Count() {
		return j.Computed.Scalar(ctx, position)
	}
	row := position / j.width
	cell := tensor.Box{Row: row % j.height, Col: position % j.width, Rows: 1, Cols: 1}
	pieces := j.matrices[row/j.height]
	p := pieces[slices.IndexFunc(pieces, func(p piece) bool { return p.within(cell).Count() > 0 })]
	scalar, err := p.values.Scalar(ctx, p.within(cell).Within(p.cols.before(j.width)).Start)
	// Bits of another type than the whole's would be misread.
	scalar.Computed = scalar.Computed || p.values.DType() != j.DType()
	return scalar, err
}

// within is the box of the piece that lies in a box of its matrix.
func (p piece) within(box tensor.Box) tensor.Box {
	row, col := p.rows.before(box.Row), p.cols.before(box.Col)
	return tensor.Box{Row: row, Col: col, Rows: p.rows.before(box.Row+box.Rows) - row, Cols: p.cols.before(box.Col+box.Cols) - col}
}

type readMethod[T tensor.Float] func(tensor.Tensor, context.Context, tensor.Region, []T) error

func fillJoined[T tensor.Float](ctx context.Context, j *joined, box tensor.Box, dst []T, read readMethod[T]) error {
	for row, end := box.Row, box.Row+box.Rows; row < end; {
		inMatrix := tensor.Box{Row: row % j.height, Col: box.Col, Cols: box.Cols}
		inMatrix.Rows = min(end-row, j.height-inMatrix.Row)
		for _, p := range j.matrices[row/j.height] {
			if err := fillPiece(ctx, p, j.width, inMatrix, dst, read); err != nil {
				return err
			}
		}
		row, dst = row+inMatrix.Rows, dst[inMatrix.Count():]
	}
	return nil
}

// fillPiece writes a piece's cells of a box of its matrix, in one read.
func fillPiece[T tensor.Float](ctx context.Context, p piece, width int64, box tensor.Box, dst []T, read readMethod[T]) error {
	own := p.within(box)
	if own.Count() == 0 {
		return nil
	}
	region := own.Within(p.cols.before(width))
	first, last := p.rows.place(own.Row), p.rows.place(own.Row+own.Rows-1)
	if own.Cols == box.Cols && last-first == own.Rows-1 {
		return read(p.values, ctx, region, dst[(first-box.Row)*box.Cols:][:own.Count()])
	}
	values, release := tensor.Scratch[T](own.Count())
	defer release()
	if err := read(p.values, ctx, region, values); err != nil {
		return err
	}
	for row := range own.Rows {
		out := dst[(p.rows.place(own.Row+row)-box.Row)*box.Cols:][:box.Cols]
		scatter(out, values[row*own.Cols:][:own.Cols], p.cols, own.Col, box.Col)
	}
	return nil
}

// scatter copies values, which begin at the nth of the columns, into a row that begins at a column of the matrix.
func scatter[T tensor.Float](row, values []T, cols lines, nth, start int64) {
	at, length := cols.place(nth)-start, cols.Length-nth%cols.Length
	for len(values) > 0 {
		length = min(length, int64(len(values)))
		copy(row[at:], values[:length])
		values, at = values[length:], at+length+cols.Period-cols.Length
		length = cols.Length
	}
}
