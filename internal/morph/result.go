package morph

import (
	"cmp"
	"slices"
	"strconv"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

var outputTypes = map[string]tensor.DType{"float32": tensor.F32, "float16": tensor.F16, "bfloat16": tensor.BF16}

// finish applies the recipe's output settings to its result.
func (e *evaluation) finish(inputs map[string]*form.Model) (*form.Model, error) {
	output := e.recipe.Output
	contents := e.models[e.recipe.Result].Contents
	contents.Label = cmp.Or(e.recipe.Name, e.recipe.Result)
	contents.Tensors = slices.Clone(contents.Tensors)
	dtype, isKnown := outputTypes[output.DType]
	if !isKnown && output.DType != "" {
		return nil, fault.New("", "it cannot be written as %q", output.DType).WithCure("use float32, float16 or bfloat16")
	}
	for i := range contents.Tensors {
		if t := &contents.Tensors[i]; isKnown && holdsReals(t.WrittenAs) && !isBuffer(e.models[e.recipe.Result], t.Name) {
			t.WrittenAs = dtype
		}
	}
	if contents.Caveat != nil {
		e.notices = append(e.notices, e.aboutInput(contents.Caveat))
	}
	// These are as they were opened: with one vocabulary they would all have one template too.
	var voters []*form.Model
	for _, name := range Used(e.recipe) {
		voters = append(voters, inputs[name])
	}
	return form.WithChatTemplate(form.New(contents), voters, output.ChatTemplate), nil
}

// isWrittenAs reports whether a node's values go straight to the output, in the type that it gives them.
func (e *evaluation) isWrittenAs(node string, dtype tensor.DType) bool {
	return node == e.recipe.Result && cmp.Or(outputTypes[e.recipe.Output.DType], dtype) == dtype
}

func holdsReals(dtype tensor.DType) bool { return !dtype.IsInteger() && dtype != tensor.C64 }

func isBuffer(m *form.Model, name string) bool {
	node, found := m.Graph().Find(name)
	return found && node.Values != nil && node.Buffer
}

// rounded is a model as it would be read back once it is written.
func rounded(exact *form.Model) *form.Model {
	contents := exact.Contents
	contents.Tensors = slices.Clone(contents.Tensors)
	for i := range contents.Tensors {
		t := &contents.Tensors[i]
		// What is copied bit for bit stays the input's own tensor, and so shares its index.
		_, isComputed := t.Tensor.(*tensor.Computed)
		if !isComputed && t.Tensor.DType() == t.WrittenAs || tensor.WhyUnreadable(t.Tensor) != nil {
			continue
		}
		sealing := tensor.Sealing{
			DType: t.WrittenAs, Bytes: t.Tensor.Shape().Count() * int64(t.WrittenAs.Bits()) / 8, Aspects: planesOf(t.Origins),
		}
		if dtype := t.WrittenAs; dtype == tensor.BF16 || dtype == tensor.F16 {
			sealing.Round = func(values []float32) { vector.Round(dtype, values) }
		}
		t.Tensor = tensor.Seal(t.Tensor, sealing)
	}
	return form.New(contents)
}

// planesOf numbers the planes of an input that is there more than once, as when a model's layers are merged with each other.
func planesOf(origins []form.Origin) []tensor.Plane {
	planes := make([]tensor.Plane, len(origins))
	counts := map[string]int{}
	for i, origin := range origins {
		planes[i] = tensor.Plane{Role: origin.Input, Tensor: origin.Values}
		if counts[origin.Input]++; counts[origin.Input] > 1 {
			planes[i].Role += "_" + strconv.Itoa(counts[origin.Input])
		}
	}
	return planes
}
