package workspace

import "tensormorph/internal/morph"

// morphing is what a Model has when it is a recipe.
type morphing struct {
	*morph.Morph
}

// Morph is the evaluated recipe of a morph. It is nil for any other model.
func (m *Model) Morph() *morph.Morph {
	if m.morphing == nil {
		return nil
	}
	return m.morphing.Morph
}
