package quant

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func storedAs(dtype tensor.DType, shape tensor.Shape, values any) tensor.Tensor {
	file := storage.NewMemoryFile("plane", testkit.Must(binary.Append(nil, binary.LittleEndian, values)))
	return tensor.NewStored(file, file.Identity(), 0, dtype, shape)
}

func randomShape(random *rand.Rand, leastRank int) (shape tensor.Shape) {
	for range leastRank + random.IntN(5-leastRank) {
		shape = append(shape, 1+random.Int64N(5))
	}
	if len(shape) > 0 {
		shape[len(shape)-1] = 1 + random.Int64N(80)
	}
	return shape
}

func TestUnpackReadsWhatWasWrittenBitByBit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		packing := Packing{Bits: 1 + random.IntN(8), Signed: random.IntN(2) == 0, Layout: Layout(random.IntN(3))}
		if packing.Shape = randomShape(random, 0); packing.Layout == DownColumns {
			packing.Shape = randomShape(random, 2)
		}
		dtype := []tensor.DType{tensor.U8, tensor.I16, tensor.U32, tensor.I64}[random.IntN(4)]
		wordBits, bits := int64(dtype.Bits()), int64(packing.Bits)
		rows, width := rowsAndWidth(packing.Shape)
		rowWords := tensor.CeilDiv(width*bits, wordBits) + random.Int64N(2)
		data := make([]byte, rows*rowWords*wordBits/8)
		want := make([]float32, rows*width)
		for position := range rows * width {
			code, row, col := random.Int64N(1<<bits), position/width, position%width
			for bit := range bits {
				at := position*bits + bit
				switch inRow := col*bits + bit; packing.Layout {
				case AlongRows:
					at = row*rowWords*wordBits + inRow
				case DownColumns:
					height := packing.Shape[len(packing.Shape)-2]
					at = ((row/height*rowWords+inRow/wordBits)*height+row%height)*wordBits + inRow%wordBits
				}
				data[at/8] |= byte(code >> bit & 1 << (at % 8))
			}
			if packing.Signed {
				code = code << (64 - bits) >> (64 - bits)
			}
			want[position] = float32(code)
		}
		codes := testkit.Must(Unpack(tensor.Plane{Role: "packed", Tensor: storedAs(dtype, tensor.Shape{rows * rowWords}, data)}, packing))
		if got := tensortest.Float32s(t, codes); !slices.Equal(got, want) {
			t.Fatalf("%+v in %s gives %v, want %v", packing, dtype, got, want)
		}
		checkRegions(t, codes)
	}
}

func TestEachValueTakesTheFactorsOfItsBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range uint64(200) {
		shape := randomShape(random, 0)
		scheme := Scheme{Packed: Factor{Stored: storedAs(tensor.F32, shape, testkit.Normal(trial, shape.Count()))}}
		if trial%2 == 0 { // bytes go from codes to values in one step
			codes := make([]byte, shape.Count())
			for i := range codes {
				codes[i] = byte(random.UintN(256)) &^ 0x20 // no NaN
			}
			dtype := []tensor.DType{tensor.I8, tensor.U8, tensor.F8E4M3, tensor.F8E5M2}[random.IntN(4)]
			scheme.Packed.Stored = storedAs(dtype, shape, codes)
		}
		var grid tensor.Shape
		for _, size := range shape {
			block := []int64{random.Int64N(size + 1), 1, 16}[random.IntN(3)]
			scheme.Blocks, grid = append(scheme.Blocks, block), append(grid, 1)
			if block > 0 {
				grid[len(grid)-1] = tensor.CeilDiv(size, block)
			}
		}
		var groups []int32
		for len(shape) > 0 && trial%3 == 0 && int64(len(groups)) < last(shape) {
			groups = append(groups, random.Int32N(int32(last(grid))))
			scheme.Groups.Stored = storedAs(tensor.I32, shape[len(shape)-1:], groups)
		}
		for i, factor := range []*Factor{&scheme.Scales, &scheme.Zeros, &scheme.Biases} {
			factor.Stored = storedAs(tensor.F32, grid, testkit.Normal(trial+uint64(1000*i+1000), grid.Count()))
		}
		result := testkit.Must(Dequantise(scheme))
		codes, scales := tensortest.Float32s(t, scheme.Packed.Stored), tensortest.Float32s(t, scheme.Scales.Stored)
		zeroPoints, biases := tensortest.Float32s(t, scheme.Zeros.Stored), tensortest.Float32s(t, scheme.Biases.Stored)
		for position, got := range tensortest.Float32s(t, result) {
			index := shape.Coordinates(int64(position))
			for axis, block := range scheme.Blocks {
				switch {
				case groups != nil && axis == len(shape)-1:
					index[axis] = int64(groups[index[axis]])
				case block > 0:
					index[axis] /= block
				default:
					index[axis] = 0
				}
			}
			block, _ := grid.Position(index)
			if want := float32((codes[position]-zeroPoints[block])*scales[block]) + biases[block]; got != want {
				t.Fatalf("%v in blocks of %v: value %d is %v, want %v", shape, scheme.Blocks, position, got, want)
			}
		}
		checkRegions(t, result)
	}
}

func TestSchemesThatDoNotFitAreRefused(t *testing.T) {
	bytes := Factor{Stored: storedAs(tensor.U8, tensor.Shape{4, 6}, make([]byte, 24))}
	three := Factor{Stored: storedAs(tensor.F32, tensor.Shape{3}, make([]float32, 3))}
	for name, scheme := range map[string]Scheme{
		"too many codes":    {Packed: bytes, Packing: Packing{Shape: tensor.Shape{4, 13}, Bits: 4}},
		"too many for flat": {Packed: bytes, Packing: Packing{Shape: tensor.Shape{49}, Bits: 4, Layout: Flat}},
		"negative shape":    {Packed: bytes, Packing: Packing{Shape: tensor.Shape{-4, -6}, Bits: 8}},
		"wide codes":        {Packed: bytes, Packing: Packing{Shape: tensor.Shape{4, 1}, Bits: 9}},
		"too few scales":    {Packed: bytes, Scales: three, Blocks: []int64{1, 0}},
		"rank of blocks":    {Packed: bytes, Scales: three, Blocks: []int64{2}},
		"short index":       {Packed: bytes, Scales: three, Groups: three},
		"few levels":        {Packed: bytes, Levels: three},
		"global scales":     {Packed: bytes, GlobalScale: three},
		"other count":       {Packed: bytes, Shape: tensor.Shape{5, 5}},
		"turned vector":     {Packed: three, Transposed: true},
	} {
		if _, err := Dequantise(scheme); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestAGroupIndexOutOfRangeFailsTheRead(t *testing.T) {
	for _, group := range []int32{-1, 2} {
		pair := Factor{Stored: storedAs(tensor.F32, tensor.Shape{2}, []float32{1, 2})}
		index := Factor{Name: "g_idx", Stored: storedAs(tensor.I32, tensor.Shape{2}, []int32{0, group})}
		result := testkit.Must(Dequantise(Scheme{Packed: pair, Scales: pair, Groups: index}))
		testkit.WantError(t, result.Read32(t.Context(), tensor.Run(0, 2), make([]float32, 2)), "g_idx", "there are 2 groups")
	}
}
