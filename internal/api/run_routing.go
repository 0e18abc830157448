package api

// RoutingRequest asks where the routers sent tokens.
type RoutingRequest struct {
	// Span is the open step alone, or all steps up to it.
	Span string `json:"span" tstype:"'step' | 'run'"`
}

// Routing is the load on the experts of every layer whose router was traced. Padding is left out.
type Routing struct {
	// Steps counts those that the span has.
	Steps  int           `json:"steps"`
	Layers []RoutedLayer `json:"layers"`
}

// RoutedLayer is one router with its experts.
type RoutedLayer struct {
	// Address is the layer's, and Gate that of the router, or of the block that holds it.
	Address string `json:"address"`
	Label   string `json:"label"`
	Gate    string `json:"gate"`
	Tokens  int64  `json:"tokens"`
	// Even is how many tokens each expert would get if all got as many.
	Even    float64      `json:"even"`
	Experts []ExpertLoad `json:"experts"`
}

// ExpertLoad is what one expert was given.
type ExpertLoad struct {
	Number int64 `json:"number"`
	// Address and Stacked are as in Expert. The address is empty if the model has no tensor of the expert.
	Address string `json:"address"`
	Stacked bool   `json:"stacked"`
	Tokens  int64  `json:"tokens"`
	// Weight is the sum of its finite gate weights.
	Weight float64 `json:"weight"`
}

// TokenPlace is a position among RunTokens.Texts.
type TokenPlace struct {
	Batch int64 `json:"batch"`
	Token int64 `json:"token"`
}

// TokenRoute is the experts that one token went through. It has no hops if no recorded step routed the token.
type TokenRoute struct {
	// Step is the one that routed it: an earlier one for a token of the KV cache.
	Step int64      `json:"step"`
	Hops []RouteHop `json:"hops"`
}

// RouteHop is a router's choice for one token, the heaviest first.
type RouteHop struct {
	// Gate is that of a RoutedLayer.
	Gate    string         `json:"gate"`
	Experts []ChosenExpert `json:"experts"`
}

// ChosenExpert has no weight if that is not finite, or was not captured.
type ChosenExpert struct {
	Number int64    `json:"number"`
	Weight *float64 `json:"weight,omitempty"`
}

// ExpertUse is one expert's load, with the tokens that it got most often.
type ExpertUse struct {
	Label string     `json:"label"`
	Load  ExpertLoad `json:"load"`
	// Routed and Even are the layer's Tokens and Even.
	Routed int64      `json:"routed"`
	Even   float64    `json:"even"`
	Steps  int        `json:"steps"`
	Tokens []TokenUse `json:"tokens"`
	// Kinds counts the different tokens, of which Tokens may be only the first.
	Kinds int `json:"kinds"`
}

// TokenUse says that a token went to an expert Count times out of Of, with a mean gate weight.
type TokenUse struct {
	Text   string  `json:"text"`
	Count  int64   `json:"count"`
	Of     int64   `json:"of"`
	Weight float64 `json:"weight"`
}
