// Package api holds the values that the workspace hands to its fronts. The workbench's TypeScript types are
// generated from it. Slices are never null.
package api

//go:generate go run ../../scripts/tstypes . ../../web/src/api/types.ts

// Problem is an error or a warning, in the parts that a user reads.
type Problem struct {
	Subject string `json:"subject"`
	Cause   string `json:"cause"`
	Cure    string `json:"cure"`
}

// Fact is a labelled piece of text.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Choice is a model that can be opened.
type Choice struct {
	Ref    string `json:"ref"`
	Label  string `json:"label"`
	Detail string `json:"detail"`
}

// Model is an open model.
type Model struct {
	ID string `json:"id"`
	// Ref opens exactly this model again: an absolute path, or a Hub reference with its commit.
	Ref   string `json:"ref"`
	Label string `json:"label"`
	// Commit is empty unless the model was read from one: on the Hub, in git or in Lob.
	Commit string `json:"commit"`
	// Incomplete says that a shard is lost, so that the sizes of any group are floors and its figures partial.
	Incomplete bool `json:"incomplete"`
	// Facts describe the architecture and the files.
	Facts []Fact `json:"facts"`
	// Metadata is what the files say of themselves.
	Metadata []Fact `json:"metadata"`
	// Config is config.json or the container's equivalent, with nested keys joined by dots.
	Config []Fact `json:"config"`
	// Card is the front matter of the model card: base model, licence and the like.
	Card []Fact `json:"card"`
	// BitsPerWeight is that figure as it is shown, or empty for a model without parameters.
	BitsPerWeight string `json:"bitsPerWeight"`
	// Types divides the bytes among the dtypes, the largest share first.
	Types []TypeShare `json:"types"`
	// Operators counts the steps of the file's operator graph by type, the commonest first. Only ONNX has any.
	Operators []Fact `json:"operators"`
	// Checkpoint is the label of the open one among Checkpoints.
	Checkpoint string `json:"checkpoint"`
	// Checkpoints lists all that the folder or repository holds, the open one included.
	Checkpoints []Choice `json:"checkpoints"`
	Root        Node     `json:"root"`
	// Sides is A and B if the model is their comparison, whose values are B − A. Otherwise it is absent.
	Sides []Choice `json:"sides,omitempty"`
	// OfRuns says that both the Sides are runs.
	OfRuns bool `json:"ofRuns,omitempty"`
	// Quantised says that it is a comparison in which some tensor has a quantised side.
	Quantised bool `json:"quantised,omitempty"`
	// Morph says that it is a recipe, whose values are computed when they are read.
	Morph bool `json:"morph,omitempty"`
	// Run is present if the model is a step of a trace.
	Run *Run `json:"run,omitempty"`
}

// TypeShare is the tensors of one dtype. It is offered JSON too.
type TypeShare struct {
	DType   string `json:"dtype"`
	Tensors int    `json:"tensors"`
	Values  int64  `json:"values"`
	Bytes   int64  `json:"bytes"`
	// Share is of all the model's bytes, from 0 to 1.
	Share float64 `json:"share"`
}

// Node is a place in a model, as a row of a tree or table shows it.
type Node struct {
	Kind    string `json:"kind" tstype:"'model' | 'architecture' | 'layer' | 'module' | 'expert' | 'tensor' | 'part' | 'plane'"`
	Label   string `json:"label"`
	Name    string `json:"name"`
	Path    string `json:"path"`
	Address string `json:"address"`
	Block   string `json:"block"`
	Role    string `json:"role"`
	// Children counts the nodes directly beneath.
	Children   int   `json:"children"`
	Tensors    int   `json:"tensors"`
	Parameters int64 `json:"parameters"`
	Bytes      int64 `json:"bytes"`
	// DType and Shape are empty for a group.
	DType  string  `json:"dtype"`
	Shape  []int64 `json:"shape"`
	Buffer bool    `json:"buffer"`
	// Captured is the kind of a run's tensor, such as "output". It is absent for a weight.
	Captured string `json:"captured,omitempty"`
	// Inferred says that the path and the address follow from a name that the file does not hold.
	Inferred bool   `json:"inferred"`
	Health   Health `json:"health"`
	// Matches counts the tensors at or under the node that pass the request's filter, if it has one.
	Matches int `json:"matches"`
	// Match is present for a tensor or a part of a comparison.
	Match *Match `json:"match,omitempty"`
	// Change is present for a group of a comparison, once something is known of it.
	Change *GroupChange `json:"change,omitempty"`
}

// Health counts the tensors at or under a node by what is known of them.
type Health struct {
	Indexed    int `json:"indexed"`
	Unreadable int `json:"unreadable"`
	// NonFinite counts those with a NaN or Inf, and in a comparison those with a new one.
	NonFinite int `json:"nonFinite"`
	// The rest are of a comparison: those that have no change to show, those whose pair figures are known, and those
	// that the costly tests have judged since.
	Incomparable int `json:"incomparable,omitempty"`
	Measured     int `json:"measured,omitempty"`
	Explained    int `json:"explained,omitempty"`
}

