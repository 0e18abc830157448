package api

// Pending is explicit analysis that has yet to run.
type Pending struct {
	// Cost says what it takes, such as "about 41 billion multiply-adds".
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

// SpectrumState is a spectrum that is known, or else what it would cost.
type SpectrumState struct {
	Spectrum *Spectrum `json:"spectrum,omitempty"`
	Pending  *Pending  `json:"pending,omitempty"`
}
