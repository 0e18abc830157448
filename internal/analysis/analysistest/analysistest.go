// Package analysistest gives tests a place to run analyses in.
package analysistest

import (
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
)

// NewEnv has a scheduler with a memory budget, the CPU, and an index that lasts as long as the test.
func NewEnv(t testing.TB, workers int, budget int64) *analysis.Env {
	scheduler, backend := schedule.New(workers, budget), placement.On(cpu.New())
	return &analysis.Env{Scheduler: scheduler, Backend: backend, Index: index.New(t.TempDir(), scheduler, backend)}
}
