package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/compute/backends"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/adapters"
	"tensormorph/internal/plugin/check"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/plugin/probes"
)

// traitChecks has a suite for each trait.
var traitChecks = []check.Suite{metrics.Checks, adapters.Checks, probes.Checks, backends.Checks}

// CheckPlugin runs a plugin's file through the checks of the ABI, without installing it.
func (s *Settings) CheckPlugin(ctx context.Context, path string, more ...check.Suite) (check.Report, error) {
	options := s.PluginOptions()
	options.Notify = nil // the report says why it was stopped
	load := func(ctx context.Context) (*plugin.Plugin, error) { return plugin.Load(ctx, path, options) }
	return check.Run(ctx, load, slices.Concat(traitChecks, more)...)
}
