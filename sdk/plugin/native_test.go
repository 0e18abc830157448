package plugin_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
	sdk "tensormorph/sdk/plugin"
)

// The guide's test builds the templates for the sandbox. This one has an author's slips in it.
func TestANativeBuildSurvivesPrintingAndNamesTheLineOfAPanic(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	folder := filepath.Join(t.TempDir(), "math")
	_, err := sdk.New("metric", folder)
	testkit.Check(t, err)
	source, err := os.ReadFile(filepath.Join(folder, "main.go"))
	testkit.Check(t, err)
	const loop = "for _, value := range tile.Values {"
	before, after, _ := strings.Cut(strings.Replace(string(source), `"math"`, `"fmt"; "math"`, 1), loop)
	testkit.Write(t, filepath.Join(folder, "main.go"), []byte(before+"fmt.Println(tile.Values[1]); "+loop+after))
	build := exec.CommandContext(t.Context(), "go", "build", "-o", "built.exe")
	build.Dir = folder
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	start := func(context.Context) (plugin.Instance, error) {
		return plugin.StartProcess(exec.Command(filepath.Join(folder, "built.exe")))
	}
	p, err := plugin.New(t.Context(), "built", plugin.Source{Native: true, Start: start}, plugin.Options{})
	testkit.Check(t, err)
	defer p.Close()
	mapRow := func(values ...float32) error {
		tile := plugin.Tile{Rows: 1, Cols: len(values), Values: values}
		return p.Call(t.Context(), plugin.Map, tile.Request(0), func([]byte) error { return nil })
	}
	want := fmt.Sprintf("index out of range [1] with length 1 (main.go:%d)", strings.Count(before, "\n")+1)
	if err := mapRow(1); !errors.Is(err, plugin.ErrFailed) || !strings.Contains(err.Error(), want) {
		t.Errorf("%v, want %q", err, want)
	}
	testkit.Check(t, mapRow(1, 2))
}
