package tql

import (
	"slices"
	"strings"
)

// This file answers the habits of Python and PyTorch that TQL does not share.

var (
	libraries  = []string{"torch", "np", "numpy", "math"}
	layerLists = []string{"layers", "layer", "blocks", "h"}
	axisWords  = []string{"dim", "axis", "keepdim", "keepdims"}
	// conversions change nothing that a query could see.
	conversions = []string{"float", "double", "cpu", "detach", "numpy", "data", "contiguous", "clone"}
)

// formulas give the figures that are no fields by those that are.
var formulas = map[string]string{
	"std": "sqrt(rms**2 - mean**2)", "var": "rms**2 - mean**2", "sum": "mean * numel",
}

// classTests give what asks whether a tensor has such values, and what lists them.
var classTests = map[string]string{
	"isnan":    "tensor.nan_count > 0 for the tensors, or model.where(isnan(value)) for the values",
	"isinf":    "tensor.inf_count > 0 for the tensors, or model.where(isinf(value)) for the values",
	"isfinite": "tensor.nan_count + tensor.inf_count == 0, or model.nonfinite() for the values that are not",
}

// habitCure says what to write for a word that PyTorch's tensors have, or is empty.
func habitCure(word string) string {
	switch {
	case formulas[word] != "":
		return "work it out from the tensor's fields, as " + formulas[word]
	case classTests[word] != "":
		return "write " + classTests[word]
	case word == "magnitude":
		return "write absmax for the largest, or mean_abs or rms for a typical one"
	case slices.Contains(conversions, word):
		return "leave it out, since values of every dtype are read as numbers"
	}
	return ""
}

func isFromLibrary(s *syntax) bool {
	return s.form == memberForm && slices.ContainsFunc(libraries, s.parts[0].isName)
}

func noLibrary(s *syntax) *Error {
	err := mistake(s.span, "TQL has no %s", brief(s.String()))
	_, isFunction := functions[s.word]
	switch cure := habitCure(s.word); {
	case cure != "":
		return err.cure("%s", cure)
	case isFunction:
		return err.cure("write %s alone", s.word)
	case isTorchType(s):
		return err.cure("compare it with tensor.dtype")
	}
	return err.suggesting(s.word, namesIn(ownNamespace), "take a field such as tensor.absmax, or a search such as model.largest(10)")
}

func noAxes(at Span) *Error {
	return mistake(at, "a figure is of the whole tensor, and not along an axis").
		cure(`take it of a slice, as in model["wte.weight"][:, 0].mean`)
}

// checkLayerList refuses model.layers[0], however many modules lie between.
func checkLayerList(s *syntax) {
	list := s.parts[0]
	if list.form != memberForm || !slices.Contains(layerLists, list.word) || !strings.HasPrefix(list.String(), modelName+".") {
		return
	}
	number := "0"
	if len(s.parts) == 2 && s.parts[1].value.isWhole() {
		number = s.parts[1].value.String()
	}
	panic(mistake(s.span, "modules are not attributes of model").
		cure(`write the path in quotes, as in model["layer.%s"]`, number))
}
