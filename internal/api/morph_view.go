package api

// LineageRequest asks where a morph lies among its parents.
type LineageRequest struct {
	// Effort is what to do first. Without one, only the values that can be read at once are sampled. "sample" also runs
	// the passes that the others wait for, and "exact" reads every value.
	Effort string `json:"effort" tstype:"'' | 'sample' | 'exact'"`
	// Confirmed says that the user has seen the cost. Nothing is downloaded without it.
	Confirmed bool `json:"confirmed"`
}

// Lineage is where one node of a morph lies among the parents.
type Lineage struct {
	// Parents names the inputs that the whole morph's values come from.
	Parents []string `json:"parents"`
	Bead    Bead     `json:"bead"`
	// Pending is the cost of the exact figures, while that waits to be confirmed.
	Pending *Pending `json:"pending,omitempty"`
}

// LineageMap is the Lineage of a whole morph, with that of each layer.
type LineageMap struct {
	Parents []string `json:"parents"`
	Bead    Bead     `json:"bead"`
	Pending *Pending `json:"pending,omitempty"`
	// Columns are the layers and what lies before and after them. Omitted counts those beyond the limit.
	Columns []LineageColumn `json:"columns"`
	Omitted int             `json:"omitted"`
	// IsWaiting says that the effort "sample" would place more beads.
	IsWaiting bool `json:"isWaiting"`
}

// LineageColumn is one step along the depth.
type LineageColumn struct {
	Bead Bead `json:"bead"`
	// Layer is absent for a column that is none.
	Layer *int64 `json:"layer,omitempty"`
	// Modules are a layer's children. Inside is finer still, and only the column that holds the selection has it.
	Modules []Bead `json:"modules"`
	Inside  []Bead `json:"inside"`
}

// Bead is a node's place among the parents.
type Bead struct {
	Address    string `json:"address"`
	Path       string `json:"path"`
	Label      string `json:"label"`
	Block      string `json:"block"`
	Parameters int64  `json:"parameters"`
	// Standing says how well the figures are known. A remote bead has none until its values are downloaded.
	Standing string   `json:"standing" tstype:"'exact' | 'estimate' | 'waiting' | 'remote' | 'none'"`
	Figures  []Figure `json:"figures"`
	// Parents are those that it has values from.
	Parents []BeadParent `json:"parents"`
	// Signs says whose signs the conflict is between. It is empty with only one parent.
	Signs string `json:"signs" tstype:"'' | 'weights' | 'task vectors' | 'mixed'"`
}

// BeadParent is what one parent is to a bead.
type BeadParent struct {
	// Parent is a place in the list of the morph's parents.
	Parent   int    `json:"parent"`
	Share    Figure `json:"share"`
	Distance Figure `json:"distance"`
	// Layer is the parent's own layer that the values come from, if that is one layer.
	Layer *int64 `json:"layer,omitempty"`
}
