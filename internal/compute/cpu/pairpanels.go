//go:build (amd64 || arm64) && !purego

package cpu

import (
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// pairPanelTiles spans the rows of most matrices, which are then read from end to end. A tile's lanes are small.
const pairPanelTiles = 64

type typePair struct{ a, b tensor.DType }

// pairAccumulator adds two matrices, at most one tile high and a multiple of groupSize wide, to the lanes of the tiles
// that they span. It prefetches lead bytes ahead of what it reads.
type pairAccumulator func(tiles *pairLanes, a, b *byte, rows, cols, pitchA, pitchB, leadA, leadB int)

// comparer is the assembly for one pair of types.
type comparer struct {
	thorough pairAccumulator
	// largestChange is the largest |b − a| of two rows of whole groups, in float64.
	largestChange func(a, b *byte, count int) float64
}

// pairWorkspace is the working memory for one call. A tile goes to the quick assembly if its types have some, then to
// the thorough one, then to plain Go, until one of them can be trusted with it.
type pairWorkspace struct {
	quickPanel, thoroughPanel [pairPanelTiles]pairLanes     // first, so that no vector straddles two cache lines
	paddedA, paddedB          [tileSide * tileSide * 4]byte // one tile of the widest type
	comparer
}

var pairWorkspaces = sync.Pool{New: func() any { return new(pairWorkspace) }}

func (v *vectorised) Compare(a, b compute.Block, tiles []stats.Pair) {
	types := typePair{a.DType, b.DType}
	kernels, found := v.comparers[types]
	if !found {
		portable{}.Compare(a, b, tiles)
		return
	}
	work, _ := pairWorkspaces.Get().(*pairWorkspace)
	defer pairWorkspaces.Put(work)
	work.comparer = kernels
	quick := v.quick[types]
	forEachPanel(a, b, tiles, pairPanelTiles, func(a, b compute.Block, tiles []stats.Pair) {
		if quick == nil {
			work.compareThoroughly(a, b, tiles)
		} else if redone := work.compareQuickly(quick, a, b, tiles); 2*redone > len(tiles) {
			quick = nil // the rest of a pruned or unrelated matrix would mostly be read twice too
		}
	})
}

// compareQuickly takes one panel, and counts the tiles that it had to pass on.
func (w *pairWorkspace) compareQuickly(quick pairAccumulator, a, b compute.Block, tiles []stats.Pair) (redone int) {
	inPlace := accumulateInPlace(w.quickPanel[:len(tiles)], quick, a, b)
	for index := range tiles {
		tileA, tileB := tileOf(a, index), tileOf(b, index)
		trusted := false
		if index < inPlace {
			tiles[index], trusted = w.quickPanel[index].finishQuick(w.comparer, tileA, tileB)
		}
		if !trusted {
			w.compareThoroughly(tileA, tileB, tiles[index:][:1])
			redone++
		}
	}
	return redone
}

// compareThoroughly takes one panel, and counts the tiles that it had to pass on.
func (w *pairWorkspace) compareThoroughly(a, b compute.Block, tiles []stats.Pair) (redone int) {
	inPlace := accumulateInPlace(w.thoroughPanel[:len(tiles)], w.thorough, a, b)
	for index := range tiles {
		lanes, tileA, tileB := &w.thoroughPanel[index], tileOf(a, index), tileOf(b, index)
		readA, readB := tileA, tileB
		if index == inPlace {
			readA, readB = pad(tileA, w.paddedA[:]), pad(tileB, w.paddedB[:])
			lanes.add(w.thorough, readA, readB)
		}
		var trusted bool
		if tiles[index], trusted = lanes.finishThorough(w.comparer, readA, readB, tileA.Cols); !trusted {
			tiles[index] = compareTile(tileA, tileB)
			redone++
		}
	}
	return redone
}

// accumulateInPlace clears a panel's lanes and fills as many as need no padding, which is all but perhaps the last.
func accumulateInPlace(panel []pairLanes, accumulate pairAccumulator, a, b compute.Block) (count int) {
	clear(panel)
	count = len(panel)
	if a.Cols%groupSize != 0 {
		count--
	}
	if count > 0 {
		panel[0].add(accumulate, a.Cut(0, 0, tileSide, count*tileSide), b.Cut(0, 0, tileSide, count*tileSide))
	}
	return count
}

func tileOf(panel compute.Block, index int) compute.Block {
	return panel.Cut(0, index*tileSide, tileSide, tileSide)
}
