package placement

import "time"

// SetClock replaces the clock by which the engine times the CPU.
func (e *Engine) SetClock(now func() time.Time) { e.now = now }
