package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"tensormorph/internal/compute"
)

const (
	smallestBlock, largestBlock = 32, 256
	// The basis grows to at most mostBlocks blocks, mostVectors vectors and mostBasisValues values.
	mostBlocks, mostVectors, mostBasisValues = 24, 4096, 64 << 20
	// The values are compared at every second block from firstCheck on; fewer blocks would sketch the rest too
	// coarsely. usualBlocks is what a flat spectrum takes.
	firstCheck, usualBlocks = 8, 14
	// settled is the relative change below which a value counts as found. Values below faint times the largest are
	// held to that one's standard, since the iteration works with squares in float32.
	settled, faint = 1e-3, 1e-2
	// roomPerValue is how many vectors the basis must have room for, for each value that is wanted.
	roomPerValue = 4
)

// lanczos is a randomised block Krylov iteration on AᵀA, with full reorthogonalisation.
type lanczos struct {
	Engine
	lines  Lines
	random *rand.Rand
	// basis has orthonormal rows, and its Data has the capacity for all that may come.
	basis compute.Matrix[float32]
	// strips are the blocks' rows of basis × AᵀA × basisᵀ, each as far as its diagonal.
	strips []compute.Matrix[float32]
}

func blockFor(top int) int { return min(max(top, smallestBlock), largestBlock) }

func basisRoom(width int) int { return min(width, mostVectors, mostBasisValues/width) }

// MostEstimated is the largest top that EstimateSVD takes for lines of that width.
func MostEstimated(width int) int {
	if most := basisRoom(width) / roomPerValue; most >= smallestBlock {
		return most
	}
	return 0
}

// EstimateWork is about how many multiply-adds EstimateSVD takes.
func EstimateWork(count int64, width, top int) float64 {
	vectors := min(usualBlocks*blockFor(top), basisRoom(width))
	iterating := float64(width) * float64(vectors) * (2*float64(count) + 2.5*float64(vectors))
	return iterating + 2.5*EigenWork(vectors, top)
}

// EstimateSVD returns the top values and their vectors. No value is above the true one, but for rounding. A's values
// should be of moderate size, since their squares are summed in float32.
func (e Engine) EstimateSVD(ctx context.Context, l Lines, top int) (SVD, error) {
	var release func()
	l.name, release = e.Backend.NewName()
	defer release()
	size := blockFor(top)
	room := min(mostBlocks, basisRoom(l.Width)/size) * size
	krylov := lanczos{Engine: e, lines: l, random: newRandom(), basis: compute.NewMatrix[float32](room, l.Width).Band(0, 0)}
	eigen, err := krylov.iterate(ctx, top, size, room)
	if err != nil {
		return SVD{}, err
	}
	ritz, err := e.Vectors(ctx, eigen, len(eigen.Values))
	if err != nil {
		return SVD{}, err
	}
	directions, err := Multiply(ctx, e, Convert[float32](ritz.Band(0, top)), krylov.basis)
	if err != nil {
		return SVD{}, err
	}
	// One more reading, without squaring in float32, sharpens the small values.
	shared, releaseDirections := e.Backend.Keep(directions)
	defer releaseDirections()
	svd, err := e.ExactSVD(ctx, l.Along(e.Backend, shared), top)
	if err != nil {
		return SVD{}, err
	}
	svd.Rest = quadrature(eigen.Roots()[top:], ritz.Cut(top, 0, ritz.Rows, size))
	svd.Vectors, err = Multiply(ctx, e, svd.Vectors, directions)
	return svd, err
}

func (l *lanczos) iterate(ctx context.Context, top, size, room int) (_ Eigen, err error) {
	block := compute.NewMatrix[float32](size, l.lines.Width)
	fillNormal(block.Data, l.random)
	var before []float64
	for blocks := 1; ; blocks++ {
		if block, err = l.extend(ctx, block); err != nil {
			return Eigen{}, err
		}
		isFull := l.basis.Rows == room
		if !isFull && (blocks < firstCheck || blocks%2 != 0) {
			continue
		}
		eigen, err := l.Decompose(ctx, l.projected())
		if err != nil {
			return eigen, err
		}
		values := eigen.Roots()[:top]
		if isFull || (before != nil && haveSettled(before, values)) {
			return eigen, nil
		}
		before = values
	}
}

