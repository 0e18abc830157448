package api

// A set of nodes travels as text: addresses joined by ";", in which a number may be a range such as 0..63, or "*".
// Where the engine is given a set, a text that does not begin with "/" is a TQL filter.

// SetEdit changes a set by another.
type SetEdit struct {
	Set string `json:"set"`
	// Change says how. A toggle removes the operand if the set holds all of it, and otherwise adds it.
	Change string `json:"change" tstype:"'replace' | 'add' | 'remove' | 'toggle' | 'invert'"`
	// Operands are sets, of which the union is taken.
	Operands []string `json:"operands"`
	// Active lists the addresses that would do for the active node, the best first.
	Active []string `json:"active"`
}

// EditedSet is a set in its shortest spelling.
type EditedSet struct {
	Set string `json:"set"`
	// Active is the first of the request's that lies in the set, or else the set's first node.
	Active string `json:"active"`
	// Nodes counts its outermost nodes.
	Nodes int `json:"nodes"`
}

// SetSummary describes a set as a whole.
type SetSummary struct {
	// First lists the first of its outermost nodes, and Nodes counts them all.
	First []Node `json:"first"`
	Nodes int    `json:"nodes"`
	// Tensors counts its stored tensors, and Parts its parts of others.
	Tensors int     `json:"tensors"`
	Parts   int     `json:"parts"`
	Figures Figures `json:"figures"`
}

// SetQuestion asks how other sets, most of them single addresses, stand to one.
type SetQuestion struct {
	Set      string   `json:"set"`
	Subjects []string `json:"subjects"`
}

// Standings has an entry for each subject: whether all of it, some of it or none of it is in the set.
type Standings struct {
	Standings []string `json:"standings" tstype:"('all' | 'some' | 'none')[]"`
}

// TensorKind is the tensors of one kind of block, or of one dtype.
type TensorKind struct {
	Label string `json:"label"`
	// Filter is the TQL that finds them.
	Filter  string `json:"filter"`
	Tensors int    `json:"tensors"`
}
