package quant

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// Layout says how codes are laid into streams. In a stream, code n takes bits n·b to n·b + b − 1, counted from
// the low bit of the first byte.
type Layout uint8

const (
	// AlongRows gives each row its own stream. The rows share the stored words equally, and may end in padding.
	AlongRows Layout = iota
	// Flat is one stream over the whole tensor.
	Flat
	// DownColumns takes row r of each matrix from column r of its stored words. Transpose gives it as stored.
	DownColumns
	// acrossRows is BitNet's: the fields of a byte belong to one column, in rows that lie the stored height apart.
	acrossRows
)

// Packing says how a tensor's bytes hold codes.
type Packing struct {
	Shape  tensor.Shape // of the codes
	Bits   int          // 1 to 8
	Signed bool         // two's complement
	Float  tensor.DType // if the codes are small floats: F4, F8_E4M3, F8_E8M0…
	Layout Layout
	// HighNibbleFirst is bitsandbytes' order of the two 4-bit codes in a byte.
	HighNibbleFirst bool

	dialect dialect
}

// codes reads any box of packed codes.
type codes struct {
	Packing
	words words
	width int64 // codes in a row
	rows  int64
	table *unpack.Levels
	key   string
}

// Unpack returns the codes in a tensor's bytes, of a type such as U4 or I2. The error says what does not fit.
func Unpack(packed tensor.Plane, packing Packing) (tensor.Tensor, error) {
	c, err := newCodes(packed.Tensor, packing)
	if err != nil {
		return nil, err
	}
	return tensor.NewComputed(c.recipe(packed)), nil
}

func newCodes(packed tensor.Tensor, packing Packing) (*codes, error) {
	c := &codes{Packing: packing, words: wordsOf(packed)}
	if c.HighNibbleFirst {
		c.dialect = highNibbleFirst
	}
	switch {
	case c.Bits < 1 || c.Bits > 8:
		return nil, fmt.Errorf("codes of %d bits are not decoded", c.Bits)
	case c.Float != "" && (c.Float.Bits() != c.Bits || !c.Float.Decodable() && c.Float != tensor.F6E2M3):
		return nil, fmt.Errorf("%s codes of %d bits are not decoded", c.Float, c.Bits)
	case c.words.size == 0:
		return nil, fmt.Errorf("codes cannot be taken from values of type %s", packed.DType())
	case !c.Shape.Countable():
		return nil, errors.New("the shape of the codes is negative or too large")
	}
	c.rows, c.width = rowsAndWidth(c.Shape)
	if !c.fit() {
		return nil, fmt.Errorf("%s values of %s do not hold %s codes of %d bits", packed.Shape(), packed.DType(), c.Shape, c.Bits)
	}
	c.table = levelsOf(packing)
	c.key = string(appendSizes([]byte(c.dtype()), c.width, int64(c.Layout), int64(c.dialect)))
	if c.dialect == lessOne && 8%c.Bits != 0 {
		c.table = lessOneOfThreeBits
	}
	return c, nil
}

// rowsAndWidth sees a shape as rows of its last axis.
func rowsAndWidth(shape tensor.Shape) (rows, width int64) {
	if len(shape) == 0 {
		return 1, 1
	}
	return shape[:len(shape)-1].Count(), shape[len(shape)-1]
}

func (c *codes) fit() bool {
	stored := c.words.count()
	switch {
	case c.Shape.Count() == 0:
		return true
	case c.Layout == DownColumns && len(c.Shape) < 2:
		return false
	case c.Layout == Flat:
		return c.wordsFor(c.Shape.Count()) <= stored
	case c.Layout == acrossRows:
		return c.words.size == 1 && stored%c.width == 0 && c.rows <= stored/c.width*int64(8/c.Bits)
	}
	return stored%c.rows == 0 && c.wordsFor(c.width) <= stored/c.rows
}

// bitOf is where code n of a stream begins.
func (c *codes) bitOf(n int64) int64 {
	bits := int64(c.Bits)
	if c.dialect == wholeCodes {
		return n/(32/bits)*32 + n%(32/bits)*bits
	}
	return n * bits
}

// wordsFor counts the words that hold the first n codes of a stream.
func (c *codes) wordsFor(n int64) int64 {
	return tensor.CeilDiv(c.bitOf(n-1)+int64(c.Bits), 8*c.words.size)
}

func (c *codes) recipe(packed tensor.Plane) tensor.Recipe {
	return tensor.Recipe{
		Shape: c.Shape, DType: c.dtype(), Key: c.key, Inputs: []tensor.Plane{packed},
		Fill: c.fill,
		Explain: func(ctx context.Context, position int64) (tensor.Scalar, error) {
			scalar, _, err := c.explain(ctx, position)
			return scalar, err
		},
	}
}

func (c *codes) dtype() tensor.DType {
	switch {
	case c.Float != "":
		return c.Float
	case c.Signed:
		return dtypeOf("I", c.Bits)
	}
	return dtypeOf("U", c.Bits)
}

func dtypeOf(family string, bits int) tensor.DType { return tensor.DType(family + strconv.Itoa(bits)) }

// fill writes the levels of a box of codes.
func (c *codes) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	unpacked, release := tensor.Scratch[byte](box.Count())
	defer release()
	if err := c.read(ctx, box, unpacked); err != nil {
		return err
	}
	c.table.LookUp(dst[:box.Count()], unpacked)
	return nil
}

