package api

// ChangeMap is a comparison by role and layer. It also explains the Diff view, which has the same cells.
type ChangeMap struct {
	Gauge   Gauge          `json:"gauge"`
	Rows    []ChangeRow    `json:"rows"`
	Columns []ChangeColumn `json:"columns"`
	Cells   []ChangeCell   `json:"cells"`
	// Outside has the weights that lie in no layer. Their Row and Column mean nothing.
	Outside []ChangeCell `json:"outside"`
	// LeftOut counts the weights for which there is no room.
	LeftOut int     `json:"leftOut"`
	Lacking Lacking `json:"lacking"`
}

// ChangeRow is a role.
type ChangeRow struct {
	Name string `json:"name"`
	// Block is the same for the rows that belong together.
	Block string `json:"block"`
}

// ChangeColumn is a layer or a run of layers.
type ChangeColumn struct {
	// Stack is such as "layer" or "encoder", and Label such as "3" or "8–11".
	Stack string `json:"stack"`
	Label string `json:"label"`
}

// ChangeCell is a weight, or several of one role, of which it then shows the one that changed most.
type ChangeCell struct {
	Row    int `json:"row"`
	Column int `json:"column"`
	// Address and Name are those of the weight that is shown. Members is the set of all.
	Address string `json:"address"`
	Name    string `json:"name"`
	Members string `json:"members"`
	State   string `json:"state" tstype:"'changed' | 'unchanged' | 'undefined' | 'waiting' | 'incomparable'"`
	// Shade is the figure's place on the Gauge, and Text the figure in brief. They are set in the state changed.
	Shade float64 `json:"shade"`
	Text  string  `json:"text"`
	// Participation is from 0 to 1, and absent where nothing changed.
	Participation *float64 `json:"participation,omitempty"`
	// Mark is the gravest thing about any of the weights that no figure tells.
	Mark string `json:"mark,omitempty" tstype:"'corrupted' | 'unreadable' | 'shape_changed' | 'only_in_a' | 'only_in_b'"`
	// Verdict is that of the weight that is shown, without its evidence.
	Verdict *Verdict `json:"verdict,omitempty"`
	// Notes say it all in words, a line each.
	Notes []string `json:"notes"`
}
