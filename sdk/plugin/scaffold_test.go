package plugin

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/testkit"
)

func TestNameComesFromTheFolder(t *testing.T) {
	for folder, want := range map[string]string{
		"entropy": "entropy", "My Cool_Stat!": "my-cool-stat", "3sigma": "metric-3sigma", "熵": "my-metric", ".hidden": "hidden",
		strings.Repeat("a", longestName-1) + "-bc": strings.Repeat("a", longestName-1),
	} {
		if got := nameFor("metric", folder); got != want {
			t.Errorf("%q is named %q, want %q", folder, got, want)
		}
	}
	valid := regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	rapid.Check(t, func(t *rapid.T) {
		if name := nameFor("probe", rapid.String().Draw(t, "folder")); !valid.MatchString(name) || len(name) > longestName {
			t.Fatalf("%q", name)
		}
	})
}

func TestANewModuleImportsOnlyItselfAndTheStandardLibrary(t *testing.T) {
	for _, trait := range Traits {
		files, err := moduleFiles(trait, "row-spread")
		testkit.Check(t, err)
		if main := files["main.go"]; !strings.Contains(main, `"row-spread"`) || !strings.Contains(main, `"example/row-spread-plugin/kit"`) {
			t.Errorf("the %s's main.go lacks its name or its kit:\n%s", trait, main)
		}
		for name, content := range files {
			if !strings.HasSuffix(name, ".go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.ImportsOnly)
			testkit.Check(t, err)
			for _, imported := range file.Imports {
				if path := imported.Path.Value; strings.Contains(path, ".") || strings.Contains(path, "tensormorph") || path == `"testing"` {
					t.Errorf("the %s's %s imports %s", trait, name, path)
				}
			}
		}
	}
}

func TestNewOverwritesNothing(t *testing.T) {
	folder := testkit.Folder(t, map[string][]byte{"main.go": []byte("mine")})
	for _, c := range []struct{ trait, folder, want string }{
		{"metric", folder, "already holds main.go"},
		{"metric", filepath.Join(folder, "main.go"), "cannot be written"},
		{"shader", filepath.Join(folder, "new"), "choose one of metric, adapter, probe"},
	} {
		if _, err := New(c.trait, c.folder); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v, want %q", err, c.want)
		}
	}
	entries, _ := os.ReadDir(folder)
	if content, _ := os.ReadFile(filepath.Join(folder, "main.go")); len(entries) != 1 || string(content) != "mine" {
		t.Errorf("the folder holds %v, and main.go %q", entries, content)
	}
}
