package api

// CommitPin says exactly which weights a checkpoint had. It is a part of the project's file.
type CommitPin struct {
	// Commit is absent if none is known to hold them.
	Commit string `json:"commit,omitempty"`
	// Content is the hash of the weight files. Identity is that of a sample, as a local source has it.
	Content  string `json:"content,omitempty"`
	Identity string `json:"identity,omitempty"`
}

// History is where the checkpoints of a model come from: a base and its adapters, for each side of a comparison.
type History struct {
	Sources []SourceHistory `json:"sources"`
}

// SourceHistory is the pin of one checkpoint, and the revisions around it.
type SourceHistory struct {
	Label string `json:"label"`
	// System is empty if nothing versions the checkpoint.
	System string    `json:"system"`
	Branch string    `json:"branch"`
	Pin    CommitPin `json:"pin"`
	// Unhashed is the bytes to read before the pin has its content.
	Unhashed int64 `json:"unhashed"`
	// Unasked says that the revisions are on the Hub, which is asked only when the user says so.
	Unasked   bool       `json:"unasked"`
	Revisions []Revision `json:"revisions"`
	// More says that there are older commits than those listed.
	More    bool       `json:"more"`
	Stale   *StaleNote `json:"stale,omitempty"`
	Problem *Problem   `json:"problem,omitempty"`
}

// Revision is another state of a checkpoint.
type Revision struct {
	Kind   string `json:"kind" tstype:"'base' | 'branch' | 'pull request' | 'tag' | 'commit'"`
	Title  string `json:"title"`
	Commit string `json:"commit"`
	Author string `json:"author"`
	// Date is YYYY-MM-DD, or empty.
	Date string `json:"date"`
	// Ref opens the whole model with this revision in the checkpoint's place.
	Ref string `json:"ref"`
	// A and B are the two to compare, the older first. A is empty for a pull request, whose base has to be asked for.
	// Both are empty for the pin itself.
	A string `json:"a"`
	B string `json:"b"`
}

// StaleNote says that there is a newer state than a pin's.
type StaleNote struct {
	// Moved is a branch that has left the pin, changed a file that was rewritten while it was open, and earlier a pin
	// that is not the open model's.
	Kind    string  `json:"kind" tstype:"'moved' | 'changed' | 'earlier'"`
	Problem Problem `json:"problem"`
	// SameWeights says that the new state differs only in other files.
	SameWeights bool `json:"sameWeights"`
	// New opens the new state, and Diff the comparison of the pinned one with it. Diff is empty if nothing keeps that.
	New  string `json:"new"`
	Diff string `json:"diff"`
}

// Staleness is the stale-notes of all that is open.
type Staleness struct {
	// Models has those of each open model by its id, Sources one for a model of the project that is not what the project
	// recorded, and Notes one for a note.
	Models  map[string][]StaleNote `json:"models" tstype:"Record<string, StaleNote[]>"`
	Sources map[string]StaleNote   `json:"sources" tstype:"Record<string, StaleNote>"`
	Notes   map[string]StaleNote   `json:"notes" tstype:"Record<string, StaleNote>"`
}
