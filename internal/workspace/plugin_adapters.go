package workspace

import (
	"context"
	"strings"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin/adapters"
	"tensormorph/internal/plugin/check"
)

func (w *Workspace) adapters() []adapter.ModelAdapter { return adapters.Of(w.Plugins()) }

// PluginReport is how a plugin's checks went.
type PluginReport struct {
	check.Report
	// Placings is there only for an adapter that was tried on a model.
	Placings []adapters.Placing `json:"placings,omitempty"`
}

// CheckAdapter is CheckPlugin, with more checks that try the plugin on a model.
func (w *Workspace) CheckAdapter(ctx context.Context, path string, m *Model) (PluginReport, error) {
	trial := adapters.ModelCheck{Inventory: m.Inventory()}
	if len(trial.Inventory.Entries) == 0 {
		return PluginReport{}, fault.New(m.Label, "it has no stored tensors to try an adapter on").WithCure("name one checkpoint")
	}
	report, err := w.settings.CheckPlugin(ctx, path, trial.Checks)
	if err == nil && report.Name != "" && trial.Placings == nil {
		err = fault.New(path, "it has no adapter, and only an adapter is tried on a model").WithCure("leave the model out")
	}
	return PluginReport{report, trial.Placings}, err
}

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
