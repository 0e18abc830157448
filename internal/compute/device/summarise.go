package device

import (
	"fmt"
	"unsafe"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	summaryWords = int(unsafe.Sizeof(summaryRecord{}) / wordBytes)
	// One launch merges this many levels, or this many parts of each line. Short sums keep float32 within the contract.
	mergedLevels = 2
	mergedParts  = 16
	// highestLevel has one square for any block.
	highestLevel = 23
)

// relay is a result that is merged to and fro between two scratch buffers.
type relay struct {
	scratch int
	buffer  Buffer
}

// Summarise leaves no tile to the CPU. It reads back only what out holds, after every launch has been made.
func (b *Backend) Summarise(view accelerator.View, level int, out compute.BlockStats) error {
	w, err := b.windowOf(view)
	if err != nil {
		return err
	}
	level = min(level, highestLevel)
	if !holdsSummaries(out, w, level) {
		return fmt.Errorf("%d summaries and the squares of %d rows and %d columns are not those of %+v at level %d",
			len(out.Tiles), len(out.RowSquares), len(out.ColSquares), view, level)
	}
	down, across := squaresIn(w.rows, 0), squaresIn(w.cols, 0)
	tiles, rows, cols := relay{scratch: 0}, relay{scratch: 2}, relay{scratch: 4}
	return inTurn(
		func() error { return b.reserveWords(&tiles, down*across*summaryWords) },
		func() error { return b.reserveWords(&rows, across*len(out.RowSquares)) },
		func() error { return b.reserveWords(&cols, down*len(out.ColSquares)) },
		func() error {
			launch := Launch{
				Kernel: "summarise", Types: []tensor.DType{w.dtype}, Groups: down * across,
				Inputs: []Buffer{w.buffer}, Outputs: []Buffer{tiles.buffer, rows.buffer, cols.buffer},
			}
			copy(launch.Params[:], append(w.params(), uint32(across), uint32(len(out.RowSquares)), uint32(len(out.ColSquares))))
			return b.driver.Launch(launch)
		},
		func() error { return b.mergeTiles(&tiles, down, across, level) },
		func() error { return b.mergeLines(&rows, across, len(out.RowSquares)) },
		func() error { return b.mergeLines(&cols, down, len(out.ColSquares)) },
		func() error { return b.readSummaries(tiles.buffer, w, level, out.Tiles) },
		func() error { return b.readSquares(rows.buffer, out.RowSquares) },
		func() error { return b.readSquares(cols.buffer, out.ColSquares) },
	)
}

// inTurn runs steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// squaresIn is how many squares of 2^level tiles cover a length.
func squaresIn(length, level int) int { return ((length-1)/stats.TileSide)>>level + 1 }

func holdsSummaries(out compute.BlockStats, w window, level int) bool {
	return level >= 0 && len(out.Tiles) == squaresIn(w.rows, level)*squaresIn(w.cols, level) &&
		(out.RowSquares == nil || len(out.RowSquares) == w.rows) && (out.ColSquares == nil || len(out.ColSquares) == w.cols)
}

// reserveWords finds a buffer even for no words, since a kernel must be given all of its buffers.
func (b *Backend) reserveWords(result *relay, words int) (err error) {
	result.buffer, err = b.reserve(result.scratch, int64(max(words, 1))*wordBytes)
	return err
}

// merge moves a result to its other buffer, through a kernel that has a thread for each word that it writes.
func (b *Backend) merge(kernel string, result *relay, words int, params [ParamWords]uint32) error {
	from := result.buffer
	result.scratch ^= 1
	if err := b.reserveWords(result, words); err != nil {
		return err
	}
	return b.driver.Launch(Launch{
		Kernel: kernel, Groups: (words + Threads - 1) / Threads, Params: params,
		Inputs: []Buffer{from}, Outputs: []Buffer{result.buffer},
	})
}

func (b *Backend) mergeTiles(tiles *relay, down, across, level int) error {
	for ; level > 0 && down*across > 1; level -= mergedLevels {
		side := 1 << min(level, mergedLevels)
		params := [ParamWords]uint32{uint32(down), uint32(across), uint32(side)}
		down, across = (down+side-1)/side, (across+side-1)/side
		if err := b.merge("merge_tiles", tiles, down*across*summaryWords, params); err != nil {
			return err
		}
	}
	return nil
}

// mergeLines adds up the parts, one from each tile, of every row's squares or of every column's.
func (b *Backend) mergeLines(squares *relay, parts, lines int) error {
	for parts > 1 && lines > 0 {
		params := [ParamWords]uint32{uint32(parts), uint32(lines)}
		parts = (parts + mergedParts - 1) / mergedParts
		if err := b.merge("merge_lines", squares, parts*lines, params); err != nil {
			return err
		}
	}
	return nil
}

func (b *Backend) readSummaries(buffer Buffer, w window, level int, into []stats.Summary) error {
	records, release := borrow[summaryRecord](len(into))
	defer release()
	if err := b.driver.Read(buffer, 0, compute.BytesOf(records)); err != nil {
		return err
	}
	side, next := stats.TileSide<<level, 0
	for row := 0; row < w.rows; row += side {
		for col := 0; col < w.cols; col += side {
			records[next].unpack(min(side, w.rows-row)*min(side, w.cols-col), &into[next])
			next++
		}
	}
	return nil
}

func (b *Backend) readSquares(buffer Buffer, into []float64) error {
	if len(into) == 0 {
		return nil
	}
	squares, release := borrow[wideFloat](len(into))
	defer release()
	if err := b.driver.Read(buffer, 0, compute.BytesOf(squares)); err != nil {
		return err
	}
	for line, wide := range squares {
		into[line] = wide.value()
	}
	return nil
}

// borrow lends records of 32-bit fields with no certain content. Fresh pages would cost as much as a kernel's run.
func borrow[T any](count int) (records []T, release func()) {
	var one T
	words, release := tensor.Scratch[float32](int64(count) * int64(unsafe.Sizeof(one)/wordBytes))
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(words))), count), release
}
