// Package web holds the built workbench, so that a clone runs with only Go installed.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var files embed.FS

// Bundle returns the workbench's files: index.html, and the rest under assets.
func Bundle() fs.FS {
	bundle, err := fs.Sub(files, "dist")
	if err != nil {
		panic(err) // Sub fails only on a malformed name.
	}
	return bundle
}
