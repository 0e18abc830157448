package measure

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"math/cmplx"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	wordBytes = 8
	// wordsPerStep take about as long in plain Go as a step of the kernels does.
	wordsPerStep = 256 << 10
)

// needsWords reports whether both sides are stored in a way that float64 would hide changes of: a 64-bit integer has
// more digits, and a complex value reads as its magnitude.
func needsWords(o Operands) bool {
	_, lendsA := o.A.(tensor.RawLender)
	_, lendsB := o.B.(tensor.RawLender)
	isLong := func(dtype tensor.DType) bool { return dtype == tensor.I64 || dtype == tensor.U64 }
	a, b := o.A.DType(), o.B.DType()
	return lendsA && lendsB && ((isLong(a) && isLong(b)) || (a == tensor.C64 && b == tensor.C64))
}

func passOverWords(a, b tensor.Matrix, whole tensor.Box) pass {
	add := addComplex
	if a.Tensor.DType().IsInteger() {
		add = integerAdder(a.Tensor.DType() == tensor.I64, b.Tensor.DType() == tensor.I64)
	}
	step := func(ctx context.Context, box tensor.Box) ([]piece, error) {
		wordsA, err := readWords(ctx, a, box)
		if err != nil {
			return nil, err
		}
		wordsB, err := readWords(ctx, b, box)
		if err != nil {
			return nil, err
		}
		measured, across := newPiece(box), tilesAlong(box.Cols)
		for i := range box.Count() {
			row, col := i/box.Cols/stats.TileSide, i%box.Cols/stats.TileSide
			add(&measured.tiles[row*across+col], wordsA[i], wordsB[i])
		}
		return []piece{measured}, nil
	}
	return pass{cut: whole.CutInto(wordsPerStep, stats.TileSide), pairBytes: 2 * wordBytes, step: step}
}

func readWords(ctx context.Context, matrix tensor.Matrix, box tensor.Box) ([]uint64, error) {
	words := make([]uint64, 0, box.Count())
	// A loan includes whatever lies between its rows.
	rowsAtOnce := max(compute.StepBytes/wordBytes/matrix.Layout.Cols, 1)
	for row := int64(0); row < box.Rows; row += rowsAtOnce {
		region := matrix.Region(tensor.Box{Row: box.Row + row, Col: box.Col, Rows: min(rowsAtOnce, box.Rows-row), Cols: box.Cols})
		err := matrix.Tensor.(tensor.RawLender).LendRaw(ctx, region, func(data []byte) error {
			for run := range region.Rows {
				for col := range region.Cols {
					words = append(words, binary.LittleEndian.Uint64(data[(run*region.Stride+col)*wordBytes:]))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return words, nil
}

// long is an integer of 128 bits in two's complement, which holds any difference of two of 64.
type long struct{ high, low uint64 }

func longOf(word uint64, isSigned bool) long {
	if isSigned && int64(word) < 0 {
		return long{math.MaxUint64, word}
	}
	return long{0, word}
}

func (l long) minus(other long) long {
	low, borrow := bits.Sub64(l.low, other.low, 0)
	return long{l.high - other.high - borrow, low}
}

func (l long) float() float64 {
	if int64(l.high) < 0 {
		return -long{}.minus(l).float()
	}
	return float64(l.high)*0x1p64 + float64(l.low)
}

func integerAdder(isSignedA, isSignedB bool) func(*stats.Pair, uint64, uint64) {
	return func(pair *stats.Pair, wordA, wordB uint64) {
		a, b := longOf(wordA, isSignedA), longOf(wordB, isSignedB)
		pair.AddChange(a.float(), b.float(), b.minus(a).float(), a != b, a == b)
	}
}

func addComplex(pair *stats.Pair, wordA, wordB uint64) {
	valueOf := func(word uint64) complex128 {
		return complex128(complex(math.Float32frombits(uint32(word)), math.Float32frombits(uint32(word>>32))))
	}
	a, b := cmplx.Abs(valueOf(wordA)), cmplx.Abs(valueOf(wordB))
	if math.IsNaN(b-a) || math.IsInf(b-a, 0) {
		pair.Add(a, b)
		return
	}
	pair.AddChange(a, b, b-a, valueOf(wordA) != valueOf(wordB), wordA == wordB)
}
