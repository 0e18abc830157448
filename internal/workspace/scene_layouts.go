package workspace

import (
	"context"

	"tensormorph/internal/space"
)

// sceneKind is how the layout of one 3D view is made.
type sceneKind struct {
	build func(m *Model, ctx context.Context, options space.Options) (space.Layout, error)
	// followsIndex has it made anew when more is indexed or analysed. Any other is made once for its options.
	followsIndex bool
}

// sceneKinds has every layout, by its name in the routes.
func sceneKinds() map[string]sceneKind {
	return map[string]sceneKind{
		"architecture": {build: (*Model).architectureLayout},
		"diff":         {build: (*Model).diffLayout, followsIndex: true},
		"operators":    {build: (*Model).operatorLayout},
		"stack":        {build: (*Model).stackLayout, followsIndex: true},
		"treemap":      {build: (*Model).treemapLayout, followsIndex: true},
	}
}
