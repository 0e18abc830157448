package form

import (
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// torchNames are the types that a model may run in, as a config spells them.
var torchNames = map[tensor.DType]string{
	tensor.BF16: "bfloat16", tensor.F16: "float16", tensor.F32: "float32", tensor.F64: "float64",
}

var dtypeKeys = []string{"dtype", "torch_dtype"}

// plainType is the type that a tensor is stored in, or "" if that is quantised or no model runs in it.
func plainType(t tensor.Tensor) tensor.DType {
	if selected, isView := t.(*tensor.View); isView {
		return plainType(selected.Base())
	}
	dtype := t.DType()
	switch planes := tensor.PlanesOf(t); {
	case tensor.GroupingOf(t) != nil:
		return ""
	case len(planes) > 0 && dtype == tensor.F32:
		// Such as base + LoRA, whose first plane is the base.
		if base := plainType(planes[0].Tensor); torchNames[base] != "" {
			return base
		}
	case torchNames[dtype] != "", dtype.IsInteger(), dtype == tensor.C64:
		return dtype
	}
	return ""
}

// usualType is what quantised tensors are written in.
func usualType(config map[string]any, entries []model.Entry, isGGUF bool) tensor.DType {
	for _, section := range []map[string]any{config, TextConfig(config)} {
		for dtype, name := range torchNames {
			if section[dtypeKeys[0]] == name || section[dtypeKeys[0]] == nil && section[dtypeKeys[1]] == name {
				return dtype
			}
		}
	}
	counts := map[tensor.DType]int64{}
	for _, entry := range entries {
		counts[plainType(entry.Tensor)] += entry.Tensor.Shape().Count()
	}
	if isGGUF {
		// llama.cpp widens the small tensors of every model.
		delete(counts, tensor.F32)
	}
	return commonest(counts)
}

// commonest is BF16 if no type that a model runs in is counted.
func commonest(counts map[tensor.DType]int64) tensor.DType {
	best := tensor.BF16
	for _, dtype := range []tensor.DType{tensor.F16, tensor.F32, tensor.F64} {
		if counts[dtype] > counts[best] {
			best = dtype
		}
	}
	return best
}
