package tensor

import "context"

// Pass is work over a whole tensor, such as a factorisation, that a lazy tensor needs before any of it can be read.
// It is made of scheduler steps, so it cannot run inside the step that reads.
type Pass interface {
	// Work is about how many multiply-adds are left, and 0 once the pass has run.
	Work() float64
	// Run does the work, or returns at once if it is done. The inputs' own passes have run before.
	Run(ctx context.Context) error
}
