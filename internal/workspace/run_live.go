package workspace

import (
	"tensormorph/internal/api"
	"tensormorph/internal/trace/live"
)

// Debugger holds the probes that stream to this workspace, and its breakpoints.
func (w *Workspace) Debugger() *live.Debugger { return w.debugger }

// CheckBreakpoint says what is wrong with a condition, if anything is.
func CheckBreakpoint(condition string) (api.QueryCheck, error) {
	problem, err := queryProblemOf(live.Vet(condition))
	return api.QueryCheck{Problem: problem, IsFilter: problem == nil}, err
}
