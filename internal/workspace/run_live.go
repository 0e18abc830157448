package workspace

import (
	"tensormorph/internal/api"
	"tensormorph/internal/trace/live"
)

// Debugger holds the probes that stream to this workspace, and its breakpoints.
func (w *Workspace) Debugger() *live.Debugger { return w.debugger }

// CheckBreakpoint says what is wrong with a condition, or else typesets it.
func CheckBreakpoint(condition string) (api.QueryCheck, error) {
	notation, err := live.Vet(condition)
	if err != nil {
		problem, err := queryProblemOf(err)
		return api.QueryCheck{Problem: problem}, err
	}
	return api.QueryCheck{Notation: &notation, IsFilter: true}, nil
}
