package tensor_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// steps lists a view's {count, stride} pairs, outermost first.
type steps [][2]int64

func (s steps) shape() tensor.Shape {
	shape := tensor.Shape{}
	for _, step := range s {
		shape = append(shape, step[0])
	}
	return shape
}

func (s steps) walk() []tensor.Step {
	var walk []tensor.Step
	for _, step := range s {
		walk = append(walk, tensor.Step{Count: step[0], Stride: step[1]})
	}
	return walk
}

// positions is what a view means, by nested loops.
func (s steps) positions(offset int64) []int64 {
	if len(s) == 0 {
		return []int64{offset}
	}
	var positions []int64
	for i := range s[0][0] {
		positions = append(positions, s[1:].positions(offset+i*s[0][1])...)
	}
	return positions
}

func viewOf(base tensor.Tensor, offset int64, s steps) *tensor.View {
	return testkit.Must(tensor.NewView(base, s.shape(), offset, s.walk()...))
}

// randomSteps slices each axis of a shape, as NumPy's [start:stop:step] would, and may broadcast and transpose it.
func randomSteps(rng *rand.Rand, shape tensor.Shape) (offset int64, s steps) {
	for axis, size := range shape {
		stride := shape[axis+1:].Count()
		if rng.IntN(2) == 0 {
			s = append(s, [2]int64{size, stride})
			continue
		}
		start, every := rng.Int64N(size), 1+rng.Int64N(2)
		offset += start * stride
		s = append(s, [2]int64{1 + rng.Int64N((size-start-1)/every+1), every * stride})
	}
	if rng.IntN(8) == 0 {
		s = append(s, [2]int64{1 + rng.Int64N(3), 0})
	}
	if rng.IntN(2) == 0 {
		rng.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	}
	return offset, s
}

// checkView holds every way of reading a view of a counting tensor to the positions that it should select.
func checkView(t *testing.T, rng *rand.Rand, view *tensor.View, positions []int64) {
	t.Helper()
	count := int64(len(positions))
	want := func(position int64) float64 { return float64(positions[position]) }
	checkRead(t, view, tensor.Run(0, count), want)
	for range 5 {
		checkRead(t, view, randomRegion(rng, count), want)
		position := rng.Int64N(count)
		scalar := testkit.Must(view.Scalar(t.Context(), position))
		if scalar.Value != want(position) || scalar.Offset != countingOffset+4*positions[position] {
			t.Fatalf("Scalar(%d) = %+v, want the one stored at position %d", position, scalar, positions[position])
		}
	}
}

func TestViewsOfFusedWeights(t *testing.T) {
	base, _ := counting(6, 4)
	rng := rand.New(rand.NewPCG(3, 3))
	for name, test := range map[string]struct {
		shape  tensor.Shape
		offset int64
		steps  steps
		want   []int64
	}{
		"rows 2:4":     {tensor.Shape{2, 4}, 8, steps{{2, 4}, {4, 1}}, []int64{8, 9, 10, 11, 12, 13, 14, 15}},
		"columns 1:3":  {tensor.Shape{3, 2}, 1, steps{{3, 4}, {2, 1}}, []int64{1, 2, 5, 6, 9, 10}},
		"even columns": {tensor.Shape{3, 2}, 0, steps{{3, 4}, {2, 2}}, []int64{0, 2, 4, 6, 8, 10}},
		"odd columns":  {tensor.Shape{3, 2}, 13, steps{{3, 4}, {2, 2}}, []int64{13, 15, 17, 19, 21, 23}},
		"transposed":   {tensor.Shape{4, 2}, 0, steps{{4, 1}, {2, 4}}, []int64{0, 4, 1, 5, 2, 6, 3, 7}},
		"k of each head": {
			tensor.Shape{4, 2}, 4, steps{{2, 12}, {2, 2}, {2, 1}}, []int64{4, 5, 6, 7, 16, 17, 18, 19},
		},
		"one value": {tensor.Shape{}, 23, nil, []int64{23}},
	} {
		t.Run(name, func(t *testing.T) {
			checkView(t, rng, testkit.Must(tensor.NewView(base, test.shape, test.offset, test.steps.walk()...)), test.want)
		})
	}
}

