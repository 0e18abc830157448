package tql

import (
	"cmp"
	"strings"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

// The fields of this file follow from a tensor's header and its place in the graph.

var tensorFields = []Field{
	textField("name", "The name in the checkpoint. A part of a fused tensor has its path.", nameOf),
	textField("path", "The readable form of the tensor's place, such as layer.12.attn.q_proj.weight.",
		func(node *model.Node) string { return node.Path }),
	textField("address", "The structural role, alike in every family, such as /layer/12/attn/q/weight.",
		func(node *model.Node) string { return node.Address }),
	{
		Name: "dtype", Type: Text, Explanation: "The stored type, such as BF16, F32 or Q4_K.", respell: dtypeSpelling,
		Of: func(node *model.Node, _ *metric.Subject) Value { return TextValue(node.TypeName()) },
	},
	{
		Name: "shape", Type: Shape, Explanation: "The dimensions. shape[0] is the first, and shape[-1] the last.",
		Of: func(node *model.Node, _ *metric.Subject) Value { return shapeValue(node.Tensor.Shape()) },
	},
	countField("rank", "The number of dimensions: 2 for a matrix.",
		func(node *model.Node) int64 { return int64(len(node.Tensor.Shape())) }),
	countField("numel", "The number of values, in a buffer or a tied copy too.",
		func(node *model.Node) int64 { return node.Tensor.Shape().Count() }),
	textField("role", "What the tensor does, in a few words.", func(node *model.Node) string { return node.Role }),
	{
		Name: "buffer", Type: Boolean, Explanation: "Whether it is state that is not learned, such as a causal mask.",
		Of: func(node *model.Node, _ *metric.Subject) Value { return TruthValue(node.IsState()) },
	},
}

var layerFields = []Field{
	countField("index", "The number of the tensor's layer, from 0. Null outside the layers.",
		func(node *model.Node) int64 { return enclosing(node, model.KindLayer).Number }),
	{
		Name: "type", Type: Text, Explanation: "The kind of block that the tensor sits in.",
		Choices: []string{
			model.BlockEmbedding, model.BlockAttention, model.BlockMLP, model.BlockMoE, model.BlockNorm,
			model.BlockConvolution, model.BlockHead,
		},
		Of: func(node *model.Node, _ *metric.Subject) Value { return textOrNull(node.Block) },
	},
	textField("path", "The path of the tensor's layer, such as decoder.layer.3. Null outside the layers.",
		func(node *model.Node) string { return enclosing(node, model.KindLayer).Path }),
}

var moduleFields = []Field{
	textField("name", "The tensor's name without its last word, as PyTorch's named_modules() has it.",
		func(node *model.Node) string { return before(nameOf(node), '.') }),
	textField("path", "The tensor's path without its last word, such as layer.12.attn.q_proj.",
		func(node *model.Node) string { return before(node.Path, '.') }),
	textField("type", "The module's word in the address, alike in every layer and family: q, o, gate, down, attn_norm.",
		func(node *model.Node) string {
			module := before(node.Address, '/')
			return module[strings.LastIndexByte(module, '/')+1:]
		}),
	textField("role", "What the module does, in a few words, such as query projection.", moduleRole),
}

var expertFields = []Field{
	countField("index", "The number of the tensor's expert. Null outside the experts, and for a stack of them.",
		func(node *model.Node) int64 {
			if node.Kind == model.KindPart && node.Number != model.Unnumbered {
				return node.Number
			}
			return enclosing(node, model.KindExpert).Number
		}),
}

// textField is null where its text is empty.
func textField(name, explanation string, of func(*model.Node) string) Field {
	return Field{
		Name: name, Type: Text, Explanation: explanation,
		Of: func(node *model.Node, _ *metric.Subject) Value { return textOrNull(of(node)) },
	}
}

// countField is null where its count is model.Unnumbered.
func countField(name, explanation string, of func(*model.Node) int64) Field {
	return Field{
		Name: name, Type: Number, Explanation: explanation, Unit: metric.Count,
		Of: func(node *model.Node, _ *metric.Subject) Value {
			if count := of(node); count != model.Unnumbered {
				return NumberValue(float64(count))
			}
			return Value{}
		},
	}
}

func textOrNull(text string) Value {
	if text == "" {
		return Value{}
	}
	return TextValue(text)
}

func nameOf(node *model.Node) string { return cmp.Or(node.Name, node.Path) }

var nowhere = &model.Node{Number: model.Unnumbered}

// enclosing is the nearest node of a kind above this one, or else nowhere.
func enclosing(node *model.Node, kind model.Kind) *model.Node {
	for above := node.Parent; above != nil; above = above.Parent {
		if above.Kind == kind {
			return above
		}
	}
	return nowhere
}

func before(text string, lastSeparator byte) string {
	return text[:max(0, strings.LastIndexByte(text, lastSeparator))]
}

// moduleRole allows for the graph having no node for a module with a single tensor.
func moduleRole(node *model.Node) string {
	if node.Parent.Kind == model.KindModule && node.Parent.Address == before(node.Address, '/') {
		return node.Parent.Role
	}
	return node.Role
}

var torchTypes = map[string]string{
	"float64": "F64", "float32": "F32", "float16": "F16", "bfloat16": "BF16", "fp32": "F32", "fp16": "F16",
	"int64": "I64", "int32": "I32", "int16": "I16", "int8": "I8", "uint8": "U8", "bool": "BOOL",
	"double": "F64", "float": "F32", "half": "F16", "long": "I64", "int": "I32", "short": "I16",
	"uint64": "U64", "uint32": "U32", "uint16": "U16", "complex64": "C64",
	"float8_e4m3fn": "F8_E4M3", "float8_e5m2": "F8_E5M2", "float8_e8m0fnu": "F8_E8M0",
	"float8_e4m3fnuz": "F8_E4M3FNUZ", "float8_e5m2fnuz": "F8_E5M2FNUZ",
}

// isTorchType reports whether this is a dtype without quotes, such as torch.bfloat16.
func isTorchType(s *syntax) bool {
	return s.form == memberForm && s.parts[0].isName("torch") && torchTypes[s.word] != ""
}

func dtypeSpelling(text string) string {
	lower := strings.TrimPrefix(strings.ToLower(text), "torch.")
	for foreign, own := range torchTypes {
		if lower == foreign || lower == strings.ToLower(own) {
			return own
		}
	}
	return text
}
