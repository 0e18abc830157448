// Package demo holds the small models that are built into the program. scripts/demo makes them.
package demo

import (
	"embed"
	"io/fs"
)

//go:embed base tuned q4 run.tmrun
var files embed.FS

// Files returns a tree whose root holds the Hugging Face model folders "base", "tuned" and "q4",
// and the trace "run.tmrun".
func Files() fs.FS { return files }
