package api

// FlowRequest asks for a step's pass, with the stage that holds a node opened.
type FlowRequest struct {
	Batch int64 `json:"batch"`
	// Token is the row whose experts are drawn. One that the step lacks gives the last.
	Token int64 `json:"token"`
	// Head is the only one to draw. One that the stage lacks gives all.
	Head int64 `json:"head"`
}

// Flow is a forward pass in the order of its execution.
type Flow struct {
	// Stages are the layers, and the modules that lie in none. Open is the place of the one that the rest is about.
	Stages []Station `json:"stages"`
	Open   int       `json:"open"`
	// Modules are those of the open stage, unless it is a single one.
	Modules  []Station `json:"modules"`
	Products []Product `json:"products"`
	// Heads counts those of the open stage's attention.
	Heads int64 `json:"heads"`
	// HasValues is false if no output of the step has any.
	HasValues bool     `json:"hasValues"`
	Notes     []string `json:"notes"`
}

// Station is what one call of a module or a layer put out.
type Station struct {
	Label  string `json:"label"`
	Module string `json:"module"`
	Class  string `json:"class"`
	Block  string `json:"block"`
	// Group is the address of the module or the layer, and Address that of the capture.
	Group   string  `json:"group"`
	Address string  `json:"address"`
	Shape   []int64 `json:"shape"`
	// AbsMax and RMS are of the finite values of the whole batch, and Gradient is the RMS of the loss's gradient.
	AbsMax   *float64 `json:"absMax" tstype:"number | null"`
	RMS      *float64 `json:"rms" tstype:"number | null"`
	Gradient *float64 `json:"gradient" tstype:"number | null"`
	// NonFinite counts the values that are NaN or Inf. A layer has those of its first module with any, if it has none.
	NonFinite int64 `json:"nonFinite"`
	// Plane shows the chosen sequence's values, and is not ready without them.
	Plane Plane  `json:"plane"`
	Rows  Extent `json:"rows"`
	Cols  Extent `json:"cols"`
}
