package ggml

import (
	"context"
	"slices"
	"strings"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	// largestLoan bounds the stored bytes that one read holds at a time.
	largestLoan = 4 << 20
	// largestSkippedGap is the most bytes between the rows of a box that are taken along to save a read.
	largestSkippedGap = 32 << 10
)

// Bytes is the size of a tensor whose rows are whole blocks.
func (t *Type) Bytes(shape tensor.Shape) int64 {
	return shape.Count() / int64(t.BlockValues) * int64(t.BlockBytes)
}

// Holds reports whether the rows of a shape are whole blocks.
func (t *Type) Holds(shape tensor.Shape) bool {
	return t.BlockValues == 1 || (len(shape) > 0 && shape[len(shape)-1]%int64(t.BlockValues) == 0)
}

// Tensor describes the blocks at offset in file, whose cache identity is source. The caller has checked that the type
// Holds the shape, and that the bytes exist.
func (t *Type) Tensor(file storage.File, source string, offset int64, shape tensor.Shape) tensor.Tensor {
	if t.coding == nil {
		return tensor.NewStored(file, source, offset, t.Name, shape)
	}
	p := &packed{Type: t, shape: shape, rowBlocks: shape[len(shape)-1] / int64(t.BlockValues)}
	p.bytes = tensor.NewStored(file, source, offset, tensor.U8, p.shapeWith(t.BlockBytes))
	codeType, _ := t.coding.codes()
	aspects := []tensor.Plane{
		p.aspect("codes", stage{codeType, t.BlockValues, (*decoder).readCodes}),
		p.aspect("scales", stage{tensor.F32, t.scale.perBlock(), (*decoder).readScales}),
	}
	if t.bias != nil {
		aspects = append(aspects, p.aspect("biases", stage{tensor.F32, t.bias.perBlock(), (*decoder).readBiases}))
	}
	recipe := p.recipe("values", stage{t.Name, t.BlockValues, (*decoder).readValues})
	recipe.Aspects, recipe.Explain = aspects, p.explain
	recipe.Grouping = &tensor.Grouping{
		Rows: 1, Cols: int64(t.BlockValues / t.scale.perBlock()),
		Scales: tensor.NewComputed(p.recipe("scale of each value", stage{tensor.F32, t.BlockValues, (*decoder).spreadScales})),
		Limits: p.limits(),
	}
	return tensor.NewComputed(recipe)
}

// packed is the blocks of one tensor.
type packed struct {
	*Type
	shape     tensor.Shape
	rowBlocks int64
	bytes     *tensor.Stored
}

func (p *packed) shapeWith(perBlock int) tensor.Shape {
	shape := slices.Clone(p.shape)
	shape[len(shape)-1] = p.rowBlocks * int64(perBlock)
	return shape
}

func (p *packed) aspect(role string, s stage) tensor.Plane {
	return tensor.Plane{Role: role, Tensor: tensor.NewComputed(p.recipe(role, s))}
}

func (p *packed) recipe(role string, s stage) tensor.Recipe {
	return tensor.Recipe{
		Shape:  p.shapeWith(s.perBlock),
		DType:  s.dtype,
		Key:    "ggml " + string(p.Name) + " " + role,
		Inputs: []tensor.Plane{{Role: "packed", Tensor: p.bytes}},
		Fill:   func(ctx context.Context, box tensor.Box, dst []float32) error { return p.fill(ctx, s, box, dst) },
	}
}

// fill borrows the blocks under a box in pieces: some rows at a time, or a part of one long row.
func (p *packed) fill(ctx context.Context, s stage, box tensor.Box, dst []float32) error {
	perBlock, blockBytes := int64(s.perBlock), int64(p.BlockBytes)
	width := p.rowBlocks * perBlock
	if box.Cols == width {
		// Whole rows are one run of blocks, which keeps the batches full however short a row is.
		box = tensor.Box{Col: box.Row * width, Rows: 1, Cols: box.Count()}
	}
	loanBlocks, rowBytes := largestLoan/blockBytes, p.rowBlocks*blockBytes
	rowsAtOnce := int64(1)
	if (width-box.Cols)/perBlock*blockBytes <= largestSkippedGap {
		rowsAtOnce = max(1, largestLoan/rowBytes)
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	d := decoders[p.Type]()
	for row := int64(0); row < box.Rows; row += rowsAtOnce {
		for col := int64(0); col < box.Cols; col += loanBlocks * perBlock {
			first, count := box.Col+col, min(loanBlocks*perBlock, box.Cols-col)
			skip := first % perBlock
			stored := tensor.Box{
				Row: box.Row + row, Rows: min(rowsAtOnce, box.Rows-row),
				Col: first / perBlock * blockBytes, Cols: tensor.CeilDiv(skip+count, perBlock) * blockBytes,
			}
			err := p.bytes.LendRaw(ctx, stored.Within(rowBytes), func(data []byte) error {
				for run := range stored.Rows {
					p.decodeRun(d, s, b, dst[(row+run)*box.Cols+col:][:count], data[run*rowBytes:], int(skip))
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// decodeRun fills dst with consecutive numbers of some blocks, leaving out the first skip.
func (t *Type) decodeRun(d *decoder, s stage, b *batch, dst []float32, blocks []byte, skip int) {
	for len(dst) > 0 {
		count := min(len(dst)/s.perBlock, t.batchBlocks())
		if skip == 0 && count > 0 {
			s.read(d, b, dst[:count*s.perBlock], blocks)
			dst, blocks = dst[count*s.perBlock:], blocks[count*t.BlockBytes:]
			continue
		}
		s.read(d, b, b.spare[:s.perBlock], blocks)
		dst, blocks = dst[copy(dst, b.spare[skip:s.perBlock]):], blocks[t.BlockBytes:]
		skip = 0
	}
}

func (p *packed) explain(ctx context.Context, position int64) (tensor.Scalar, error) {
	file, span := p.bytes.Location()
	start := span.Offset + position/int64(p.BlockValues)*int64(p.BlockBytes)
	block := make([]byte, p.BlockBytes)
	if err := file.ReadAt(ctx, block, start); err != nil {
		return tensor.Scalar{}, err
	}
	i := int(position % int64(p.BlockValues))
	level := p.coding.explain(block, i)
	scalar := tensor.Scalar{File: file.Name(), Offset: start + int64(level.offset), Formula: level.formula, Terms: level.terms}
	var definitions []string
	apply := func(operator, label string, f *factor) {
		terms, definition := f.explain(label, block, i*f.perBlock()/p.BlockValues)
		scalar.Formula += " " + operator + " " + label
		scalar.Terms = append(scalar.Terms, terms...)
		if definition != "" {
			definitions = append(definitions, definition)
		}
	}
	apply("×", "scale", &p.scale)
	if p.bias != nil && p.bias.subtracted {
		apply("−", "minimum", p.bias)
	} else if p.bias != nil {
		apply("+", "minimum", p.bias)
	}
	if len(definitions) > 0 {
		scalar.Formula += ", where " + strings.Join(definitions, " and ")
	}
	return scalar, nil
}
