package api

// HistogramRequest asks for a FineHistogram. The zero request is for the bulk of a tensor's signed values.
type HistogramRequest struct {
	Region *Region `json:"region,omitempty"`
	// Magnitudes counts |w| along a logarithmic axis.
	Magnitudes bool `json:"magnitudes"`
	// Low and High are the range. Unless Low < High, it is the bulk of the values, or with Whole all of them.
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	Whole bool    `json:"whole"`
	// Bins is the most that there is room for, or 0 for 400. Few values get fewer.
	Bins int `json:"bins"`
	// Filter is TQL that narrows the tensors of a group, and Confirmed accepts the cost of its Pool.
	Filter    string `json:"filter,omitempty"`
	Confirmed bool   `json:"confirmed,omitempty"`
}

// Pool says which tensors of a group a histogram counts.
type Pool struct {
	Tensors int `json:"tensors"`
	// Unreadable counts those that are left out for want of values.
	Unreadable int `json:"unreadable"`
	// Cost is empty unless the counting waits for the user's consent.
	Cost string `json:"cost"`
}

// FineHistogram counts every value of a tensor or a group, or of the request's region. It has no bins if none can lie on its axis.
type FineHistogram struct {
	Magnitudes bool `json:"magnitudes"`
	// Bin k is [Edges[k], Edges[k+1]).
	Edges  []float64 `json:"edges"`
	Counts []int64   `json:"counts"`
	// Heights is what to draw: the counts, evened out where bins differ in width on a logarithmic axis.
	Heights []float64 `json:"heights"`
	// Gaussian is the heights that normal values of the same Mean and Deviation would have. It is empty if there
	// are no such values.
	Gaussian []float64 `json:"gaussian"`
	// Below and Above count what lies outside the bins. Among magnitudes, zeros are in neither.
	Below int64 `json:"below"`
	Above int64 `json:"above"`

	Finite    int64 `json:"finite"`
	Zero      int64 `json:"zero"`
	NonFinite int64 `json:"nonFinite"`
	// Min and Max are the ends of the axis: among magnitudes, the least above zero and the greatest.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Mean and Deviation, which is about the mean, are always of the signed values.
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
	// Quantiles are exact and rising. Those of magnitudes count the zeros.
	Quantiles []Quantile `json:"quantiles"`
	// Pool is present for a group.
	Pool *Pool `json:"pool,omitempty"`
}

// Quantile is the value under which a share of the finite values lies, interpolated as NumPy does.
type Quantile struct {
	Share float64 `json:"share"`
	// Label is such as "p99.9" or "median".
	Label string  `json:"label"`
	Value float64 `json:"value"`
}

// CountRequest asks how many values lie from Low to High, both included.
type CountRequest struct {
	Region     *Region `json:"region,omitempty"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Magnitudes bool    `json:"magnitudes"`
	// Filter is TQL that narrows the tensors of a group.
	Filter string `json:"filter,omitempty"`
}

// SignalRequest asks for Count of a region's or a tensor's values, row after row from Start, in at most Buckets buckets.
type SignalRequest struct {
	Region  *Region `json:"region,omitempty"`
	Start   int64   `json:"start"`
	Count   int64   `json:"count"`
	Buckets int64   `json:"buckets"`
}

// Signal is values in their order. Bucket k holds Step of them from Start + k·Step, or as many as are left.
type Signal struct {
	Start   int64          `json:"start"`
	Step    int64          `json:"step"`
	Buckets []SignalBucket `json:"buckets"`
}

// SignalBucket gives places counted from the region's first value, and -1 for what it does not hold.
type SignalBucket struct {
	Min         float64 `json:"min"`
	Max         float64 `json:"max"`
	MinAt       int64   `json:"minAt"`
	MaxAt       int64   `json:"maxAt"`
	NonFiniteAt int64   `json:"nonFiniteAt"`
}

// ProfileRequest asks for a metric along a model.
type ProfileRequest struct {
	// Metric is an id, a numeric TQL expression, or empty for rms.
	Metric string `json:"metric"`
	// Over is empty for experts when the node is one or lies in one, and otherwise for layers.
	Over string `json:"over" tstype:"'' | 'layers' | 'experts'"`
	// Tensors is empty for vectors when the node holds nothing else, and otherwise for matrices.
	Tensors string `json:"tensors" tstype:"'' | 'matrices' | 'vectors' | 'all'"`
	// Filter is TQL, or empty.
	Filter string `json:"filter"`
	// Compute works out the figures that are not known yet, analyses included. It downloads nothing.
	Compute bool `json:"compute"`
}

// Profile is a metric over layers or experts, with a line for each role.
type Profile struct {
	Metric string `json:"metric"`
	// Unit is that of the figure, as in the table of metrics. It may be empty for an expression.
	Unit    string `json:"unit"`
	Over    string `json:"over" tstype:"'layers' | 'experts'"`
	Tensors string `json:"tensors" tstype:"'matrices' | 'vectors' | 'all' | 'captures'"`
	// Within is the path of the stack or layer that the profile keeps to, or empty.
	Within     string `json:"within"`
	HasExperts bool   `json:"hasExperts"`
	// Places are the positions along the axis. Lines break where the stack changes.
	Places []ProfilePlace `json:"places"`
	Lines  []ProfileLine  `json:"lines"`
	// Faults are in the order of their places.
	Faults []ProfileFault `json:"faults"`
	// Selected is the index of the place that the node lies in, or -1.
	Selected int `json:"selected"`
	// Pending counts the tensors whose figure Compute would work out, and Remote those that are not on this machine.
	Pending int `json:"pending"`
	Remote  int `json:"remote"`
	// Cost says what the pending tensors take, if the figure is one of explicit analysis.
	Cost string `json:"cost"`
}

// ProfilePlace is a layer or an expert.
type ProfilePlace struct {
	// Stack is such as "encoder", or empty for the layers at the root.
	Stack  string `json:"stack"`
	Number int64  `json:"number"`
}

// ProfileFault is the first tensor of a place that is known to hold NaN or Inf. Its figure leaves those out, or is missing.
type ProfileFault struct {
	// Place is an index into Places.
	Place   int    `json:"place"`
	Address string `json:"address"`
	Path    string `json:"path"`
}

// ProfileLine is one role.
type ProfileLine struct {
	Label string `json:"label"`
	// Lit marks the roles of the node, unless it has them all.
	Lit bool `json:"lit"`
	// Points are in the order of their places. Where several tensors share a place, as the experts of a layer do,
	// the point is their median, and Others has the least, the greatest and the selected one.
	Points []ProfilePoint `json:"points"`
	Others []ProfilePoint `json:"others"`
}

// ProfilePoint is one tensor's figure.
type ProfilePoint struct {
	// Place is an index into Places.
	Place   int     `json:"place"`
	Value   float64 `json:"value"`
	Text    string  `json:"text"`
	Address string  `json:"address"`
	Path    string  `json:"path"`
	// Among counts the tensors of this role at this place.
	Among int `json:"among"`
	// Outlier says that it stands far from the other tensors of its role in its stack. Distance ranks outliers.
	Outlier  bool    `json:"outlier"`
	Distance float64 `json:"distance"`
}
