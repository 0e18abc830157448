package api

// ModuleRun is what a step recorded of one module, and the module's weights.
type ModuleRun struct {
	// Name is the runtime's own. It is empty for the root.
	Name     string          `json:"name"`
	Class    string          `json:"class"`
	Captures []CaptureFigure `json:"captures"`
	Weights  []NodeLink      `json:"weights"`
}

// NodeLink leads to a node.
type NodeLink struct {
	Address string `json:"address"`
	Label   string `json:"label"`
}

// CaptureFigure is a capture's recorded statistics. Those of the finite values are absent if it has none.
type CaptureFigure struct {
	Address string   `json:"address"`
	Label   string   `json:"label"`
	RMS     *float64 `json:"rms,omitempty"`
	AbsMax  *float64 `json:"absmax,omitempty"`
	NaN     int64    `json:"nan"`
	Inf     int64    `json:"inf"`
	// Ratio is the RMS of a parameter's gradient over the parameter's own.
	Ratio *float64 `json:"ratio,omitempty"`
}

// HotChannels lists the channels of an activation that reach furthest. It lists none at the level stats.
type HotChannels struct {
	Channels []HotChannel `json:"channels"`
	// Median is that of all channels' abs max.
	Median float64 `json:"median"`
}

// HotChannel is one index of the last axis.
type HotChannel struct {
	Channel   int64   `json:"channel"`
	AbsMax    float64 `json:"absmax"`
	RMS       float64 `json:"rms"`
	NonFinite int64   `json:"nonFinite"`
	// Peak is where it is largest, or first not finite. It is known only from values.
	Peak *Cell `json:"peak,omitempty"`
}

// WiringRequest names a channel of an activation. Without a cell, the channel's peak stands in.
type WiringRequest struct {
	Channel int64 `json:"channel"`
	Cell    *Cell `json:"cell,omitempty"`
}

// Wiring is the weights that make a channel, the largest contribution first, and those that read it next.
type Wiring struct {
	Channel int64 `json:"channel"`
	// At is the value that the contributions are to. Without it they are each maker's abs max in the channel.
	At      *Cell        `json:"at,omitempty"`
	Makers  []WeightLine `json:"makers"`
	Readers []WeightLine `json:"readers"`
}

// WeightLine is a row or a column of a matrix, or one value of a vector.
type WeightLine struct {
	Address string `json:"address"`
	Label   string `json:"label"`
	// Line says which: "row 447".
	Line   string `json:"line"`
	Region Region `json:"region"`
	// Output is the capture of what a maker wrote, and Contribution its value there as text, if that was recorded.
	Output       string `json:"output"`
	Contribution string `json:"contribution"`
	// Share is the contribution's magnitude over the largest one's.
	Share float64 `json:"share"`
}

// CourseRequest asks for a figure of a capture's role over the steps.
type CourseRequest struct {
	Figure string `json:"figure" tstype:"'rms' | 'absmax'"`
	// From and To bound the steps' numbers, if To is greater.
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Course is a figure over the steps, with a line for each layer. Where steps are many, a point stands for several.
type Course struct {
	Figure string `json:"figure" tstype:"'rms' | 'absmax'"`
	// Role is what the lines have in common: "mlp.down.output".
	Role string `json:"role"`
	// Spans has each point's first and last step.
	Spans []StepSpan   `json:"spans"`
	Lines []CourseLine `json:"lines"`
}

// StepSpan includes both ends.
type StepSpan struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// CourseLine is one capture over the steps.
type CourseLine struct {
	Address string `json:"address"`
	Label   string `json:"label"`
	// Values has the greatest figure in each span, or −1 if there is none, and Steps the step that has it.
	Values []float32 `json:"values" tstype:"number[]"`
	Steps  []int64   `json:"steps"`
	// NonFinite has the first step of each span with a NaN or an Inf, or −1.
	NonFinite []int64 `json:"nonFinite"`
}
