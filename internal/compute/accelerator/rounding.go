package accelerator

// Rounding is a scheme of quantisation, as a kernel needs it.
type Rounding struct {
	// Group is how many neighbouring values share a scale. They lie along a row, or down a column if Down is set.
	Group int
	Down  bool
}

// Loss is what a Rounding did to the finite values of a view.
type Loss struct {
	Finite, Zeros, Clipped              int64
	Squares, ErrorSquares, LargestError float64
}
