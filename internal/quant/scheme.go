// Package quant sees through packed weights. A Scheme says how values follow from stored planes, and Fold finds
// the schemes among a checkpoint's tensors.
package quant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"tensormorph/internal/tensor"
)

// Factor is a tensor of a scheme, or a constant in its place. The zero Factor is absent.
type Factor struct {
	Name   string        // in the checkpoint
	Stored tensor.Tensor // becomes a plane
	// Values are the numbers that Stored holds, if it is packed or turned. Without Stored they are built in.
	Values tensor.Tensor
	// Constant applies if nothing is stored.
	Constant float32
}

func (f Factor) values() tensor.Tensor {
	if f.Values != nil {
		return f.Values
	}
	return f.Stored
}

func (f Factor) present() bool { return f.values() != nil || f.Constant != 0 }

// Scheme describes value = (level(code) − zero) × scale + bias.
type Scheme struct {
	DType tensor.DType // the scheme's short name
	// Packed holds the codes. With no Packing.Bits its values are the codes, in Packing.Shape if that is given.
	Packed  Factor
	Packing Packing
	// Levels is a table of what the codes stand for, if they are not plain numbers.
	Levels Factor

	// Scales, Zeros and Biases hold one value, or one for each block in row-major order, in any shape.
	Scales, Zeros, Biases Factor
	// Blocks says for each axis how many positions share a scale, with 0 for all of them: {1, 0} is a scale for each
	// row, {1, 64} groups of 64 along rows. Blocks at the far edges may be partial. Nil is one scale for everything.
	Blocks []int64
	// Groups gives each position of the last axis its block, in place of the last of Blocks.
	Groups Factor

	// GlobalScale multiplies the scales, or with DivideByGlobal divides them. It is one number, or one for each
	// matrix of a stack.
	GlobalScale    Factor
	DivideByGlobal bool
	// DivideByScale puts ÷ in the place of ×.
	DivideByScale bool

	// Shape, if given, is the result's, for blocks that run across the ends of rows.
	Shape tensor.Shape
	// Transposed exchanges the last two axes of the result. All else is said of the tensor before that.
	Transposed bool
	// Others are further stored planes, whose bytes count.
	Others []tensor.Plane

	// title, if given, settles how each factor's Values follow from what is stored, and stands for their identities.
	title string
	// orderedGroupSize is set where the config says that Groups only counts up, once every so many positions.
	orderedGroupSize int64
	// usedCodes is the lowest and the highest whole code, for a scheme that uses fewer than its packing could hold.
	usedCodes *[2]float32
}

// Dequantise returns the tensor that a scheme describes, and reads nothing. The error says what does not fit.
func Dequantise(scheme Scheme) (tensor.Tensor, error) {
	d := &dequantiser{Scheme: scheme, shape: scheme.Packing.Shape}
	if d.shape == nil {
		d.shape = d.Packed.values().Shape()
	}
	if err := d.findCodes(); err != nil {
		return nil, err
	}
	if err := d.findGrid(); err != nil {
		return nil, err
	}
	result := d.shape
	if scheme.Shape != nil {
		result = scheme.Shape
	}
	if !result.Countable() || result.Count() != d.shape.Count() {
		return nil, fmt.Errorf("%s codes do not make a tensor of %s", d.shape, result)
	}
	if scheme.Transposed && len(result) < 2 {
		return nil, errors.New("only a matrix can be transposed")
	}
	recipe := tensor.Recipe{
		Shape: d.shape, DType: d.DType, Key: d.key(), Inputs: d.planes(), Fill: d.fill, Explain: d.explain,
	}
	if scheme.Packing.Bits != 0 {
		recipe.Aspects = []tensor.Plane{{Role: "codes", Tensor: scheme.arrange(d.plainCodes())}}
	}
	recipe.Grouping = d.grouping(recipe)
	return scheme.arrange(recipe), nil
}

// arrange gives a recipe for the stored order the result's shape and orientation.
func (s *Scheme) arrange(recipe tensor.Recipe) tensor.Tensor {
	if s.Shape != nil {
		whole := tensor.NewComputed(recipe)
		_, width := rowsAndWidth(s.Shape)
		recipe.Shape = s.Shape
		recipe.Fill = func(ctx context.Context, box tensor.Box, dst []float32) error {
			return whole.Read32(ctx, box.Within(width), dst)
		}
	}
	if s.Transposed {
		recipe = transposed(recipe)
	}
	return tensor.NewComputed(recipe)
}

// dequantiser is a Scheme that has been checked.
type dequantiser struct {
	Scheme
	shape tensor.Shape
	width int64
	codes *codes // nil if the codes are read as the values of Packed
	// block and grid hold, for each axis, the size of a block and the number of them.
	block, grid         tensor.Shape
	blocksAreOneRowHigh bool
}

