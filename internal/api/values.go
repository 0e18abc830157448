package api

// Metric is one row of the table of figures.
type Metric struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Unit        string `json:"unit" tstype:"'value' | 'count' | 'bytes' | 'share' | 'ratio' | 'relative' | 'bits' | 'cosine'"`
	Explanation string `json:"explanation"`
	// Companion is the id of the figure that this one should be read beside, or empty.
	Companion string `json:"companion"`
	Cost      string `json:"cost" tstype:"'header' | 'index' | 'analysis' | 'plugin'"`
	// Group is the heading that the figure stands under.
	Group string `json:"group"`
	// OfPair marks a figure that only a comparison has.
	OfPair bool `json:"ofPair,omitempty"`
	// OfQuantised marks one that only a comparison with a quantised side has.
	OfQuantised bool `json:"ofQuantised,omitempty"`
	// OfMorph marks one that only a morph has.
	OfMorph bool `json:"ofMorph,omitempty"`
}

// Shading is a plugin's way to colour a heatmap. TQL's shade takes its id.
type Shading struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Explanation string `json:"explanation"`
	// Signed says that the values lie about zero.
	Signed bool `json:"signed"`
	// ByTile says that it is a figure of the table, taken of each tile.
	ByTile bool `json:"byTile"`
}

// Figure is a metric's value for one node.
type Figure struct {
	ID string `json:"id"`
	// Value is null when the figure is undefined.
	Value *float64 `json:"value" tstype:"number | null"`
	// Text is the value as it is shown, with its unit, and with ≥ or ≤ when it is only a bound.
	Text string `json:"text"`
}

// Figures are those of a tensor, or merged over the indexed tensors under a group.
type Figures struct {
	// Figures are in the order of the table of metrics. Those that do not apply to the node are left out.
	Figures []Figure `json:"figures"`
	// Covered counts the tensors behind the figures. They are partial while it is under Tensors, which for a group
	// leaves out buffers and tied copies.
	Covered int     `json:"covered"`
	Tensors int     `json:"tensors"`
	Octaves Octaves `json:"octaves"`
}

// Octaves is the log histogram. Counts[k] is the magnitudes in [2^(Top−k), 2^(Top−k+1)).
type Octaves struct {
	Top    int     `json:"top"`
	Counts []int64 `json:"counts"`
	// Smaller counts the non-zero magnitudes under the last bin.
	Smaller int64 `json:"smaller"`
	Zero    int64 `json:"zero"`
}

// Table is one page of the tensors under a node.
type Table struct {
	Rows  []TableRow `json:"rows"`
	Total int        `json:"total"`
}

// TableRow is a tensor with the figures that are known of it: header figures alone until it is indexed.
type TableRow struct {
	Node    Node     `json:"node"`
	Figures []Figure `json:"figures"`
}

// Histogram counts finite values in equal bins. Bin k is [Start + k·Width, Start + (k+1)·Width).
type Histogram struct {
	Start  float64 `json:"start"`
	Width  float64 `json:"width"`
	Counts []int64 `json:"counts"`
	Below  int64   `json:"below"`
	Above  int64   `json:"above"`
}

// Distribution is a tensor's signed values, counted exactly. Without finite values its histograms have no bins.
type Distribution struct {
	// Core spans the bulk of the values, and Full all of them.
	Core Histogram `json:"core"`
	Full Histogram `json:"full"`
	// Constant says that all finite values are the same.
	Constant bool `json:"constant"`
	// Outliers counts the magnitudes above OutlierThreshold: the few largest, if they stand far from the bulk.
	Outliers         int     `json:"outliers"`
	OutlierThreshold float64 `json:"outlierThreshold"`
}

// Cell is a place in a tensor's layout.
type Cell struct {
	Matrix int64 `json:"matrix"`
	Row    int64 `json:"row"`
	Col    int64 `json:"col"`
}

// Scalar is one value, exactly.
type Scalar struct {
	Cell Cell `json:"cell"`
	// Index is the coordinates as NumPy would write them.
	Index []int64 `json:"index"`
	// Text is the shortest decimal that identifies the stored value, and Exact is all of its digits.
	Text  string `json:"text"`
	Exact string `json:"exact"`
	// Hex is the stored bits, and BitFields the same in binary: sign, exponent and mantissa for a float.
	Hex       string `json:"hex"`
	BitFields []Fact `json:"bitFields"`
	// A computed value has no Hex and no BitFields. Formula says how it follows from the Terms, by their labels.
	Formula string `json:"formula"`
	Terms   []Term `json:"terms"`
	// Name, Path and Address each lead back to this value, coordinates included.
	Name    string `json:"name"`
	Path    string `json:"path"`
	Address string `json:"address"`
	// Token is that of the value's row or column, in an embedding or an output head.
	Token *Token `json:"token,omitempty"`
	// Positions are the tokens of a captured value.
	Positions []Position `json:"positions,omitempty"`
	// Masked says that the value is a probability of a key that its query may not attend to.
	Masked bool `json:"masked,omitempty"`
	// Facts give the file and byte offset, the tile, the head and the like.
	Facts []Fact `json:"facts"`
}

// Term is one of the numbers that a computed value comes from: a stored code, a scale, a zero point.
type Term struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	// Bits is the term as it is stored, in binary, or empty.
	Bits string `json:"bits"`
}

// Texts is a box of values as Scalar.Text writes them, row after row.
type Texts struct {
	Rows  int64    `json:"rows"`
	Cols  int64    `json:"cols"`
	Texts []string `json:"texts"`
}

// PatchSide is the most blocks that a patch has along either axis.
//
// A patch is a piece of a heatmap, made of blocks of 2^rowLevel × 2^colLevel values. Patch (y, x) begins at block
// (y·PatchSide, x·PatchSide); blocks and patches are cut short at the matrix's edge. It travels as little-endian
// binary: uint32 rows, uint32 cols, float64 scale, then four float32 per block, row after row: RMS, mean, the
// value of largest magnitude, and the count of NaN and Inf. The first three are over finite values, 0 where there
// are none, and are to be multiplied by scale, which is 1 unless the tensor's values lie outside float32's range.
// At level (0, 0), where a block is one value, the third holds a NaN or Inf as it is.
// For attention with a mask, one more float32 for each block follows all those: the count of its masked cells.
const PatchSide = 256