// read writes a box of codes, one to a byte.
func (c *codes) read(ctx context.Context, box tensor.Box, dst []byte) error {
	if c.Layout == acrossRows {
		return c.readAcrossRows(ctx, box, dst)
	}
	wordBits := 8 * c.words.size
	first, stride := box.Col, c.words.count()/c.rows
	if c.Layout == Flat {
		first, stride = box.Row*c.width+box.Col, c.bitOf(c.width)/wordBits
		if c.bitOf(c.width)%wordBits != 0 && box.Rows > 1 {
			return c.readRagged(ctx, box, dst)
		}
	}
	firstWord := c.bitOf(first) / wordBits
	region := tensor.Region{Start: firstWord, Rows: box.Rows, Cols: c.wordsFor(first+box.Cols) - firstWord, Stride: stride}
	if c.Layout == AlongRows {
		region.Start += box.Row * stride
	}
	data, release := tensor.Scratch[byte](region.Count()*c.words.size + streamSlack)
	defer release()
	if err := c.readStreams(ctx, box.Row, region, data); err != nil {
		return err
	}
	if box.Cols*int64(c.Bits) == region.Cols*wordBits {
		// The pieces end with their words, so together they are one stream.
		c.decode(dst[:box.Count()], data, 0)
		return nil
	}
	for row := range box.Rows {
		c.decode(dst[row*box.Cols:][:box.Cols], data[row*region.Cols*c.words.size:], c.bitOf(first)%wordBits)
	}
	return nil
}

// readRagged serves a flat stream whose rows begin at different bits of a word.
func (c *codes) readRagged(ctx context.Context, box tensor.Box, dst []byte) error {
	if box.Cols == c.width {
		return c.read(ctx, tensor.Box{Row: box.Row, Rows: 1, Cols: box.Count()}, dst)
	}
	for row := range box.Rows {
		run := tensor.Box{Row: box.Row + row, Col: box.Col, Rows: 1, Cols: box.Cols}
		if err := c.read(ctx, run, dst[row*box.Cols:]); err != nil {
			return err
		}
	}
	return nil
}

// readStreams writes a piece of each row's stream to data.
func (c *codes) readStreams(ctx context.Context, firstRow int64, region tensor.Region, data []byte) (err error) {
	if c.Layout == DownColumns {
		err = c.readColumns(ctx, tensor.Box{Row: firstRow, Col: region.Start, Rows: region.Rows, Cols: region.Cols}, data)
	} else {
		err = c.words.read(ctx, region, data)
	}
	if c.dialect == lessOne && 8%c.Bits == 0 {
		addOnes(data, c.words.size, c.Bits)
	}
	return err
}

// readColumns reads a box of words as if each matrix of them had been stored transposed.
func (c *codes) readColumns(ctx context.Context, box tensor.Box, data []byte) error {
	height := c.Shape[len(c.Shape)-2]
	for part := range storedBoxes(box, c.words.count()/c.rows, height) {
		size := part.Count() * c.words.size
		stored, release := tensor.Scratch[byte](size)
		err := c.words.read(ctx, part.Within(height), stored)
		transposeWords(data, stored, part.Rows, part.Cols, c.words.size)
		if release(); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}

func (c *codes) decode(dst, stream []byte, bit int64) {
	if c.dialect != wholeCodes {
		c.dialect.decode(dst, stream, int(bit), c.Bits)
		return
	}
	for ; len(dst) > 0; stream, bit = stream[4:], 0 {
		count := min(len(dst), (32-int(bit))/c.Bits)
		plain.decodeSingly(dst[:count], stream, int(bit), c.Bits)
		dst = dst[count:]
	}
}

func (c *codes) readAcrossRows(ctx context.Context, box tensor.Box, dst []byte) error {
	height := c.words.count() / c.width
	for row, end := box.Row, box.Row+box.Rows; row < end; {
		band := tensor.Box{Row: row % height, Col: box.Col, Rows: min(end-row, height-row%height), Cols: box.Cols}
		if err := c.words.read(ctx, band.Within(c.width), dst); err != nil {
			return err
		}
		keepField(dst[:band.Count()], c.Bits*int(row/height), c.Bits)
		dst, row = dst[band.Count():], row+band.Rows
	}
	return nil
}

// explain returns the code at a position, and a scalar with its term and the place of its word.
func (c *codes) explain(ctx context.Context, position int64) (scalar tensor.Scalar, code uint8, err error) {
	var unpacked [1]byte
	cell := tensor.Box{Row: position / c.width, Col: position % c.width, Rows: 1, Cols: 1}
	if err := c.read(ctx, cell, unpacked[:]); err != nil {
		return scalar, 0, err
	}
	code = unpacked[0]
	term := tensor.Term{Label: "code", Value: float64(code), Bits: fmt.Sprintf("%0*b", c.Bits, code)}
	if c.Signed {
		term.Value = float64(c.table.Of(code))
	}
	word, err := c.words.Scalar(ctx, c.wordOf(cell.Row, cell.Col)*c.words.perWord)
	return tensor.Scalar{File: word.File, Offset: word.Offset, Terms: []tensor.Term{term}}, code, err
}

// wordOf is the stored word in which a code begins.
func (c *codes) wordOf(row, col int64) int64 {
	wordBits := 8 * c.words.size
	switch c.Layout {
	case Flat:
		return c.bitOf(row*c.width+col) / wordBits
	case DownColumns:
		return storedPosition(row, c.bitOf(col)/wordBits, c.words.count()/c.rows, c.Shape[len(c.Shape)-2])
	case acrossRows:
		return (row*c.width + col) % c.words.count()
	}
	return row*(c.words.count()/c.rows) + c.bitOf(col)/wordBits
}
