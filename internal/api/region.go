package api

// Region is a rectangle of one matrix: a row, a column, a tile, a head or any box.
type Region struct {
	Matrix int64 `json:"matrix"`
	Row    int64 `json:"row"`
	Col    int64 `json:"col"`
	Rows   int64 `json:"rows"`
	Cols   int64 `json:"cols"`
}

// Norms is the L2 norms of a run of rows or columns, over their finite values. Bin k holds the Step lines from
// First + k·Step, and the last may hold fewer. There are no bins for a vector, or an axis longer than 4,194,304.
type Norms struct {
	First int64 `json:"first"`
	Step  int64 `json:"step"`
	// Low and High are each bin's least and greatest norm, and HighAt is the line that has the greatest.
	Low    []float64 `json:"low"`
	High   []float64 `json:"high"`
	HighAt []int64   `json:"highAt"`
	// Least, Median and Greatest are of the whole axis, so that a scale stays put while the run moves.
	Least    float64 `json:"least"`
	Median   float64 `json:"median"`
	Greatest float64 `json:"greatest"`
}

// Token is an entry of the model's vocabulary.
type Token struct {
	ID int64 `json:"id"`
	// Text is what the token stands for, spaces included, with escapes such as \n and \xE2 for what cannot be printed.
	Text string `json:"text"`
	// Stored is the tokenizer's own spelling, such as "Ġthe".
	Stored  string `json:"stored"`
	Special bool   `json:"special"`
}

// Tokens is some of a vocabulary. An id without a token, such as a row of padding, is left out.
type Tokens struct {
	Tokens []Token `json:"tokens"`
	// Total counts the matches of a search, or else the whole vocabulary.
	Total int `json:"total"`
}

// Found is a value that a search of one tensor found.
type Found struct {
	// Cell is absent if there is no such value.
	Cell *Cell  `json:"cell,omitempty"`
	Text string `json:"text"`
	// Total counts the values of the kind that was sought: the finite ones, or NaN and ±Inf.
	Total int64 `json:"total"`
}

// Grouping says which values of a quantised tensor share a scale.
type Grouping struct {
	// Rows and Cols are the sides of a group in cells of the Layout. Groups begin at each matrix's first cell.
	// Both are 1 if the groups are no rectangles.
	Rows int64 `json:"rows"`
	Cols int64 `json:"cols"`
	// Scales is a reference to a tensor of the same shape that holds each value's scale, or empty.
	Scales string `json:"scales"`
}

// Strides says how a tensor's values lie in what holds them.
type Strides struct {
	// Steps has, for each axis, the distance in values from one coordinate to the next. It is empty where there is no
	// such distance, as in a part that is fused head by head.
	Steps []int64 `json:"steps"`
	// Offset is the position of the first value in what holds it.
	Offset int64 `json:"offset"`
	// View says that the values are a selection of another tensor's or a storage's, and no copy.
	View bool `json:"view"`
	// Contiguous says that they follow each other in row-major order, with no gaps.
	Contiguous bool `json:"contiguous"`
}

// Arrangement is what the overlays of a 3D view say of a tensor.
type Arrangement struct {
	Shape []int64 `json:"shape"`
	DType string  `json:"dtype"`
	// Strides is absent for values that are computed.
	Strides *Strides `json:"strides,omitempty"`
}

// SampleBytes is the most that a sample of a remote tensor downloads.
const SampleBytes = 8388608

// Excerpt describes some of a tensor's values: a selected region, or a sample.
type Excerpt struct {
	// Name says what they are: "row 7", "k, head 3", "tile (2, 5)", "448 of 128,256 rows".
	Name string `json:"name"`
	// Token is that of a region that is one line of an embedding or an output head.
	Token *Token `json:"token,omitempty"`
	// Reference opens a region as a tensor of its own. It is empty for one that no slice selects.
	Reference    string       `json:"reference"`
	Values       int64        `json:"values"`
	Figures      []Figure     `json:"figures"`
	Octaves      Octaves      `json:"octaves"`
	Distribution Distribution `json:"distribution"`
}
