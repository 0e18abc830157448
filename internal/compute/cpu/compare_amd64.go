//go:build !purego

package cpu

import (
	"bytes"
	"math"
	"slices"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// pairPanelTiles is half a panel, so that both sides are still in the second-level cache when rows are read again.
	pairPanelTiles = panelTiles / 2
	// mostLanes is those of AVX-512. AVX2 leaves the upper half at zero.
	mostLanes = 16
	// Squares that underflow float32 are too small to matter to a sum of at least this.
	leastSafeSquares = 0x1p-80
)

type typePair struct{ a, b tensor.DType }

// comparer is the assembly for one pair of types. Widths are multiples of groupSize.
type comparer struct {
	// accumulate adds two matrices, at most one tile high, to the lanes of the tiles that they span. It prefetches
	// lead bytes ahead of what it reads.
	accumulate func(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)
	// largestChange is the largest |b − a| of two rows, in float64.
	largestChange func(a, b *byte, count int) float64
}

// pairLanes is the running state of one tile of a pair. Its sums round as those of lanes do.
type pairLanes struct {
	aa, bb, ab, ad, d, absD, dd, dddd [mostLanes]float32
	identical, equal, collapsed       [mostLanes]int32
	rowLargest                        [tileSide]uint32 // the pattern of each row's largest |d|
}

// pairWorkspace is the working memory for one call.
type pairWorkspace struct {
	panel            [pairPanelTiles]pairLanes
	paddedA, paddedB [tileSide * tileSide * 4]byte // one tile of the widest type
}

var pairWorkspaces = sync.Pool{New: func() any { return new(pairWorkspace) }}

func (v *vectorised) Compare(a, b compute.Block, tiles []stats.Pair) {
	kernels, found := v.comparers[typePair{a.DType, b.DType}]
	if !found {
		portable{}.Compare(a, b, tiles)
		return
	}
	work, _ := pairWorkspaces.Get().(*pairWorkspace)
	defer pairWorkspaces.Put(work)
	forEachPanel(a, b, tiles, pairPanelTiles, func(a, b compute.Block, tiles []stats.Pair) {
		work.compare(kernels, a, b, tiles, compareTile)
	})
}

// compare takes one panel, and leaves to redo the tiles that float32 cannot do well enough.
func (w *pairWorkspace) compare(
	kernels comparer, a, b compute.Block, tiles []stats.Pair, redo func(a, b compute.Block) stats.Pair,
) {
	clear(w.panel[:len(tiles)])
	inPlace := len(tiles)
	if a.Cols%groupSize != 0 {
		inPlace--
	}
	if inPlace > 0 {
		w.panel[0].add(kernels, a.Cut(0, 0, tileSide, inPlace*tileSide), b.Cut(0, 0, tileSide, inPlace*tileSide))
	}
	for index := range tiles {
		tileA, tileB := a.Cut(0, index*tileSide, tileSide, tileSide), b.Cut(0, index*tileSide, tileSide, tileSide)
		readA, readB := tileA, tileB
		if index == inPlace {
			readA, readB = pad(tileA, w.paddedA[:]), pad(tileB, w.paddedB[:])
			w.panel[index].add(kernels, readA, readB)
		}
		var trusted bool
		if tiles[index], trusted = w.panel[index].finish(kernels, readA, readB, tileA.Cols); !trusted {
			tiles[index] = redo(tileA, tileB)
		}
	}
}

// add accumulates the first tile in l, and any others in the lanes that follow l in its panel. The assembly checks no
// bounds, but cutting the blocks has.
func (l *pairLanes) add(kernels comparer, a, b compute.Block) {
	kernels.accumulate(l, &a.Data[0], &b.Data[0], a.Rows, a.Cols, a.Pitch, b.Pitch, leadOf(a), leadOf(b))
}

// finish takes the tile as it was accumulated, of which the columns past width are padding.
func (l *pairLanes) finish(kernels comparer, a, b compute.Block, width int) (pair stats.Pair, trusted bool) {
	read, finite := int64(a.Rows*a.Cols), int64(a.Rows*width)
	pair = stats.Pair{
		Finite:    finite,
		Changed:   read - countOf(&l.equal),
		Identical: countOf(&l.identical) - (read - finite),
		Collapsed: countOf(&l.collapsed),

		SumAA: sumOf(&l.aa), SumBB: sumOf(&l.bb), SumAB: sumOf(&l.ab), SumAD: sumOf(&l.ad),
		SumD: sumOf(&l.d), SumAbsD: sumOf(&l.absD), SumDD: sumOf(&l.dd), SumDDDD: sumOf(&l.dddd),
	}
	if !areSquaresSafe(pair.SumAA, a) || !areSquaresSafe(pair.SumBB, b) {
		return pair, false
	}
	if pair.Changed == 0 {
		return pair, true
	}
	// The difference of two float32 values may need more digits than one has. Rounding keeps their order, so the
	// largest lies in a row that has the largest rounded one.
	rounded := slices.Max(l.rowLargest[:a.Rows])
	for row, largest := range l.rowLargest[:a.Rows] {
		if largest == rounded {
			pair.MaxAbsD = max(pair.MaxAbsD, kernels.largestChange(&a.Data[row*a.Pitch], &b.Data[row*b.Pitch], a.Cols))
		}
	}
	return pair, pair.MaxAbsD >= leastSafeMax && pair.MaxAbsD <= greatestSafeMax
}

// areSquaresSafe also finds NaN and Inf, which spoil the sum.
func areSquaresSafe(sum float64, tile compute.Block) bool {
	if sum == 0 {
		return isAllZeros(tile)
	}
	return sum >= leastSafeSquares && sum <= math.MaxFloat32
}

func isAllZeros(tile compute.Block) bool {
	rowBytes := tile.Cols * tile.DType.Bits() / 8
	for row := range tile.Rows {
		if bytes.Count(tile.Data[row*tile.Pitch:][:rowBytes], []byte{0}) != rowBytes {
			return false
		}
	}
	return true
}

func sumOf(lanes *[mostLanes]float32) (sum float64) {
	for _, lane := range lanes {
		sum += float64(lane)
	}
	return sum
}

func countOf(lanes *[mostLanes]int32) (count int64) {
	for _, lane := range lanes {
		count += int64(lane)
	}
	return count
}
