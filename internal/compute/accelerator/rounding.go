package accelerator

import "tensormorph/internal/compute/quantise"

// Rounding is a scheme of quantisation, as plain data. Its groups are counted from a view's first row and column.
// The searches of the K-quants have no kernel.
type Rounding = quantise.Rounding

// Loss is what a Rounding did to the finite values of a view. Its counts and LargestError equal those of
// quantise.Lines.Losses, and its sums agree with them to 1e-5.
type Loss = quantise.Loss
