package api

// Outliers is the channels that stand out in some weights, and what they cost under a quantisation scheme. Programs
// get it too: a key, once out, stays.
type Outliers struct {
	Scheme string  `json:"scheme"`
	Ratio  float64 `json:"ratio"`
	// Tensors and Parameters count what the scheme can take.
	Tensors    int   `json:"tensors"`
	Parameters int64 `json:"parameters"`
	// Found counts the channels that stand out, listed or not.
	Found    int              `json:"found"`
	Channels []OutlierChannel `json:"channels"`
	// Quantised keeps nothing in 16 bits, and Kept keeps all the listed channels.
	Quantised OutlierCost `json:"quantized"`
	Kept      OutlierCost `json:"kept"`
}

// OutlierCost is the error of some weights when a few of them are kept in 16 bits. What is undefined is null.
type OutlierCost struct {
	KeptWeights   int64    `json:"kept_weights"`
	BitsPerWeight *float64 `json:"bits_per_weight"`
	RelF          *float64 `json:"relf"`
	MaxError      *float64 `json:"max_error"`
	// Saved is the share of the squared error that keeping them removes.
	Saved *float64 `json:"saved"`
}

// OutlierChannel is one number of the model's state, and the rows and columns of it that stand out.
type OutlierChannel struct {
	Name string `json:"name"`
	// Kind is "residual", "neuron", "output" or "input". Within is the address of what numbers it.
	Kind   string `json:"kind"`
	Within string `json:"within"`
	Index  int64  `json:"index"`
	// Kept is of all the tensors, with this channel alone kept.
	Kept  OutlierCost   `json:"kept"`
	Lines []OutlierLine `json:"lines"`
}

// OutlierLine is a channel's row or column in one tensor.
type OutlierLine struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Address string `json:"address"`
	// Layer is null outside the layers.
	Layer *int64 `json:"layer"`
	// Side is "row" or "column" of the stored matrix, and Length the number of its weights in one matrix.
	Side   string `json:"side"`
	Length int64  `json:"length"`
	// Ratio is its norm ÷ the median norm.
	Ratio float64 `json:"ratio"`
	// Quantised and Kept are of this tensor alone.
	Quantised OutlierCost `json:"quantized"`
	Kept      OutlierCost `json:"kept"`
}

// OutlierAnswer has the outliers, or else what they would cost to find.
type OutlierAnswer struct {
	Pending  *Pending     `json:"pending,omitempty"`
	Outliers *Outliers    `json:"outliers,omitempty"`
	Skipped  []WhatIfSkip `json:"skipped"`
	// Layers counts those of the model's longest stack.
	Layers int64 `json:"layers"`
}
