package api

// Divergence is where two runs part.
type Divergence struct {
	// Story has the sentence that matters most first.
	Story []string `json:"story"`
	// First is the first capture that differs at all, and Beyond the first that is beyond the usual tolerance.
	First  *DivergencePoint `json:"first,omitempty"`
	Beyond *DivergencePoint `json:"beyond,omitempty"`
	// Pass shows how the error grows, in the step of Beyond or else of First.
	Pass []DivergencePoint `json:"pass"`
}

// DivergencePoint is a capture that both runs have.
type DivergencePoint struct {
	// Model is the reference of the comparison at the capture's step, or empty if that is the open one.
	Model   string `json:"model"`
	Address string `json:"address"`
	Name    string `json:"name"`
	// RelF is 0 where the sides agree, or it is undefined. Text says how they differ, and is empty if they do not.
	RelF float64 `json:"relf"`
	Text string  `json:"text"`
}
