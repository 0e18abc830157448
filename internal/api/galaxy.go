package api

// ExpertLayer is a layer that has two experts or more.
type ExpertLayer struct {
	Address string `json:"address"`
	Label   string `json:"label"`
	Experts int    `json:"experts"`
}

// RosterRequest asks for a layer's experts, with a figure for their colour and one for their size. Either may be empty.
type RosterRequest struct {
	Color string `json:"color"`
	Size  string `json:"size"`
	// Compute works out the figures that are not known yet. It downloads nothing.
	Compute bool `json:"compute"`
}

// Roster is what is known of a layer's experts without comparing them.
type Roster struct {
	// Layer is its address.
	Layer   string   `json:"layer"`
	Experts []Expert `json:"experts"`
	Color   *Gauge   `json:"color,omitempty"`
	Size    *Gauge   `json:"size,omitempty"`
	Lacking Lacking  `json:"lacking"`
}

// Expert is one of a Roster.
type Expert struct {
	Number int64 `json:"number"`
	// Address is a node's, or for an expert that is Stacked the text of the set of its parts.
	Address string `json:"address"`
	Stacked bool   `json:"stacked"`
	Health  Health `json:"health"`
	// Color and Size have their places on the gauges as values. They are absent while unknown.
	Color *Figure `json:"color,omitempty"`
	Size  *Figure `json:"size,omitempty"`
}

// GalaxyRequest asks how alike experts are.
type GalaxyRequest struct {
	By string `json:"by" tstype:"'weights' | 'subspaces'"`
	// Compute lets it work out what is not known, and Confirmed lets it do so even if that is costly.
	Compute   bool `json:"compute"`
	Confirmed bool `json:"confirmed"`
}

// GalaxyState is a galaxy, or else what it would cost.
type GalaxyState struct {
	Galaxy  *Galaxy  `json:"galaxy,omitempty"`
	Pending *Pending `json:"pending,omitempty"`
}

// Galaxy is a layer's experts, placed by their similarity.
type Galaxy struct {
	// Layer is its address.
	Layer string `json:"layer"`
	By    string `json:"by" tstype:"'weights' | 'subspaces'"`
	// Stars leaves out experts that have no similarity, as one of zeros has not.
	Stars []Star `json:"stars"`
	// Gap is the distance that stars keep from each other.
	Gap float64 `json:"gap"`
	// Nearest lists the most alike first, by the experts' numbers. Median is of all pairs, if there are any.
	Nearest []Pair   `json:"nearest"`
	Median  *float64 `json:"median,omitempty"`
	// Stress is the root mean square of the distances' relative errors. Kept counts the stars that lie nearest to the
	// one that they are most like.
	Stress float64 `json:"stress"`
	Kept   int     `json:"kept"`
	// These are as in Similarity.
	Roles     []string `json:"roles"`
	Rank      int      `json:"rank"`
	Chance    float64  `json:"chance"`
	Estimate  bool     `json:"estimate"`
	NonFinite int64    `json:"nonFinite"`
}

// Star is an expert's place.
type Star struct {
	Number int64 `json:"number"`
	At     Point `json:"at"`
	// Nearest has this expert as A and those most like it as B, the most alike first.
	Nearest []Pair `json:"nearest"`
}

// ExpertSurvey ranks the layers that have been compared, the one with the most alike pair first.
type ExpertSurvey struct {
	Layers []LayerLikeness `json:"layers"`
	// Refusals say why some layers cannot be compared.
	Refusals []string `json:"refusals"`
	// Pending is what the other layers would cost.
	Pending *Pending `json:"pending,omitempty"`
}

// LayerLikeness is a layer's most alike pair of experts, beside the median of all its pairs.
type LayerLikeness struct {
	Address string  `json:"address"`
	Label   string  `json:"label"`
	Nearest Pair    `json:"nearest"`
	Median  float64 `json:"median"`
}
