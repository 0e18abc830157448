package api

// Comparison is what two models' headers say of each other, and what is known so far of their values.
type Comparison struct {
	A Choice `json:"a"`
	B Choice `json:"b"`
	// Counts has one entry for each status, zeros included.
	Counts     []Tally `json:"counts"`
	Comparable int     `json:"comparable"`
	// Methods has the commonest first.
	Methods []MatchMethod `json:"methods"`
	// Measured counts the comparable tensors whose figures are known.
	Measured int `json:"measured"`
	// Verdicts has an entry for each verdict that some tensor has.
	Verdicts []Tally `json:"verdicts"`
	// Story is a few sentences on the whole pair.
	Story []string `json:"story"`
	// Unrelated says why the models are not versions of each other, or is empty.
	Unrelated string `json:"unrelated"`
	// Unexplained counts the tensors whose verdict the costly tests could still sharpen.
	Unexplained int             `json:"unexplained"`
	Proposals   []ProposedMatch `json:"proposals"`
	Config      []Difference    `json:"config"`
	Metadata    []Difference    `json:"metadata"`
	Mapping     Mapping         `json:"mapping"`
	// GrownVocabulary says that comparing the shared rows would make more tensors comparable, or has.
	GrownVocabulary bool `json:"grownVocabulary"`
}

// Tally counts the tensors that have a status or a verdict.
type Tally struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Explanation string `json:"explanation"`
	Count       int    `json:"count"`
	// Provisional counts those among them whose verdict is.
	Provisional int `json:"provisional,omitempty"`
}

// MatchMethod counts the tensors that were matched in one way, with the same transforms undone.
type MatchMethod struct {
	How   string `json:"how"`
	Count int    `json:"count"`
}

// Difference is a key on which two models disagree. A side without the key has no text.
type Difference struct {
	Key string  `json:"key"`
	A   *string `json:"a,omitempty"`
	B   *string `json:"b,omitempty"`
}

// ProposedMatch is a doubtful match, which Override would accept.
type ProposedMatch struct {
	Override Override `json:"override"`
	Reason   string   `json:"reason"`
}

// Mapping is the user's say in an alignment.
type Mapping struct {
	Overrides  []Override `json:"overrides"`
	SharedRows bool       `json:"sharedRows"`
}

// MappingFile is a Mapping as it is saved.
type MappingFile struct {
	Name string `json:"name"`
	// Content travels as base64, since the file may be in any encoding.
	Content []byte `json:"content" tstype:"string"`
}

// Override matches two tensors by their stored names, or with one of them empty leaves the other unmatched.
type Override struct {
	A         string `json:"a"`
	B         string `json:"b"`
	Transpose bool   `json:"transpose"`
}

// Match is how one tensor of a comparison was aligned, and what became of it.
type Match struct {
	Status      string `json:"status" tstype:"'identical' | 'dtype_changed' | 'shape_changed' | 'quantized' | 'dequantized' | 'only_in_a' | 'only_in_b'"`
	StatusLabel string `json:"statusLabel"`
	// How says in words how the match was made, and which transforms were undone.
	How string `json:"how"`
	// A and B are absent for the side that lacks the tensor.
	A          *MatchSide `json:"a,omitempty"`
	B          *MatchSide `json:"b,omitempty"`
	Comparable bool       `json:"comparable"`
	// Verdict is absent until the values are measured.
	Verdict *Verdict `json:"verdict,omitempty"`
}

// MatchSide is a tensor as one of the two models stores it.
type MatchSide struct {
	// Names has several where parts were joined.
	Names []string `json:"names"`
	DType string   `json:"dtype"`
	Shape []int64  `json:"shape"`
	// Reference is the node of the comparison that holds this side's values, in A's coordinates if it is comparable.
	Reference string `json:"reference"`
}

// Verdict is what happened to a tensor, with the evidence.
type Verdict struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Evidence is a sentence or two with the numbers that decided it.
	Evidence string `json:"evidence"`
	// Provisional says that the costly tests have not run, and could change it.
	Provisional bool `json:"provisional"`
	// Rank is that of a change of low rank.
	Rank int `json:"rank,omitempty"`
}

// GroupChange is what became of the tensors under a node, as far as they are measured.
type GroupChange struct {
	// RelF is that of the weights, or 0 where it is undefined. Text gives it with its companion.
	RelF float64 `json:"relf"`
	Text string  `json:"text"`
	// Outcome is set where one holds for every tensor: "unchanged", or a status such as "only in A".
	Outcome string `json:"outcome,omitempty"`
}

// Explained answers a request for the costly tests. The verdicts come with the nodes.
type Explained struct {
	// Pending is present if nothing was done, since the cost must be confirmed first.
	Pending *Pending `json:"pending,omitempty"`
}
