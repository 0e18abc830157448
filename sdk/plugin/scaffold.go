// Package plugin writes the source of a new plugin: a template, and a copy of the kit that it builds on.
package plugin

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
)

//go:embed kit templates
var sources embed.FS

// Traits are the kinds of plugin that have a template.
var Traits = []string{"metric", "adapter", "probe"}

const (
	// oldestGo is the first release that can export a function to WebAssembly.
	oldestGo    = "1.24"
	longestName = 40
	kitImport   = "tensormorph/sdk/plugin/kit"
)

// New writes a Go module for a plugin into a folder that is absent or empty, and returns the plugin's name.
func New(trait, folder string) (name string, err error) {
	if !slices.Contains(Traits, trait) {
		return "", fault.New(trait, "is not a kind of plugin").WithCure("choose one of %s", strings.Join(Traits, ", "))
	}
	whole, err := filepath.Abs(folder)
	if err != nil {
		return "", unwritable(folder, err)
	}
	switch entries, err := os.ReadDir(whole); {
	case len(entries) > 0:
		return "", fault.New(folder, "already holds %s", entries[0].Name()).WithCure("name a new folder, or an empty one")
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", unwritable(folder, err)
	}
	name = nameFor(trait, filepath.Base(whole))
	files, err := moduleFiles(trait, name)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(whole, "kit"), 0o777); err != nil {
		return "", unwritable(folder, err)
	}
	for file, content := range files {
		if err := os.WriteFile(filepath.Join(whole, file), []byte(content), 0o666); err != nil {
			return "", unwritable(folder, err)
		}
	}
	return name, nil
}

// BuildCommand makes NAME.wasm, when typed in a POSIX shell or, on Windows, in PowerShell.
func BuildCommand(name, goos string) string {
	target := "GOOS=wasip1 GOARCH=wasm"
	if goos == "windows" {
		target = `$env:GOOS="wasip1"; $env:GOARCH="wasm";`
	}
	return fmt.Sprintf("%s go build -buildmode=c-shared -o %s.wasm", target, name)
}

func unwritable(folder string, err error) error {
	cause := err
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		cause = failure.Err
	}
	return fault.New(folder, "cannot be written: %v", cause).WithCure("name a new folder in a place that you may write to").Wrapping(err)
}

var notOfAName = regexp.MustCompile(`[^a-z0-9]+`)

// nameFor makes a plugin's name of a folder's: lower-case letters, digits and hyphens, beginning with a letter.
func nameFor(trait, folder string) string {
	name := strings.Trim(notOfAName.ReplaceAllString(strings.ToLower(folder), "-"), "-")
	switch {
	case name == "":
		name = "my-" + trait
	case name[0] <= '9':
		name = trait + "-" + name
	}
	return strings.TrimRight(name[:min(len(name), longestName)], "-")
}

// moduleFiles gives the content of each file of the new module, by its path.
func moduleFiles(trait, name string) (map[string]string, error) {
	// Go keeps the prefix "example" free, so no name can collide with a package of its library.
	module := "example/" + name + "-plugin"
	files := map[string]string{"go.mod": fmt.Sprintf("module %s\n\ngo %s\n", module, oldestGo)}
	rename := strings.NewReplacer(kitImport, module+"/kit", "my-plugin", name, "my_plugin", strings.ReplaceAll(name, "-", "_"))
	for from, to := range map[string]string{"kit": "kit", path.Join("templates", trait): "."} {
		entries, err := sources.ReadDir(from)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), "_test.go") {
				continue
			}
			content, err := sources.ReadFile(path.Join(from, entry.Name()))
			if err != nil {
				return nil, err
			}
			files[path.Join(to, entry.Name())] = rename.Replace(string(content))
		}
	}
	return files, nil
}
