package api

// ProductsRequest asks for the matrix products at or around a node.
type ProductsRequest struct {
	// Grouping is one of those that Products lists. Any other gives the first of them.
	Grouping string `json:"grouping"`
	// From is the first row of the embedding that stands in for an input: its number, a token's text, or empty.
	From string `json:"from"`
	// Batch is the sequence whose captured inputs are taken, in a run.
	Batch int64 `json:"batch,omitempty"`
	// Confirmed says that the user has seen the cost, and goes on.
	Confirmed bool `json:"confirmed"`
}

// Products is matrix products that are drawn together.
type Products struct {
	Grouping  string    `json:"grouping"`
	Groupings []string  `json:"groupings" tstype:"('own' | 'layer' | 'scores' | 'qk' | 'ov')[]"`
	Products  []Product `json:"products"`
	// Inputs names the rows of the embedding that stand in for activations, if any do: by token, or else by number.
	Inputs []string `json:"inputs"`
	// Captured says that the inputs are a run's instead, and that Inputs has its tokens.
	Captured bool `json:"captured,omitempty"`
	// Notes say what the inputs are, and what is left out.
	Notes []string `json:"notes"`
	// Pending is what must be downloaded or computed for the planes that are not ready.
	Pending *Pending `json:"pending,omitempty"`
}

// Product is Result = Left @ Right.
type Product struct {
	Label string `json:"label"`
	// Address is the node whose work it is.
	Address string `json:"address"`
	// Band names the chain that it belongs to, and Step is its place along that.
	Band string `json:"band"`
	Step int    `json:"step"`
	// Group is shared by the products of one step that differ only in their head.
	Group string `json:"group"`
	// From lists the places of the earlier products whose results it takes.
	From []int `json:"from"`

	Left   Plane `json:"left"`
	Right  Plane `json:"right"`
	Result Plane `json:"result"`
	// Captured says that Result is what a model computed, and After what it did to the sums: "adding the bias".
	Captured bool   `json:"captured,omitempty"`
	After    string `json:"after,omitempty"`
	// Left is Rows × Depth, and Right is Depth × Cols.
	Rows  Extent `json:"rows"`
	Depth Extent `json:"depth"`
	Cols  Extent `json:"cols"`
}

// Plane is one of a product's three matrices.
type Plane struct {
	Label string `json:"label"`
	// Reference is a node or an expression. Turned says that the product takes the transpose of its layout.
	Reference string `json:"reference"`
	Turned    bool   `json:"turned"`
	// Matrix is which one of a stack it is.
	Matrix int64 `json:"matrix,omitempty"`
	// Source is the capture that an expression is cut from.
	Source string `json:"source,omitempty"`
	// Ready says that its values may be asked for.
	Ready bool `json:"ready"`
}

// Extent is one of a product's three axes.
type Extent struct {
	Length  int64  `json:"length"`
	Meaning string `json:"meaning"`
	// Named says that Products.Inputs names its lines, from First on.
	Named bool  `json:"named"`
	First int64 `json:"first,omitempty"`
}

// SumRequest asks how one value of a product comes about.
type SumRequest struct {
	Left  Plane `json:"left"`
	Right Plane `json:"right"`
	Row   int64 `json:"row"`
	Col   int64 `json:"col"`
	// Captured is a result to read the same value from.
	Captured *Plane `json:"captured,omitempty"`
}

// Sum is a row times a column, term by term.
type Sum struct {
	// Text is the sum, rounded to float32 as a product's values are.
	Text string `json:"text"`
	// Captured is the value that the request's result has there.
	Captured string `json:"captured,omitempty"`
	// Positive and Negative add up the finite terms of either sign, and NonFinite counts the others.
	Positive  float64 `json:"positive"`
	Negative  float64 `json:"negative"`
	NonFinite int64   `json:"nonFinite"`
	// Largest is the first few terms by magnitude, after any that are not finite. Rest adds up the other finite ones.
	Largest []Summand `json:"largest"`
	Rest    float64   `json:"rest"`
	// Running is the sum of the finite terms after each Stride of them, and after the last.
	Running []float64 `json:"running"`
	Stride  int64     `json:"stride"`
}

// Summand is one term of a Sum.
type Summand struct {
	Index int64 `json:"index"`
	// Value is null unless it is finite.
	Value *float64 `json:"value" tstype:"number | null"`
	Text  string   `json:"text"`
	Left  Factor   `json:"left"`
	Right Factor   `json:"right"`
}

// Factor is one side of a Summand.
type Factor struct {
	Text string `json:"text"`
	// Reference selects the value.
	Reference string `json:"reference"`
}