func (d *dequantiser) findCodes() (err error) {
	packing, packed := d.Packing, d.Packed.values()
	if packing.Bits == 0 {
		if !d.shape.Countable() || packed.Shape().Count() != d.shape.Count() {
			return fmt.Errorf("%s codes do not make a tensor of %s", packed.Shape(), d.shape)
		}
		_, lends := packed.(tensor.RawLender)
		bytes := packed.DType() == tensor.U8 || packed.DType() == tensor.I8
		if !d.Levels.present() && (!lends || !bytes) {
			return nil
		}
		packing = Packing{Shape: d.shape, Bits: 8, Signed: packed.DType() == tensor.I8, Layout: Flat}
	}
	packing.Shape = d.shape
	if d.codes, err = newCodes(packed, packing); err != nil {
		return err
	}
	if table := d.Levels.values(); table != nil && table.Shape().Count() != 1<<packing.Bits {
		return fmt.Errorf("codes of %d bits cannot have %s levels", packing.Bits, table.Shape())
	}
	return nil
}

func (d *dequantiser) findGrid() error {
	if d.Blocks != nil && len(d.Blocks) != len(d.shape) || slices.ContainsFunc(d.Blocks, isNegative) {
		return fmt.Errorf("blocks of %s do not fit a tensor of %s", tensor.Shape(d.Blocks), d.shape)
	}
	_, d.width = rowsAndWidth(d.shape)
	rank := max(len(d.shape), 1)
	d.block, d.grid = slices.Repeat(tensor.Shape{1}, rank), slices.Repeat(tensor.Shape{1}, rank)
	for axis, size := range d.shape {
		d.block[axis] = max(size, 1)
		if d.Blocks != nil && d.Blocks[axis] > 0 {
			d.block[axis] = min(d.Blocks[axis], d.block[axis])
		}
		d.grid[axis] = tensor.CeilDiv(size, d.block[axis])
	}
	d.blocksAreOneRowHigh = d.block[:rank-1].Count() == 1
	if groups := d.Groups.values(); groups != nil {
		if groups.Shape().Count() != d.width || d.Scales.values() == nil {
			return fmt.Errorf("a group index of %s does not fit a tensor of %s", groups.Shape(), d.shape)
		}
		d.grid[rank-1] = d.Scales.values().Shape().Count() / max(1, d.grid[:rank-1].Count())
	}
	for _, factor := range []Factor{d.Scales, d.Zeros, d.Biases} {
		if t := factor.values(); t != nil && t.Shape().Count() != 1 && t.Shape().Count() != d.grid.Count() {
			return fmt.Errorf("%s values do not fit %s blocks", t.Shape(), d.grid)
		}
	}
	if t := d.GlobalScale.values(); t != nil && t.Shape().Count() != 1 && t.Shape().Count() != d.grid[:max(rank-2, 0)].Count() {
		return fmt.Errorf("global scales of %s do not fit a tensor of %s", t.Shape(), d.shape)
	}
	return nil
}

func isNegative(size int64) bool { return size < 0 }

type roleFactor struct {
	role string
	*Factor
}

func (s *Scheme) factors() [7]roleFactor {
	return [...]roleFactor{
		{"packed", &s.Packed}, {"scales", &s.Scales}, {"zeros", &s.Zeros}, {"biases", &s.Biases},
		{"groups", &s.Groups}, {"levels", &s.Levels}, {"global_scale", &s.GlobalScale},
	}
}

func (s *Scheme) planes() []tensor.Plane {
	planes := make([]tensor.Plane, 0, 4)
	for _, factor := range s.factors() {
		if factor.Stored != nil {
			planes = append(planes, factor.plane(factor.role))
		}
	}
	return append(planes, s.Others...)
}

// key avoids fmt, which was most of the time that folding a large mixture of experts took.
func (d *dequantiser) key() string {
	key := append(make([]byte, 0, 128), d.title...)
	key = appendSizes(appendSizes(key, d.shape...), d.block...)
	key = strconv.AppendBool(strconv.AppendBool(key, d.DivideByScale), d.DivideByGlobal)
	if d.codes != nil {
		key = append(key, d.codes.key...)
	}
	for _, factor := range d.factors() {
		key = append(key, ',')
		switch {
		case factor.Values != nil && d.title == "":
			key = append(key, factor.Values.Identity().Key...)
		case factor.present():
			key = strconv.AppendFloat(key, float64(factor.Constant), 'g', -1, 32)
		}
	}
	return string(key)
}

func appendSizes(key []byte, sizes ...int64) []byte {
	for _, size := range sizes {
		key = strconv.AppendInt(append(key, ' '), size, 10)
	}
	return append(key, ';')
}

// plainCodes is the codes as numbers, even where they stand for floats.
func (d *dequantiser) plainCodes() tensor.Recipe {
	plain := *d.codes
	if plain.Float != "" {
		plain.Float = ""
		plain.table = levelsOf(plain.Packing)
	}
	return plain.recipe(d.Packed.plane("packed"))
}
