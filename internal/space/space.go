// Package space is what the layouts of the 3D views have in common. Each layout is a package under it.
package space

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// Top is the id that opens the top of every scene.
const Top = ""

// Layout places a model in space as a tree of solids. Many requests use it at once, and it reads no values.
type Layout interface {
	// Open returns what the solid of an id holds. It is false for an id that the layout never gave out.
	Open(id string) (api.Contents, bool)
	// Locate returns the solids from the top down to the one that shows a node best, or none.
	Locate(node *model.Node) []api.Solid
}

// Options are a view's choices, such as the metric that shades it. One that is absent is empty.
type Options map[string]string
