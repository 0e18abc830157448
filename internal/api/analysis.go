package api

// Pending is explicit analysis that has yet to run.
type Pending struct {
	// Cost says what it takes, such as "41 billion multiply-adds".
	Cost string `json:"cost"`
	// Costly says that it takes long enough for the user to be asked first.
	Costly bool `json:"costly"`
}

// Spectrum is the singular values of one matrix.
type Spectrum struct {
	Rows int64 `json:"rows"`
	Cols int64 `json:"cols"`
	// Values are the largest singular values, in falling order. There are min(Rows, Cols) in all.
	Values []float64 `json:"values"`
	// Energy is the sum of the squares of all singular values, listed or not.
	Energy float64 `json:"energy"`
	// Estimate says that the values come from a randomised method.
	Estimate bool `json:"estimate"`
	// NoiseFloor is the size below which a value may be only rounding.
	NoiseFloor float64 `json:"noiseFloor"`
	// NonFinite counts the NaN and Inf, which were taken as 0.
	NonFinite int64 `json:"nonFinite"`
	// Figures are the spectral norm, the stable rank and the effective rank.
	Figures []Figure `json:"figures"`
}

// RoundingFloor is how far the rounding of B's values could reach in the spectrum of a change.
type RoundingFloor struct {
	// Edge bounds the singular values of that noise. It is 0 where B is not stored as floating-point numbers.
	Edge  float64 `json:"edge"`
	DType string  `json:"dtype"`
}

// SpectrumState is a spectrum that is known, or else what it would cost.
type SpectrumState struct {
	Spectrum *Spectrum `json:"spectrum,omitempty"`
	Pending  *Pending  `json:"pending,omitempty"`
}

// SimilarityRequest asks how alike the units at or under a node are.
type SimilarityRequest struct {
	Of string `json:"of" tstype:"'head' | 'expert' | 'layer'"`
	By string `json:"by" tstype:"'weights' | 'subspaces'"`
	// Confirmed lets it run even if it is costly.
	Confirmed bool `json:"confirmed"`
}

// Similarity compares each of n heads, experts or layers with each other.
type Similarity struct {
	Units []Unit `json:"units"`
	// Roles are those of the weights that make up a unit.
	Roles []string `json:"roles"`
	// Values is n × n little-endian float32 in base64. A unit of zeros has NaN.
	Values string `json:"values"`
	// Nearest lists the pairs of the largest magnitude, the largest first.
	Nearest []Pair `json:"nearest"`
	// Rank is the dimension of the subspaces, and Chance what two random ones would score. Both are 0 for weights.
	Rank      int     `json:"rank"`
	Chance    float64 `json:"chance"`
	Estimate  bool    `json:"estimate"`
	NonFinite int64   `json:"nonFinite"`
}

// Unit is a head, an expert or a layer.
type Unit struct {
	Label   string `json:"label"`
	Address string `json:"address"`
	// Region is where a head lies in the tensor at Address.
	Region *Region `json:"region,omitempty"`
}

// Pair is two units, by their places in the list.
type Pair struct {
	A     int     `json:"a"`
	B     int     `json:"b"`
	Value float64 `json:"value"`
}

// SimilarityState is a similarity, or else the cost that has yet to be confirmed.
type SimilarityState struct {
	Similarity *Similarity `json:"similarity,omitempty"`
	Pending    *Pending    `json:"pending,omitempty"`
}

// ComponentsRequest asks where a matrix's rows lie along two of its first principal components, counted from 0.
type ComponentsRequest struct {
	Matrix    int64 `json:"matrix"`
	X         int   `json:"x"`
	Y         int   `json:"y"`
	Confirmed bool  `json:"confirmed"`
}

// Components is the rows of a matrix as points.
type Components struct {
	// Explained is the share of the variance along each of the first components. It is empty if there is no variance.
	Explained []float64 `json:"explained"`
	// Points holds x and y of each row, as little-endian float32 in base64.
	Points    string `json:"points"`
	Estimate  bool   `json:"estimate"`
	NonFinite int64  `json:"nonFinite"`
}

// ComponentsState is components, or else the cost that has yet to be confirmed.
type ComponentsState struct {
	Components *Components `json:"components,omitempty"`
	Pending    *Pending    `json:"pending,omitempty"`
}
