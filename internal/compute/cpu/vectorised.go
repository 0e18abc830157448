//go:build (amd64 || arm64) && !purego

package cpu

import (
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

const (
	// groupSize is the number of values that an accumulator takes in one step.
	groupSize = 32
	// panelTiles is how many tiles are worked on side by side. Their rows make runs long enough to stream from
	// memory, and their lanes still fit in the second-level cache.
	panelTiles = 32
	// prefetchBytes is about how much is on its way from memory at any time.
	prefetchBytes = 4096
)

// accumulator adds a matrix, at most one tile high and a multiple of groupSize wide, to the lanes of the tiles
// that it spans. It prefetches lead bytes ahead of what it reads.
type accumulator func(tiles *lanes, data *byte, rows, cols, pitch, lead int)

// vectorised drives the assembly of one instruction set, which works in float32. What float32 cannot do well
// enough goes to the portable kernels.
type vectorised struct {
	name         string
	accumulators map[tensor.DType]accumulator
	countOctaves octaveCounter
	// exponentBatch is the number of exponents that countOctaves takes in one step.
	exponentBatch int
	addSquares    squareAdder
	comparers     map[typePair]comparer
	quick         map[typePair]pairAccumulator
	products
	*coarsener
}

// workspace is the working memory for one call.
type workspace struct {
	panel  [panelTiles]lanes
	padded [tileSide * tileSide * 4]byte // one tile of the widest type
	tally  tally
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func (v *vectorised) Name() string { return v.name }

func (v *vectorised) Summarise(block compute.Block, out compute.BlockStats) {
	accumulate := v.accumulators[block.DType]
	if accumulate == nil {
		portable{}.Summarise(block, out)
		return
	}
	work, _ := workspaces.Get().(*workspace)
	defer workspaces.Put(work)
	forEachBand(block, out, func(band region) {
		for first := 0; first < len(band.Tiles); first += panelTiles {
			panel := band.tiles(first, panelTiles)
			work.accumulate(panel, accumulate)
			for index := range panel.Tiles {
				tile := panel.tiles(index, 1)
				if !work.panel[index].finish(tile, v) {
					work.tally.summarise(tile)
				}
			}
		}
	})
}

func (w *workspace) accumulate(panel region, accumulate accumulator) {
	for index := range panel.Tiles {
		w.panel[index].reset()
	}
	inPlace := len(panel.Tiles)
	if panel.Cols%groupSize != 0 {
		inPlace--
	}
	if inPlace > 0 {
		w.panel[0].add(panel.tiles(0, inPlace), accumulate)
	}
	if inPlace < len(panel.Tiles) {
		ragged := panel.tiles(inPlace, 1)
		ragged.Block = pad(ragged.Block, w.padded[:])
		w.panel[inPlace].add(ragged, accumulate)
	}
}

// pad copies a ragged tile into room, and fills its rows up to whole groups with zeros, which add nothing to any sum.
func pad(tile compute.Block, room []byte) compute.Block {
	valueSize := tile.DType.Bits() / 8
	padded := tile
	padded.Cols = roundUp(tile.Cols, groupSize)
	padded.Pitch = padded.Cols * valueSize
	padded.Data = room[:tile.Rows*padded.Pitch]
	clear(padded.Data)
	for row := range tile.Rows {
		copy(padded.Data[row*padded.Pitch:], tile.Data[row*tile.Pitch:][:tile.Cols*valueSize])
	}
	return padded
}

// leadOf is how far ahead of its reading a kernel prefetches in each row that it is at. If there are gaps between the
// rows, that is whole rows, so that it stays within the block's columns.
func leadOf(block compute.Block) int {
	const lead = prefetchBytes / stripRows
	rowBytes := block.Cols * block.DType.Bits() / 8
	if rowBytes == block.Pitch {
		return lead
	}
	return (lead + rowBytes - 1) / rowBytes * block.Pitch
}
