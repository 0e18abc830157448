package api

// WhatIf is what each quantisation scheme would do to the weights at or under a node, merged.
type WhatIf struct {
	// Pending is set, and Rows empty, until every tensor has been measured.
	Pending *Pending       `json:"pending,omitempty"`
	Columns []WhatIfColumn `json:"columns"`
	Rows    []WhatIfRow    `json:"rows"`
	// Tensors and Weights count what a quantiser would take, and Skipped the rest.
	Tensors int          `json:"tensors"`
	Weights int64        `json:"weights"`
	Skipped []WhatIfSkip `json:"skipped"`
	// Requantised counts the tensors that are stored quantised, whose error is thus on top of an earlier one.
	Requantised int `json:"requantised"`
	// NonFinite counts the weights that are in no figure.
	NonFinite int64 `json:"nonFinite"`
}

// WhatIfColumn is one figure of a scheme.
type WhatIfColumn struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Explanation string `json:"explanation"`
}

// WhatIfRow is one scheme.
type WhatIfRow struct {
	// Scheme is the name that TQL takes.
	Scheme string `json:"scheme"`
	Family string `json:"family"`
	Label  string `json:"label"`
	Grain  string `json:"grain"`
	About  string `json:"about"`
	// Figures are in the order of the columns.
	Figures []Figure `json:"figures"`
	// Coverage is the share of the weights that the scheme can take. Note says why it is under 1, or why the figures
	// are undefined.
	Coverage float64 `json:"coverage"`
	Note     string  `json:"note"`
	// Worst is the address of the tensor with the largest relF, or empty.
	Worst string `json:"worst"`
}

// WhatIfSkip is the tensors that are left out for one reason.
type WhatIfSkip struct {
	Reason  string `json:"reason"`
	Tensors int    `json:"tensors"`
}

// WhatIfRanking is the tensors that one scheme hurts most.
type WhatIfRanking struct {
	Rows []WhatIfRank `json:"rows"`
	// Total counts the tensors that the scheme can take, listed or not.
	Total int `json:"total"`
}

// WhatIfRank is one tensor under one scheme.
type WhatIfRank struct {
	Path    string   `json:"path"`
	Address string   `json:"address"`
	Figures []Figure `json:"figures"`
}
