package device

import (
	"fmt"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

const (
	// rectanglesPerLaunch bounds the room for results, which at the finest level are ten times the size of BF16 values.
	rectanglesPerLaunch = 1 << 18
	// coarsenedPerThread is how many neighbouring columns a thread of the coarsen kernel takes.
	coarsenedPerThread = 8
)

// Coarsen gives the figures of a view's rectangles. It never needs the CPU.
func (b *Backend) Coarsen(view accelerator.View, rowLevel, colLevel int, out compute.Level) error {
	if _, err := b.windowOf(view); err != nil {
		return err
	}
	if min(rowLevel, colLevel) < 0 || max(rowLevel, colLevel) > compute.CoarsestLevel {
		return fmt.Errorf("levels %d and %d are not both from 0 to %d", rowLevel, colLevel, compute.CoarsestLevel)
	}
	down, across := rectanglesIn(view.Rows, rowLevel), rectanglesIn(view.Cols, colLevel)
	if len(out.Mean) != down*across {
		return fmt.Errorf("%+v has %d rectangles, not %d", view, down*across, len(out.Mean))
	}
	// A piece is whole rows of rectangles or a part of one, so its results lie together.
	height, width := max(rectanglesPerLaunch/across, 1), min(across, rectanglesPerLaunch)
	for top := 0; top < down; top += height {
		for left := 0; left < across; left += width {
			row, col := top<<rowLevel, left<<colLevel
			piece := accelerator.View{
				Block: view.Block, Row: view.Row + row, Col: view.Col + col,
				Rows: min(height<<rowLevel, view.Rows-row), Cols: min(width<<colLevel, view.Cols-col),
			}
			part := out.Part(top*across+left, min(height, down-top)*min(width, across-left))
			if err := b.coarsenPiece(piece, rowLevel, colLevel, part); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *Backend) coarsenPiece(view accelerator.View, rowLevel, colLevel int, out compute.Level) error {
	piece, err := b.windowOf(view)
	if err != nil {
		return err
	}
	count, across := len(out.Mean), rectanglesIn(piece.cols, colLevel)
	words, release := tensor.Scratch[float32](int64(count * compute.LevelWords))
	defer release()
	results, err := b.reserve(0, int64(len(words)*wordBytes))
	if err != nil {
		return err
	}
	// Counting the last rectangle as whole keeps the threads of each within one team.
	threadsAcross := (across<<colLevel + coarsenedPerThread - 1) / coarsenedPerThread
	launch := Launch{
		Kernel: "coarsen", Types: []tensor.DType{piece.dtype}, Groups: (count/across*threadsAcross + Threads - 1) / Threads,
		Inputs: []Buffer{piece.buffer}, Outputs: []Buffer{results},
	}
	layout := []uint32{uint32(rowLevel), uint32(colLevel), uint32(threadsAcross), uint32(across), uint32(count)}
	copy(launch.Params[:], append(piece.params(), layout...))
	if err := b.driver.Launch(launch); err != nil {
		return err
	}
	// Every Read waits for the device, so the five arrays come in one.
	if err := b.driver.Read(results, 0, compute.BytesOf(words)); err != nil {
		return err
	}
	level := compute.LevelIn(words)
	copy(out.Mean, level.Mean)
	copy(out.RMS, level.RMS)
	copy(out.Min, level.Min)
	copy(out.Max, level.Max)
	copy(out.NonFinite, level.NonFinite)
	return nil
}

func rectanglesIn(length, level int) int { return (length-1)>>level + 1 }
