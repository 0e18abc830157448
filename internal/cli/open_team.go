package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"tensormorph/internal/workspace"
)

func isNoProject(ref string) bool { return !workspace.IsProject(ref) }

// checkServed checks the arguments of open --read-only.
func checkServed(command *cobra.Command, s *session, refs []string) error {
	projects := slices.DeleteFunc(slices.Clone(refs), isNoProject)
	switch {
	case len(refs) == 0:
		return wrongCall(command, "--read-only serves only the models that are named, and none is")
	case len(projects) > 1:
		return wrongCall(command, "%q is one project too many", projects[1])
	case s.mapping.areGiven() && (len(refs) > 2 || len(projects) > 0):
		return wrongCall(command, "--mapping and --shared-rows want two models; a project keeps the mappings of several pairs")
	}
	return nil
}

// openForTeam opens all that a read-only server serves. It returns the reference that leads the page to it, or "" for
// the start page, which lists several.
func (s *session) openForTeam(ctx context.Context, refs []string) (opened string, err error) {
	groups := slices.Collect(slices.Chunk(refs, 1))
	if s.mapping.areGiven() {
		groups = [][]string{refs}
	}
	// Opening a project closes the models that it does not have, so it goes first.
	if place := slices.IndexFunc(refs, workspace.IsProject); place > 0 {
		groups = slices.Concat(groups[place:place+1], groups[:place], groups[place+1:])
	}
	for _, group := range groups {
		if opened, err = s.openForWorkbench(ctx, group); err != nil {
			return "", err
		}
	}
	s.workspace().Seal()
	if len(groups) > 1 {
		return "", nil
	}
	return opened, nil
}
