package api

// Run describes a model that is one step of a trace.
type Run struct {
	// File is the trace's reference without a step, and Weights that of the model laid under it, or empty.
	File    string `json:"file"`
	Weights string `json:"weights"`
	// Suggested is the model that the trace says it ran, or empty. AtHand says that opening it needs no network.
	Suggested string `json:"suggested"`
	AtHand    bool   `json:"atHand"`
	// Step is the number of the one that is open, among Steps.
	Step    int64   `json:"step"`
	Steps   []int64 `json:"steps"`
	Partial bool    `json:"partial"`
	// Ended is false for a run that was killed, or still goes on.
	Ended bool `json:"ended"`
	// Streaming says that a plugin is still adding steps from a stream.
	Streaming bool       `json:"streaming,omitempty"`
	Notes     []string   `json:"notes"`
	Tokens    *RunTokens `json:"tokens,omitempty"`
}

// RunTokens are a step's tokens, as [batch][position]. They begin with those of the KV cache, which Past counts.
// So a key's position indexes them as it is, and a row of an activation after Past is added.
type RunTokens struct {
	Texts [][]string `json:"texts"`
	// Padding is true where the mask has 0.
	Padding [][]bool `json:"padding"`
	Past    int64    `json:"past"`
}

// RunCapture says what a tensor of a run is.
type RunCapture struct {
	Module string `json:"module"`
	Class  string `json:"class"`
	Kind   string `json:"kind"`
	Part   string `json:"part"`
	Call   int    `json:"call"`
	// Order is its place among the step's captures, from 0.
	Order   int     `json:"order"`
	Level   string  `json:"level" tstype:"'stats' | 'tiles' | 'full'"`
	Device  string  `json:"device"`
	Strides []int64 `json:"strides"`
}
