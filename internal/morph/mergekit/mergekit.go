// Package mergekit reads mergekit's YAML files as recipes.
package mergekit

import (
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
)

// Parse reads a file, whose name is for messages. It leaves paths as they are written. The notices name the settings
// that have no effect.
func Parse(name string, data []byte) (r *recipe.Recipe, notices []error, err error) {
	return nil, nil, fault.New(name, "YAML is not read yet")
}