// extend adds what is new in block to the basis, and returns the next block.
func (l *lanczos) extend(ctx context.Context, block compute.Matrix[float32]) (_ compute.Matrix[float32], err error) {
	if block, err = l.orthonormalise(ctx, block); err != nil {
		return block, err
	}
	copy(l.basis.Data[l.basis.Rows*l.basis.Cols:], block.Data)
	l.basis.Rows += block.Rows
	if block, err = l.applyGram(ctx, l.lines, block); err != nil {
		return block, err
	}
	strip, err := l.removeBasis(ctx, block)
	l.strips = append(l.strips, strip)
	return block, err
}

// removeBasis subtracts from block what lies along the basis, and returns how much that was.
func (l *lanczos) removeBasis(ctx context.Context, block compute.Matrix[float32]) (compute.Matrix[float32], error) {
	along, err := Multiply(ctx, l.Engine, l.basis, block.T())
	if err != nil {
		return along, err
	}
	opposite := compute.MatrixOf(slices.Clone(along.Data), along.Rows, along.Cols)
	Scale(opposite.Data, -1)
	return along.T(), addTiles(ctx, l.Engine, block, opposite.T(), l.basis, false)
}

// orthonormalise makes the rows of a block, from which the basis has been removed once, orthonormal to each other and
// to the basis. Directions that have vanished, as they do when A has a low rank, are replaced by random ones.
func (l *lanczos) orthonormalise(ctx context.Context, block compute.Matrix[float32]) (compute.Matrix[float32], error) {
	const vanished, sound, mostRounds = 1e-12, 0.25, 8
	for round := range mostRounds {
		if round > 0 {
			if _, err := l.removeBasis(ctx, block); err != nil {
				return block, err
			}
		}
		wide := Convert[float64](block)
		overlaps, err := Multiply(ctx, l.Engine, wide, wide.T())
		if err != nil {
			return block, err
		}
		eigen, err := l.Decompose(ctx, overlaps)
		if err != nil {
			return block, err
		}
		axes, err := l.Vectors(ctx, eigen, block.Rows)
		if err != nil {
			return block, err
		}
		if wide, err = Multiply(ctx, l.Engine, axes, wide); err != nil {
			return block, err
		}
		reference := 1.0
		if round == 0 {
			reference = eigen.Values[0]
		}
		for i, square := range eigen.Values {
			if square <= vanished*reference {
				fillNormal(wide.Row(i), l.random)
				square = float64(block.Cols)
			}
			Scale(wide.Row(i), 1/math.Sqrt(square))
		}
		block = Convert[float32](wide)
		if round > 0 && eigen.Values[block.Rows-1] > sound {
			break
		}
	}
	return block, nil
}

// projected is the lower triangle of AᵀA as the basis sees it.
func (l *lanczos) projected() compute.Matrix[float64] {
	matrix := compute.NewMatrix[float64](l.basis.Rows, l.basis.Rows)
	for number, strip := range l.strips {
		for i := range strip.Rows {
			row := matrix.Row(number*strip.Rows + i)
			for col := range strip.Cols {
				row[col] = float64(strip.At(i, col))
			}
		}
	}
	return matrix
}

func haveSettled(before, now []float64) bool {
	for i, value := range now {
		if math.Abs(value-before[i]) > settled*max(value, faint*now[0]) {
			return false
		}
	}
	return true
}

// quadrature weighs each Ritz value by its vector's overlap with the first block. That block is random, so the weights
// estimate what share of the true values lies around each: stochastic Lanczos quadrature.
func quadrature(values []float64, overlaps compute.Matrix[float64]) []Mass {
	masses := make([]Mass, len(values))
	var total float64
	for i, value := range values {
		masses[i] = Mass{Value: value, Share: dot(overlaps.Row(i), overlaps.Row(i))}
		total += masses[i].Share
	}
	if total == 0 {
		return nil
	}
	for i := range masses {
		masses[i].Share /= total
	}
	return masses
}