// Detail is all that headers say of a node.
type Detail struct {
	Node Node `json:"node"`
	// Ancestors runs from the root to the parent.
	Ancestors []Node `json:"ancestors"`
	// Grid is the node's place on the address grid: the levels that it has, the outermost first.
	Grid []Coordinate `json:"grid"`
	// RemoteBytes is what a fetch of the node would download.
	RemoteBytes int64 `json:"remoteBytes"`
	// Pending is the analysis, such as a factorisation, that must run before an expression's values can be read.
	Pending *Pending `json:"pending,omitempty"`
	// Units lists the kinds of which the node holds enough to compare them.
	Units []string `json:"units,omitempty" tstype:"('head' | 'expert' | 'layer')[]"`
	// Tensor is absent for a group.
	Tensor *Tensor `json:"tensor,omitempty"`
	// Cell is present when the reference ended in coordinates, such as wte.weight[3, 7].
	Cell *Cell `json:"cell,omitempty"`
	// Capture is present for a tensor of a run, and for its parts.
	Capture *RunCapture `json:"capture,omitempty"`
}

// Coordinate is a place along one level of the address grid.
type Coordinate struct {
	Level  string `json:"level" tstype:"'stack' | 'layer' | 'block' | 'expert' | 'role' | 'tensor'"`
	Number int64  `json:"number"`
	// Word is the stretch of the address that Number stands for. Layers, experts and the stack at the root have none.
	Word string `json:"word"`
	// Ordered is false for the hash of a word outside the vocabulary, to which a distance means nothing.
	Ordered bool `json:"ordered"`
}

// Tensor is the part of Detail that only nodes with values have.
type Tensor struct {
	Layout Layout `json:"layout"`
	// IndexLevel is the finest level that the index holds. A patch with both levels at or above it reads no weights.
	IndexLevel int `json:"indexLevel"`
	// Axes has one entry per dimension, or none.
	Axes []Axis `json:"axes"`
	// Facts say where the tensor is stored, what it is a view of and what it is tied to.
	Facts []Fact `json:"facts"`
	// Grouping is absent unless the tensor is quantised in rectangular groups.
	Grouping *Grouping `json:"grouping,omitempty"`
	// Strides is absent for values that are computed.
	Strides *Strides `json:"strides,omitempty"`
	// Tokens names the side of the Layout whose lines are the tokens of the model's tokenizer, if either is.
	Tokens string `json:"tokens,omitempty" tstype:"'rows' | 'cols'"`
	// RemoteTokenBytes is what must be downloaded before Tokens is set.
	RemoteTokenBytes int64 `json:"remoteTokenBytes,omitempty"`
	// Change is present if the values are B − A of a comparison.
	Change *Change `json:"change,omitempty"`
	// Recorded is present if the tensor has statistics and no values. Its Problem then says how to capture them.
	Recorded *Recorded `json:"recorded,omitempty"`
	// IndexOnly says that the values are remote, and that an index has their figures and tiles.
	IndexOnly bool `json:"indexOnly,omitempty"`
	// Attention is present for the probabilities of a run.
	Attention *Attention `json:"attention,omitempty"`
	// Problem says why the values cannot be read.
	Problem *Problem `json:"problem,omitempty"`
}

// Change gives the addresses of the two tensors whose difference a tensor is. Both have its layout.
type Change struct {
	A string `json:"a"`
	B string `json:"b"`
	// Quantised says that one is a quantisation of the other, going by their types.
	Quantised bool `json:"quantised,omitempty"`
}

// Layout sees a tensor as a stack of matrices. Axes before RowAxis choose the matrix, those from there to before
// ColAxis the row, and the rest the column.
type Layout struct {
	Matrices int64 `json:"matrices"`
	Rows     int64 `json:"rows"`
	Cols     int64 `json:"cols"`
	RowAxis  int   `json:"rowAxis"`
	ColAxis  int   `json:"colAxis"`
}

// Axis says what a dimension means.
type Axis struct {
	Meaning string `json:"meaning"`
	Bands   []Band `json:"bands"`
	// HeadsPerGroup is how many neighbouring heads of the axis share one KV head, if any do.
	HeadsPerGroup int64 `json:"headsPerGroup,omitempty"`
	// FirstToken is present if the axis runs along a run's tokens: the position among them at which it begins. The
	// sequence is that of the tensor's first axis if it means batch, and otherwise the only one.
	FirstToken *int64 `json:"firstToken,omitempty"`
}

// Band is a stretch of an axis, such as the q of a fused qkv, which may divide into units such as heads.
type Band struct {
	Label      string `json:"label"`
	Start      int64  `json:"start"`
	Length     int64  `json:"length"`
	Unit       string `json:"unit"`
	UnitLength int64  `json:"unitLength"`
	// Serves is how many query heads share each unit, if the units are KV heads.
	Serves int64 `json:"serves,omitempty"`
}

// Matches is the first nodes that a search found.
type Matches struct {
	Nodes []Node `json:"nodes"`
	Total int    `json:"total"`
}