func TestRandomViewsOfViews(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 400 {
		stored, _ := counting(randomShape(rng)...)
		var base tensor.Tensor = stored
		inStored := steps{{stored.Shape().Count(), 1}}.positions(0)
		for range 3 {
			offset, s := randomSteps(rng, base.Shape())
			view := viewOf(base, offset, s)
			positions := s.positions(offset)
			for position, inBase := range positions {
				if got := view.BasePosition(int64(position)); got != inBase {
					t.Fatalf("steps %v from %d: BasePosition(%d) = %d, want %d", s, offset, position, got, inBase)
				}
				positions[position] = inStored[inBase]
			}
			checkView(t, rng, view, positions)
			base, inStored = view, positions
		}
	}
}

func TestEvenlySpacedRunsTakeOneRead(t *testing.T) {
	for name, s := range map[string]steps{
		"rows":         {{10, 60}, {60, 1}},
		"columns":      {{30, 60}, {20, 1}},
		"even columns": {{30, 60}, {30, 2}},
		"heads":        {{5, 360}, {2, 60}, {60, 1}},
	} {
		base, file := counting(30, 60)
		positions := s.positions(0)
		want := func(position int64) float64 { return float64(positions[position]) }
		checkReader(t, viewOf(base, 0, s).Read32, tensor.Run(0, s.shape().Count()), want)
		if len(file.reads) != 1 {
			t.Errorf("%s took %d reads", name, len(file.reads))
		}
	}
}

func TestViewFetchesWhatItSpans(t *testing.T) {
	for name, test := range map[string]struct {
		offset int64
		steps  steps
		want   tensor.Cost
	}{
		"one expert of four": {60, steps{{5, 6}, {6, 1}}, tensor.Cost{Bytes: 4 * 30, Remote: 4 * 30}},
		"its transpose":      {60, steps{{6, 1}, {5, 6}}, tensor.Cost{Bytes: 4 * 30, Remote: 4 * 30}},
		"two of its columns": {62, steps{{5, 6}, {2, 1}}, tensor.Cost{Bytes: 4 * 10, Remote: 4 * 26}},
		"nothing":            {60, steps{{0, 6}, {6, 1}}, tensor.Cost{}},
	} {
		t.Run(name, func(t *testing.T) {
			stack, file := counting(4, 5, 6)
			checkFetch(t, viewOf(stack, test.offset, test.steps), file, test.want)
		})
	}
}

func TestViewOfAViewFetchesNoMoreThanItsBase(t *testing.T) {
	stack, file := counting(4, 5, 6)
	expert := viewOf(stack, 60, steps{{5, 6}, {6, 1}})
	checkFetch(t, viewOf(expert, 6, steps{{2, 6}, {6, 1}}), file, tensor.Cost{Bytes: 4 * 12, Remote: 4 * 30})
}

func TestViewsThatDoNotFitAreRefused(t *testing.T) {
	base, _ := counting(4, 5)
	for name, test := range map[string]struct {
		shape  tensor.Shape
		offset int64
		steps  steps
	}{
		"past the end":     {tensor.Shape{2, 5}, 11, steps{{2, 5}, {5, 1}}},
		"before the start": {tensor.Shape{5}, -1, steps{{5, 1}}},
		"another count":    {tensor.Shape{6}, 0, steps{{5, 1}}},
		"backwards":        {tensor.Shape{5}, 10, steps{{5, -1}}},
		"negative counts":  {tensor.Shape{4}, 10, steps{{-2, 1}, {-2, 1}}},
	} {
		if _, err := tensor.NewView(base, test.shape, test.offset, test.steps.walk()...); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestViewsKeepTheReasonThatTheirBaseIsUnreadable(t *testing.T) {
	why := errors.New("the file is cut off")
	damaged := tensor.NewUnreadable(tensor.F32, tensor.Shape{4, 5}, 80, why)
	view := viewOf(viewOf(damaged, 5, steps{{10, 1}}), 0, steps{{5, 2}})
	_, scalarErr := view.Scalar(t.Context(), 0)
	for call, err := range map[string]error{
		"WhyUnreadable": tensor.WhyUnreadable(view),
		"Fetch":         view.Fetch(t.Context()),
		"Read32":        view.Read32(t.Context(), tensor.Run(0, 5), make([]float32, 5)),
		"Read64":        view.Read64(t.Context(), tensor.Run(0, 5), make([]float64, 5)),
		"Scalar":        scalarErr,
	} {
		if !errors.Is(err, why) {
			t.Errorf("%s returned %v", call, err)
		}
	}
	sound, _ := counting(4, 5)
	if err := tensor.WhyUnreadable(viewOf(sound, 0, steps{{5, 1}})); err != nil {
		t.Errorf("a view of a sound tensor is unreadable: %v", err)
	}
}
