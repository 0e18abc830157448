package index_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

// latticeByHand visits every value of the tensor, and adds it to its block if it has one.
func latticeByHand(values []float32, shape tensor.Shape, lattice index.Lattice) []index.Block {
	blocks := make([]index.Block, lattice.Count())
	for position, stored := range values {
		number, inside := int64(0), true
		for axis, span := range lattice {
			offset := int64(position)/shape[axis+1:].Count()%shape[axis] - span.Start
			inside = inside && offset >= 0 && offset < span.Length
			number = number*tensor.CeilDiv(span.Length, span.Step) + offset/span.Step
		}
		switch value := float64(stored); {
		case !inside:
		case math.IsNaN(value) || math.IsInf(value, 0):
			blocks[number].NonFinite++
		default:
			block := &blocks[number]
			block.Finite++
			block.SumSquares += value * value
			block.Min, block.Max = min(block.Min, value), max(block.Max, value)
		}
	}
	return blocks
}

func checkLattices(t rapid.TB, got *index.Blocks, s sample, shape tensor.Shape, lattices []index.Lattice) {
	var want []index.Block
	for _, lattice := range lattices {
		want = append(want, latticeByHand(s.values, shape, lattice)...)
	}
	if len(got.Blocks) != len(want) {
		t.Fatalf("%d blocks, want %d", len(got.Blocks), len(want))
	}
	for i, block := range got.Blocks {
		sameCounts := block.Finite == want[i].Finite && block.NonFinite == want[i].NonFinite
		if !sameCounts || block.Extreme() != want[i].Extreme() || !near(block.SumSquares, want[i].SumSquares, want[i].SumSquares) {
			t.Fatalf("block %d is %+v, want %+v", i, block, want[i])
		}
	}
}

func TestLatticesEqualTheirValuesInAnyShape(t *testing.T) {
	x := newIndex(t.TempDir(), 2)
	rapid.Check(t, func(rt *rapid.T) {
		shape := tensor.Shape(rapid.SliceOfN(rapid.Int64Range(1, 12), 1, 4).Draw(rt, "shape"))
		s := newSample(rapid.Uint64().Draw(rt, "seed"), shape[0], shape[1:].Count())
		lattices := make([]index.Lattice, 2)
		for i := range lattices {
			for _, length := range shape {
				start := rapid.Int64Range(0, length-1).Draw(rt, "start")
				spare := rapid.Int64Range(0, length-start-1).Draw(rt, "spare")
				step := rapid.Int64Range(1, 5).Draw(rt, "step")
				lattices[i] = append(lattices[i], index.Span{Start: start, Length: length - start - spare, Step: step})
			}
		}
		got, err := x.Lattices(t.Context(), s.Tensor, s.Layout, shape, lattices)
		if err != nil {
			rt.Fatal(err)
		}
		checkLattices(rt, got, s, shape, lattices)
	})
}

func TestLatticesOfAStackComeFromTheIndexWhereItHasThem(t *testing.T) {
	shape := tensor.Shape{3, 300, 260}
	s := newSample(7, 900, 260)
	layout := tensor.StackLayout(shape)
	stack := tensor.NewStored(s.file, "stack", 0, tensor.F32, shape)
	x := newIndex(t.TempDir(), 2)
	if _, err := x.Build(t.Context(), stack, layout, nil); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		lattice index.Lattice
		reads   bool
	}{
		{index.Lattice{{Length: 3, Step: 2}, {Start: 128, Length: 172, Step: 128}, {Length: 260, Step: 256}}, false},
		{index.Lattice{{Length: 3, Step: 2}, {Start: 1, Length: 299, Step: 128}, {Length: 260, Step: 128}}, true},
	} {
		before := s.file.read.Load()
		got, err := x.Lattices(t.Context(), stack, layout, shape, []index.Lattice{c.lattice})
		if err != nil {
			t.Fatal(err)
		}
		checkLattices(t, got, s, shape, []index.Lattice{c.lattice})
		if reads := s.file.read.Load() > before; reads != c.reads {
			t.Errorf("%v read values: %v, want %v", c.lattice, reads, c.reads)
		}
	}
}
