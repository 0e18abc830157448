package workspace

import (
	"context"

	"tensormorph/internal/space"
	"tensormorph/internal/space/architecture"
)

func (m *Model) architectureLayout(_ context.Context, options space.Options) (space.Layout, error) {
	return architecture.New(architecture.Source{
		Graph: m.Graph, Config: m.Config, Straight: options["layers"] == "line", HealthOf: m.known.healthOf,
	}), nil
}
