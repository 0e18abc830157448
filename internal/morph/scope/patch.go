package scope

import (
	"context"
	"fmt"

	"tensormorph/internal/tensor"
)

// inset is values that take the place of those that a view selects.
type inset struct {
	view   *tensor.View
	values tensor.Tensor
}

// Patch is whole with other values in the place of a view, which may be of any tensor of its shape. It reads nothing.
func Patch(whole tensor.Tensor, view *tensor.View, values tensor.Tensor) (tensor.Tensor, error) {
	return patch(whole, []inset{{view, values}})
}

// patch takes insets that have values, and do not overlap.
func patch(whole tensor.Tensor, insets []inset) (tensor.Tensor, error) {
	p := patched{whole: whole, width: whole.Shape().LastAxis()}
	key, inputs := "patch", []tensor.Tensor{whole}
	for _, one := range insets {
		places, values, err := latticeOf(one.view, one.values)
		if err != nil {
			return nil, err
		}
		p.pieces = append(p.pieces, piece{places, values})
		key, inputs = key+fmt.Sprint(" ", places), append(inputs, values)
	}
	return overlay(key, inputs, p.fill, p.source), nil
}

type patched struct {
	whole  tensor.Tensor
	width  int64
	pieces []piece
}

// piece has a value for each position of its lattice.
type piece struct {
	lattice
	values tensor.Tensor
}

func (p patched) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	region := box.Within(p.width)
	runs := region
	if runs.Cols == runs.Stride {
		runs = tensor.Run(runs.Start, runs.Count())
	}
	var covered int64
	var touched []piece
	for _, one := range p.pieces {
		if count := one.countIn(runs); count > 0 {
			covered, touched = covered+count, append(touched, one)
		}
	}
	if covered < box.Count() {
		if err := p.whole.Read32(ctx, region, dst); err != nil {
			return err
		}
	}
	for _, one := range touched {
		if err := one.writeInto(ctx, runs, dst); err != nil {
			return err
		}
	}
	return nil
}

func (p patched) source(_ context.Context, position int64) (tensor.Tensor, int64, error) {
	for _, one := range p.pieces {
		if first, count := one.within(tensor.Run(position, 1), 0); count > 0 {
			return one.values, first, nil
		}
	}
	return p.whole, position, nil
}

// within tells which of the piece's values lie in one run of a region.
func (p piece) within(region tensor.Region, run int64) (first, count int64) {
	start := region.Start + run*region.Stride
	first = p.before(start)
	return first, p.before(start+region.Cols) - first
}

func (p piece) countIn(region tensor.Region) (total int64) {
	if p.before(region.Start) == p.before(region.Start+region.Extent()) {
		return 0
	}
	for run := range region.Rows {
		_, count := p.within(region, run)
		total += count
	}
	return total
}

// writeInto puts the piece's values in their places among those of a region.
func (p piece) writeInto(ctx context.Context, region tensor.Region, dst []float32) error {
	for run := int64(0); run < region.Rows; {
		wanted := p.evenlySpaced(region, run)
		if wanted.Cols == 0 {
			run++
			continue
		}
		values, release := tensor.Scratch[float32](wanted.Count())
		err := p.values.Read32(ctx, wanted, values)
		for i := int64(0); i < wanted.Rows && err == nil; i, run = i+1, run+1 {
			out := dst[run*region.Cols:][:region.Cols]
			p.scatter(out, region.Start+run*region.Stride, values[i*wanted.Cols:][:wanted.Cols], wanted.Start+i*wanted.Stride)
		}
		if release(); err != nil {
			return err
		}
	}
	return nil
}

// evenlySpaced is the piece's values in as many of the region's runs, from the given one on, as one read can bring.
func (p piece) evenlySpaced(region tensor.Region, run int64) tensor.Region {
	wanted := tensor.Run(p.within(region, run))
	for wanted.Cols > 0 && run+wanted.Rows < region.Rows {
		first, count := p.within(region, run+wanted.Rows)
		if count != wanted.Cols || (wanted.Rows > 1 && first != wanted.Start+wanted.Rows*wanted.Stride) {
			break
		}
		wanted.Stride = (first - wanted.Start) / wanted.Rows
		wanted.Rows++
	}
	return wanted
}
