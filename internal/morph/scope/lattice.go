package scope

import (
	"cmp"
	"slices"

	"tensormorph/internal/tensor"
)

// lattice is the positions offset + Σ iₖ·steps[k].Stride of a tensor. They ascend, with the last step the fastest.
type lattice struct {
	offset int64
	steps  []tensor.Step
	count  int64
}

// latticeOf gives the positions of a view in the order of its base, and the view's values in that order.
func latticeOf(view *tensor.View, values tensor.Tensor) (lattice, tensor.Tensor, error) {
	offset, steps := view.Steps()
	l := lattice{offset: offset, steps: steps, count: view.Shape().Count()}
	longerFirst := func(a, b tensor.Step) int { return cmp.Compare(b.Stride, a.Stride) }
	if slices.IsSortedFunc(steps, longerFirst) {
		return l, values, nil
	}
	l.steps = slices.SortedFunc(slices.Values(steps), longerFirst)
	inView, stride := make([]tensor.Step, len(steps)), int64(1)
	for _, step := range slices.Backward(steps) {
		inView[slices.Index(l.steps, step)] = tensor.Step{Count: step.Count, Stride: stride}
		stride *= step.Count
	}
	ordered, err := tensor.NewView(values, tensor.Shape{l.count}, 0, inView...)
	return l, ordered, err
}

// before counts the lattice's positions that are less than the given one.
func (l lattice) before(position int64) (count int64) {
	rest, each := max(0, position-l.offset), l.count
	for _, step := range l.steps {
		each /= step.Count
		taken := rest / step.Stride
		if taken >= step.Count {
			return count + step.Count*each
		}
		count, rest = count+taken*each, rest-taken*step.Stride
	}
	return count + min(rest, 1)
}

// position is that of the lattice's value of a number.
func (l lattice) position(number int64) int64 {
	position := l.offset
	for _, step := range slices.Backward(l.steps) {
		position += number % step.Count * step.Stride
		number /= step.Count
	}
	return position
}

// scatter writes the lattice's values from the number first on into a run of the tensor that begins at start.
func (l lattice) scatter(run []float32, start int64, values []float32, first int64) {
	last := l.steps[len(l.steps)-1]
	for len(values) > 0 {
		count := min(int64(len(values)), last.Count-first%last.Count)
		out := run[l.position(first)-start:]
		if last.Stride == 1 {
			copy(out, values[:count])
		} else {
			for i, value := range values[:count] {
				out[int64(i)*last.Stride] = value
			}
		}
		values, first = values[count:], first+count
	}
}
