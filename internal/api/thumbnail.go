package api

// MostThumbnails is the most that one request may ask for.
const MostThumbnails = 256

// PatchKey names a patch of a matrix, as PatchSide describes it.
type PatchKey struct {
	RowLevel int   `json:"rowLevel"`
	ColLevel int   `json:"colLevel"`
	Y        int64 `json:"y"`
	X        int64 `json:"x"`
}

// ThumbnailQuery asks for a piece of the heatmap on a Face.
type ThumbnailQuery struct {
	Address string `json:"address"`
	Matrix  int64  `json:"matrix"`
	// Key is absent for the overview: the whole matrix in a few blocks, which the index holds.
	Key *PatchKey `json:"key,omitempty"`
	// MayRead lets a tensor that is on this machine be read before the background has indexed it.
	MayRead bool `json:"mayRead"`
}

// Thumbnail answers a ThumbnailQuery. Only one that is ready has a Key and a Patch.
type Thumbnail struct {
	// State is pending for an expression whose analysis the user has yet to start.
	State string   `json:"state" tstype:"'ready' | 'remote' | 'unindexed' | 'pending' | 'unreadable' | 'empty'"`
	Key   PatchKey `json:"key"`
	// Patch is in base64.
	Patch string `json:"patch"`
	// Anatomy comes with an overview, in any state.
	Anatomy *Anatomy `json:"anatomy,omitempty"`
}

// Anatomy is what headers say of a tensor that is drawn on a Face. Its fields are those of Node and Tensor.
type Anatomy struct {
	Address    string    `json:"address"`
	Path       string    `json:"path"`
	Shape      []int64   `json:"shape"`
	Buffer     bool      `json:"buffer"`
	Layout     Layout    `json:"layout"`
	IndexLevel int       `json:"indexLevel"`
	Axes       []Axis    `json:"axes"`
	Grouping   *Grouping `json:"grouping,omitempty"`
	IsChange   bool      `json:"isChange,omitempty"`
	// SideOf is the address of the change whose A or B this tensor is.
	SideOf string `json:"sideOf,omitempty"`
}
