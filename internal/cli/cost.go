package cli

import (
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// allowCost states a cost that is worth stating, and asks before a large one.
func (s *session) allowCost(m *workspace.Model, cost tql.Cost) error {
	if cost.String() == "" {
		return nil
	}
	weight := cost.Download
	if cost.ComputesMuch() {
		weight = workspace.UnaskedDownload + 1 // asked about as a large download is
	}
	return s.consent(m.Label, "this needs "+cost.String(), weight)
}
