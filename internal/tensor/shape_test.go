package tensor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/tensor"
)

func randomShape(rng *rand.Rand) tensor.Shape {
	shape := make(tensor.Shape, rng.IntN(5))
	for axis := range shape {
		shape[axis] = 1 + rng.Int64N(6)
	}
	return shape
}

// indices lists a shape's indices in row-major order, by nested loops.
func indices(shape tensor.Shape) [][]int64 {
	if len(shape) == 0 {
		return [][]int64{{}}
	}
	var all [][]int64
	for first := range shape[0] {
		for _, rest := range indices(shape[1:]) {
			all = append(all, append([]int64{first}, rest...))
		}
	}
	return all
}

func TestShapeString(t *testing.T) {
	for want, shape := range map[string]tensor.Shape{"scalar": {}, "0": {0}, "768 × 2304": {768, 2304}} {
		if got := shape.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCoordinatesAndPositionAreRowMajor(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 100 {
		shape := randomShape(rng)
		all := indices(shape)
		if shape.Count() != int64(len(all)) {
			t.Fatalf("shape %v counts %d values, want %d", shape, shape.Count(), len(all))
		}
		for position, index := range all {
			if got := shape.Coordinates(int64(position)); !slices.Equal(got, index) {
				t.Fatalf("shape %v: Coordinates(%d) = %v, want %v", shape, position, got, index)
			}
			for axis := range index {
				if rng.IntN(3) == 0 {
					index[axis] -= shape[axis]
				}
			}
			if got, ok := shape.Position(index); !ok || got != int64(position) {
				t.Fatalf("shape %v: Position(%v) = %d, %v; want %d", shape, index, got, ok, position)
			}
		}
	}
}

func TestIndicesOutsideTheShapeHaveNoPosition(t *testing.T) {
	for _, index := range [][]int64{{}, {0}, {0, 0, 0}, {3, 0}, {0, 4}, {-4, 0}, {1, -5}} {
		if position, ok := (tensor.Shape{3, 4}).Position(index); ok {
			t.Errorf("%v is at position %d", index, position)
		}
	}
	if _, ok := (tensor.Shape{0}).Position([]int64{0}); ok {
		t.Error("an empty tensor has a first value")
	}
}

func TestLayoutOf(t *testing.T) {
	for name, test := range map[string]struct {
		shape tensor.Shape
		want  [3]int64 // matrices, rows, columns
	}{
		"scalar":             {tensor.Shape{}, [3]int64{1, 1, 1}},
		"vector":             {tensor.Shape{768}, [3]int64{1, 1, 768}},
		"matrix":             {tensor.Shape{768, 2304}, [3]int64{1, 768, 2304}},
		"column":             {tensor.Shape{300, 1}, [3]int64{1, 300, 1}},
		"empty":              {tensor.Shape{0, 5}, [3]int64{1, 0, 5}},
		"1D convolution":     {tensor.Shape{384, 80, 3}, [3]int64{1, 384, 240}},
		"2D convolution":     {tensor.Shape{768, 3, 16, 16}, [3]int64{1, 768, 768}},
		"patches of 32":      {tensor.Shape{768, 3, 32, 32}, [3]int64{1, 768, 3072}},
		"long window":        {tensor.Shape{256, 16, 31}, [3]int64{1, 256, 496}},
		"3D convolution":     {tensor.Shape{1280, 3, 2, 14, 14}, [3]int64{1, 1280, 1176}},
		"small matrices":     {tensor.Shape{2, 3, 16, 32}, [3]int64{6, 16, 32}},
		"small squares":      {tensor.Shape{2, 3, 32, 32}, [3]int64{6, 32, 32}},
		"three of them":      {tensor.Shape{3, 20, 40}, [3]int64{3, 20, 40}},
		"expert stack":       {tensor.Shape{8, 64, 256}, [3]int64{8, 64, 256}},
		"attention scores":   {tensor.Shape{2, 12, 100, 100}, [3]int64{24, 100, 100}},
		"class token":        {tensor.Shape{1, 1, 768}, [3]int64{1, 1, 768}},
		"batch of one table": {tensor.Shape{1, 50, 768}, [3]int64{1, 50, 768}},
	} {
		layout := tensor.LayoutOf(test.shape)
		if got := [3]int64{layout.Matrices, layout.Rows, layout.Cols}; got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestLayoutsGroupAxesAndMoveNoValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 100 {
		shape := randomShape(rng)
		layout := tensor.LayoutOf(shape)
		if len(shape) >= 2 && rng.IntN(2) == 0 {
			layout = tensor.StackLayout(shape)
		}
		for position, index := range indices(shape) {
			matrix, row, col := layout.Cell(int64(position))
			grouped := slices.Concat(
				shape[:layout.RowAxis].Coordinates(matrix),
				shape[layout.RowAxis:layout.ColAxis].Coordinates(row),
				shape[layout.ColAxis:].Coordinates(col),
			)
			if !slices.Equal(grouped, index) || layout.Position(matrix, row, col) != int64(position) {
				t.Fatalf("%+v of shape %v puts %v in cell (%d, %d, %d)", layout, shape, index, matrix, row, col)
			}
		}
	}
}

func TestBoxReadsCellsOfOneMatrix(t *testing.T) {
	stored, _ := counting(3, 4, 5)
	got := make([]float32, 6)
	err := stored.Read32(t.Context(), tensor.StackLayout(stored.Shape()).Box(2, 1, 2, 2, 3), got)
	if want := []float32{47, 48, 49, 52, 53, 54}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (error: %v), want %v", got, err, want)
	}
}
