package workspace

import (
	"strings"

	"tensormorph/internal/adapter"
	"tensormorph/internal/plugin/adapters"
)

func (w *Workspace) adapters() []adapter.ModelAdapter { return adapters.Of(w.Plugins()) }

// factsOfAdapter names the plugin that placed the tensors, if one did, and those that it beat.
func (m *Model) factsOfAdapter() (list facts) {
	if name := m.Graph.Architecture.Plugin; name != "" {
		list.add("Placed by", "plugin %s", name)
	}
	if family := m.Inventory().Family; family != nil && len(family.Rivals) > 0 {
		list.add("Also claimed by", "%s", strings.Join(family.Rivals, ", "))
	}
	return list
}
