package metrics

import (
	"context"
	"encoding/binary"
	"math"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/tensor"
)

// shader replaces the values of a tile with those to draw.
type shader struct {
	plugin *plugin.Plugin
	shade  func(ctx context.Context, tile plugin.Tile) error
}

func shaderOf(p *plugin.Plugin, number int) shader {
	return shader{p, func(ctx context.Context, tile plugin.Tile) error {
		return call(ctx, p, p.Manifest.Shadings[number].ID, plugin.Shade, tile.Request(number), 4*len(tile.Values), func(reply []byte) {
			for i := range tile.Values {
				tile.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(reply[4*i:]))
			}
		})
	}}
}

// byTile gives every value of a tile the figure of that tile alone.
func (s statistic) byTile() shader {
	return shader{s.plugin, func(ctx context.Context, tile plugin.Tile) error {
		mapped, err := s.mapTile(ctx, tile)
		if err != nil {
			return err
		}
		figure, err := s.finish(ctx, mapped)
		for i := range tile.Values {
			tile.Values[i] = float32(figure)
		}
		return err
	}}
}

// Shade is a tensor of the same shape that holds no values: a read shades the tiles that it touches.
func (s *Set) Shade(id string, of tensor.Matrix) (tensor.Tensor, error) {
	by := s.shaders[id]
	if by.plugin == nil {
		return nil, s.Absent(id)
	}
	if err := by.plugin.Vet(); err != nil {
		problem := fault.From(err)
		return nil, fault.New("", "%s is stopped: %s", problem.Subject, problem.Cause).WithCure("%s", problem.Cure)
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: of.Tensor.Shape(), DType: tensor.F32, Key: id + " " + keyOf(by.plugin, of),
		Inputs: []tensor.Plane{{Role: "values", Tensor: of.Tensor}}, Sealed: true, Width: of.Layout.Cols,
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error { return by.fill(ctx, of, box, dst) },
	}), nil
}

// fill takes a box of the tensor's matrices set one above another. A shading may depend on all of a tile, so the
// plugin always gets whole tiles of one grid, whichever box is read.
func (s shader) fill(ctx context.Context, of tensor.Matrix, box tensor.Box, dst []float32) error {
	layout := of.Layout
	for done := int64(0); done < box.Rows; {
		of.Number = (box.Row + done) / layout.Rows
		row := (box.Row + done) % layout.Rows
		top := row / tileSide * tileSide
		height := min(tileSide, layout.Rows-top)
		rows := min(top+height-row, box.Rows-done)
		for left := box.Col / tileSide * tileSide; left < box.Col+box.Cols; left += tileSide {
			whole := tensor.Box{Row: top, Col: left, Rows: height, Cols: min(tileSide, layout.Cols-left)}
			from, to := max(left, box.Col), min(left+whole.Cols, box.Col+box.Cols)
			wanted := tensor.Box{Row: row, Col: from, Rows: rows, Cols: to - from}
			if err := s.copyShaded(ctx, of, whole, wanted, dst[done*box.Cols+from-box.Col:], box.Cols); err != nil {
				return err
			}
		}
		done += rows
	}
	return nil
}

// copyShaded writes the wanted part of a whole tile to dst, whose rows are stride apart.
func (s shader) copyShaded(ctx context.Context, of tensor.Matrix, whole, wanted tensor.Box, dst []float32, stride int64) error {
	tile, release, err := readTile(ctx, of, whole)
	defer release()
	if err != nil {
		return err
	}
	if err := s.shade(ctx, tile); err != nil {
		return err
	}
	for row := range wanted.Rows {
		start := (wanted.Row-whole.Row+row)*whole.Cols + wanted.Col - whole.Col
		copy(dst[row*stride:], tile.Values[start:start+wanted.Cols])
	}
	return nil
}
