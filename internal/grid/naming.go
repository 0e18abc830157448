package grid

import (
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// Any stands for every layer or every expert in a Pattern.
const Any = "*"

// Span stands for the layers or experts from first to last in a Pattern.
func Span(first, last int64) string {
	if first == last {
		return strconv.FormatInt(first, 10)
	}
	return strconv.FormatInt(first, 10) + ".." + strconv.FormatInt(last, 10)
}

// Pattern is the place's address with other texts for the numbers of its layer and expert, if it has them.
func (p Place) Pattern(layer, expert string) string {
	return "/" + join("/",
		p.Stack.Word, p.Layer.step(model.KindLayer, layer), p.Block.Word,
		p.Expert.step(model.KindExpert, expert), p.Role.Word, p.Tensor.Word,
	)
}

func (c Coordinate) step(kind model.Kind, number string) string {
	if c.Number == None {
		return ""
	}
	return string(kind) + "/" + number
}

// RoleName is what the place is called in every layer and expert: "attn.q", "moe.expert.up.bias".
func (p Place) RoleName() string {
	expert, tensor := "", p.Tensor.Word
	if p.Expert.Number != None {
		expert = string(model.KindExpert)
	}
	if tensor == "weight" && p.Block.Word+p.Role.Word != "" {
		tensor = ""
	}
	return dotted(join("/", p.Block.Word, expert, p.Role.Word, tensor))
}

// StackName is such as "encoder", or empty at the root.
func (p Place) StackName() string { return dotted(p.Stack.Word) }

func dotted(words string) string { return strings.ReplaceAll(words, "/", ".") }

func join(separator string, words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), separator)
}
