// Package recipe is recipe.json: the expression that a morph is, with the pins of its inputs.
package recipe

// FileName is what a recipe is called beside the checkpoint that it made.
const FileName = "recipe.json"

// Recipe is a DAG whose leaves are Inputs. Inputs and Nodes share one set of names.
type Recipe struct {
	// Name labels the morph. Without one, its file does.
	Name   string           `json:"name,omitempty"`
	Inputs map[string]Input `json:"inputs"`
	Nodes  map[string]Node  `json:"nodes"`
	// Result names the node, or the input, that the morph is.
	Result string `json:"result"`
	Policy Policy `json:"policy,omitzero"`
	Output Output `json:"output,omitzero"`
	// Layout is where the user has put boxes in the node editor. It has no effect on values.
	Layout map[string][2]int64 `json:"layout,omitempty"`
}

// Input is any MODEL.
type Input struct {
	// Model is a reference. In a file, a relative path starts at the file's folder; in memory, paths are absolute.
	Model string `json:"model"`
	// Commit and Content pin the weights, as in history.Pin. Either may be empty.
	Commit  string `json:"commit,omitempty"`
	Content string `json:"content,omitempty"`
}

// Node is one operation on whole models.
type Node struct {
	Op   string    `json:"op"`
	Base string    `json:"base,omitempty"`
	Of   []Operand `json:"of"`
	// Params also holds the defaults of the parameters that each operand has.
	Params map[string]Param `json:"params,omitempty"`
	// Where is TQL. Outside it, the node has the values of its base, or else of its first operand.
	Where string `json:"where,omitempty"`
	// Seed decides a random operation's masks. Without one it is 0.
	Seed *int64 `json:"seed,omitempty"`
}

// Operand is an edge of the DAG. A file may give only its From, as a text.
type Operand struct {
	From   string           `json:"from"`
	Params map[string]Param `json:"params,omitempty"`
	// Layers, for stacking, is the first layer and the one after the last. Without it, all are taken.
	Layers *[2]int64 `json:"layers,omitempty"`
	// Mapping matches its tensors (B) with those of the node's leading operand (A), as in a comparison.
	Mapping []Match `json:"mapping,omitempty"`
}

// Match is a row of a mapping, as align.Override is.
type Match struct {
	A         string `json:"a,omitempty"`
	B         string `json:"b,omitempty"`
	Transpose bool   `json:"transpose,omitempty"`
}

// Policy says what happens where operands do not fit each other.
type Policy struct {
	// Missing is Refuse, MissingHeads or Keep, or empty for MissingHeads.
	Missing string `json:"missing,omitempty"`
	// Shapes is Refuse, Keep or ShapesOverlap, or empty for Refuse.
	Shapes string `json:"shapes,omitempty"`
	// Vocabulary gives all inputs one vocabulary before anything else is done. Without it, they must have one already.
	Vocabulary *Vocabulary `json:"vocabulary,omitempty"`
}

// The values of a Policy's fields.
const (
	Refuse = "refuse"
	// MissingHeads carries over a task's head or a buffer that some operands lack, and refuses any other tensor.
	MissingHeads = "heads"
	// Keep leaves a tensor as the first operand that has it does.
	Keep = "keep"
	// ShapesOverlap works on the block that all operands have, from index 0 of each axis, and keeps the rest.
	ShapesOverlap = "overlap"
)

// What a Policy's Missing and Shapes may be, the default first.
var (
	MissingPolicies = []string{MissingHeads, Keep, Refuse}
	ShapesPolicies  = []string{Refuse, Keep, ShapesOverlap}
)

// Union is the Source of a vocabulary that has every input's tokens.
const Union = "union"

// Vocabulary chooses the result's tokens.
type Vocabulary struct {
	// Source is Union, or the name of the input whose tokenizer is taken.
	Source          string           `json:"source"`
	Tokens          map[string]Token `json:"tokens,omitempty"`
	PadToMultipleOf int64            `json:"pad_to_multiple_of,omitempty"`
}

// Token says where one token's rows come from, in the inputs that lack it.
type Token struct {
	// From names an input, and Token its token if that is another. Zero stands in their place.
	From  string `json:"from,omitempty"`
	Token string `json:"token,omitempty"`
	Zero  bool   `json:"zero,omitempty"`
	// Force gives those rows to the inputs that have the token too.
	Force bool `json:"force,omitempty"`
}

// Output says how the result is written.
type Output struct {
	// DType is "float32", "float16" or "bfloat16". Without it, each tensor keeps the type of its leading operand.
	DType string `json:"dtype,omitempty"`
	// ShardSize is in bytes, and 0 for the default.
	ShardSize int64 `json:"shard_size,omitempty"`
	// ChatTemplate is the text of one, or "auto" for the one that most inputs have. Without it, the tokenizer's stays.
	ChatTemplate string `json:"chat_template,omitempty"`
}

// Sources lists the names that a node reads, the base first.
func (n Node) Sources() []string {
	var names []string
	if n.Base != "" {
		names = append(names, n.Base)
	}
	for _, operand := range n.Of {
		names = append(names, operand.From)
	}
	return names
}
