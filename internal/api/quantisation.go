package api

// Quantisation is what a real quantiser did to the weights at or under a node of a comparison.
type Quantisation struct {
	// Pending is present, and all else empty, until the error is measured.
	Pending *Pending `json:"pending,omitempty"`
	// Tensors and Weights count what is quantised, and Kept the comparable tensors that are not.
	Tensors int   `json:"tensors"`
	Weights int64 `json:"weights"`
	Kept    int   `json:"kept"`
	// Side is "A" or "B" if all that is quantised lies there, and otherwise empty.
	Side    string          `json:"side"`
	Figures []Figure        `json:"figures"`
	Types   []QuantisedType `json:"types"`
	// Ranking holds the first tensors by the figure that was asked for, largest first.
	Ranking []QuantisedTensor `json:"ranking"`
	// Spread counts the groups by their relative error.
	Spread []ErrorBin `json:"spread"`
	// Worst and Scales are those of one tensor. Scales are of the matrix that was asked for.
	Worst  []GroupError    `json:"worst"`
	Scales []ChannelScales `json:"scales"`
}

// QuantisedType sums up the tensors that are stored in one scheme.
type QuantisedType struct {
	Type    string   `json:"type"`
	Tensors int      `json:"tensors"`
	Weights int64    `json:"weights"`
	Figures []Figure `json:"figures"`
}

// QuantisedTensor is a row of a ranking.
type QuantisedTensor struct {
	Path    string   `json:"path"`
	Address string   `json:"address"`
	Type    string   `json:"type"`
	Figures []Figure `json:"figures"`
}

// ErrorBin counts the groups whose relative error lies from Low to High.
type ErrorBin struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Groups int64   `json:"groups"`
}

// GroupError is some weights that share a scale, and their relative error.
type GroupError struct {
	Region Region  `json:"region"`
	RelF   float64 `json:"relf"`
}

// ChannelScales is what the rows or the columns of a matrix were multiplied by before it was quantised.
type ChannelScales struct {
	// Side is "rows" or "columns".
	Side   string    `json:"side"`
	Scales []float32 `json:"scales" tstype:"number[]"`
	// Neighbours are the tensors of the same layer whose own change makes up for them.
	Neighbours []Neighbour `json:"neighbours"`
}

// Neighbour names a tensor near another.
type Neighbour struct {
	Path    string `json:"path"`
	Address string `json:"address"`
}
