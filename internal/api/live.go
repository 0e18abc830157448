package api

// Live is the probes that stream to this engine, and the breakpoints that can pause them.
type Live struct {
	// Serial rises whenever anything else here changes.
	Serial      int64        `json:"serial"`
	Probes      []LiveProbe  `json:"probes"`
	Breakpoints []Breakpoint `json:"breakpoints"`
}

// LiveProbe is one process that streams a run.
type LiveProbe struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// File is the engine's copy of the run, and Bytes its size.
	File  string `json:"file"`
	Bytes int64  `json:"bytes"`
	State string `json:"state" tstype:"'running' | 'pausing' | 'paused' | 'silent' | 'ended' | 'detached'"`
	// Reason says why it was detached, or what error ended it.
	Reason string `json:"reason"`
	// Step is the number of the newest step in the file, and Written counts the times that a step was written.
	Step    int64      `json:"step"`
	Written int64      `json:"written"`
	Pause   *LivePause `json:"pause,omitempty"`
}

// LivePause is where a pass stands still.
type LivePause struct {
	Step   int64  `json:"step"`
	Module string `json:"module"`
	// Capture is the stored name of the tensor to look at.
	Capture string `json:"capture"`
	// Condition is the breakpoint that it met, with the Readings of its fields. It is empty if the user asked to stop.
	Condition string        `json:"condition"`
	Readings  []LiveReading `json:"readings"`
}

// LiveReading is what one field of a breakpoint came to.
type LiveReading struct {
	Field string `json:"field"`
	Value string `json:"value"`
}

// Breakpoint is a TQL condition that pauses a pass.
type Breakpoint struct {
	ID        int64  `json:"id"`
	Condition string `json:"condition"`
	Enabled   bool   `json:"enabled"`
	Hits      int64  `json:"hits"`
	// Probe is the id of the probe that brought it along, and to which alone it applies, or else empty.
	Probe string `json:"probe"`
}

// ProbeHello opens the wire protocol of docs/trace/live.md.
type ProbeHello struct {
	Protocol    int      `json:"protocol"`
	Name        string   `json:"name"`
	Breakpoints []string `json:"breakpoints"`
}

// ProbeWelcome answers a hello.
type ProbeWelcome struct {
	Protocol int         `json:"protocol"`
	ID       string      `json:"id"`
	Orders   ProbeOrders `json:"orders"`
}

// ProbeOrders say what a probe is to do. Those with the highest Serial hold.
type ProbeOrders struct {
	Serial int64 `json:"serial"`
	Check  bool  `json:"check"`
	Pause  bool  `json:"pause"`
	// Leave, if it is not empty, says why the probe is to go on alone.
	Leave string `json:"leave"`
}
