package api

// MapRequest asks for what is shown beside a Layer Stack or a Parameter Map.
type MapRequest struct {
	// Options are those of the scene.
	Options map[string]string `json:"options"`
	// Filter is TQL, or empty. It narrows the standouts.
	Filter string `json:"filter"`
	// Compute works out the figures that are not known yet, analyses included. It downloads nothing.
	Compute bool `json:"compute"`
}

// Gauge is the legend of a colour or a height. The Figure of a solid that it shades has its place on it as the value.
type Gauge struct {
	Metric string `json:"metric"`
	// Signed says that the middle is neutral: zero, or the median.
	Signed bool `json:"signed"`
	// Change says that the sides of that middle are a change down and a change up.
	Change bool `json:"change,omitempty"`
	// Meaning is such as "RMS, log scale".
	Meaning string `json:"meaning"`
	// Ticks is empty while no figure is known.
	Ticks []GaugeTick `json:"ticks"`
}

// GaugeTick is a number on a Gauge, at a place from 0 to 1.
type GaugeTick struct {
	At   float64 `json:"at"`
	Text string  `json:"text"`
}

// Lacking counts the tensors whose figures are not known.
type Lacking struct {
	// Pending are those that Compute would work out, and Remote those that are not on this machine.
	Pending int `json:"pending"`
	Remote  int `json:"remote"`
	// Cost says what the pending ones take, if they wait for explicit analysis.
	Cost string `json:"cost"`
}

// StackSummary goes with a Layer Stack.
type StackSummary struct {
	Gauge Gauge `json:"gauge"`
	// Tensors counts the bars, and LeftOut the tensors of roles for which there is no room.
	Tensors int `json:"tensors"`
	LeftOut int `json:"leftOut"`
	// Standouts are the furthest from their roles' medians, outliers first. Outliers counts the unlisted ones too.
	Standouts []Standout `json:"standouts"`
	Outliers  int        `json:"outliers"`
	Lacking   Lacking    `json:"lacking"`
}

// Standout is a tensor beside the others of its role.
type Standout struct {
	Address string `json:"address"`
	// Place is such as "encoder 3, expert 7", and Role such as "attn.q".
	Place string `json:"place"`
	Role  string `json:"role"`
	// Figure and Median are texts, and Against is how the one stands to the other: "×3.1".
	Figure  string `json:"figure"`
	Median  string `json:"median"`
	Against string `json:"against"`
	// Shade is its place on the Gauge.
	Shade   float64 `json:"shade"`
	Outlier bool    `json:"outlier"`
}

// MapSummary goes with a Parameter Map.
type MapSummary struct {
	// Total is the amount that the whole area stands for. It is empty if there is nothing to draw.
	Total string `json:"total"`
	// Color is absent when blocks give the colours, and Height when the map is flat.
	Color  *Gauge `json:"color,omitempty"`
	Height *Gauge `json:"height,omitempty"`
	// Blocks divides the total among the kinds of block, and Groups among the top of the map. The largest come first.
	Blocks  []Portion `json:"blocks"`
	Groups  []Portion `json:"groups"`
	Lacking Lacking   `json:"lacking"`
}

// Portion is a part of a Parameter Map's area.
type Portion struct {
	Label string `json:"label"`
	// Address and Members are those of its solid, if it is one.
	Address string `json:"address"`
	Members string `json:"members"`
	Block   string `json:"block"`
	Amount  string `json:"amount"`
	// Share is from 0 to 1.
	Share float64 `json:"share"`
}
