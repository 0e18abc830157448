package cli

import (
	"cmp"
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/text"
	"tensormorph/internal/workspace"
)

// noteStale warns of a branch that has left a model's pin. It makes no request.
func (s *session) noteStale(ctx context.Context, m *workspace.Model) {
	for _, note := range m.StaleNotes(ctx) {
		problem := note.Problem
		s.console.note("tmorph: warning: %v", &fault.Error{Subject: problem.Subject, Cause: problem.Cause, Cure: problem.Cure})
		if a, b, offered := workspace.CutPair(note.Diff); offered && !note.SameWeights {
			s.console.note("tmorph: to see what changed, run: tmorph diff %s %s", text.ShellWord(a), text.ShellWord(b))
		}
	}
}

func printPins(out *page, pins []workspace.SourcePin) {
	for _, pin := range pins {
		facts := []api.Fact{{Label: "Commit", Value: *cmp.Or(pin.Commit, new("none holds these weights"))}}
		if pin.Branch != nil {
			facts = append(facts, api.Fact{Label: "Branch", Value: *pin.Branch})
		}
		printFacts(out, "Pin of "+pin.Model, append(facts, api.Fact{Label: "Content", Value: pin.Content}))
	}
}
