// Package demo holds the two small models that are built into the program. scripts/demo trains them.
package demo

import (
	"embed"
	"io/fs"
)

//go:embed base tuned
var files embed.FS

// Files returns a tree whose root holds the Hugging Face model folders "base" and "tuned".
func Files() fs.FS { return files }
