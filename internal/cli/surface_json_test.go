package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/openapi"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/surface"
	"tensormorph/internal/workspace"
)

func shapeOf[Report any]() *surface.Shape {
	figure := surface.Shape{Kind: "number", Nullable: true}
	return surface.ShapeOf(reflect.TypeFor[Report](), map[reflect.Type]surface.Shape{reflect.TypeFor[metric.Value](): figure})
}

// jsonAnswer is one form of a command's JSON. Its example runs in a copy of the files that release 1.0 saved.
type jsonAnswer struct {
	name, example string
	shape         *surface.Shape
}

// answersOfRoutes are those of the commands that answer as a route does.
func answersOfRoutes(routes *surface.Description) []jsonAnswer {
	return []jsonAnswer{
		{"info", "info base --pin", routes.Answer("/api/v1/info")},
		{"stats", "stats base final_norm", routes.Answer("/api/v1/stats")},
		{"query", "query base rms>100", routes.Answer("/api/v1/query")},
		{"diff", "diff base tuned", routes.Answer("/api/v1/diff")},
	}
}

func answersOfCommands() []jsonAnswer {
	several := &surface.Shape{Kind: "object", Keys: map[string]*surface.Shape{"diffs": shapeOf[[]any]()}}
	validation := shapeOf[workspace.Validation]()
	validation.Keys["findings"].Each.Keys["coordinates"].Nullable = true
	return []jsonAnswer{
		{"analyze spectrum", "analyze spectrum base embed.token", shapeOf[workspace.SpectrumReport]()},
		{"analyze components", "analyze components base embed.token", shapeOf[workspace.ComponentsReport]()},
		{"analyze similarity", "analyze similarity base layer.0.moe", shapeOf[workspace.SimilarityReport]()},
		{"analyze experts", "analyze experts base", shapeOf[workspace.ExpertsReport]()},
		{"analyze outliers", "analyze outliers base", shapeOf[workspace.OutlierReport]()},
		{"analyze routing", "analyze routing run.tmrun@2", shapeOf[workspace.RoutingReport]()},
		{"backends", "backends", shapeOf[backendsReport]()},
		{"cache", "cache", shapeOf[cacheReport]()},
		{"cache prune", "cache prune --all", shapeOf[cacheReport]()},
		{"diff A B C", "diff base tuned other --headers", several},
		{"diff --part", "diff base other --part 1/2 --parts parts", shapeOf[partReport]()},
		{"index", "index base", shapeOf[indexReport]()},
		{"index --part", "index base --part 1/2 --parts parts", shapeOf[partReport]()},
		{"morph", "morph lora.json -o written", shapeOf[workspace.Materialised]()},
		{"morph --dry-run", "morph lora.json --dry-run", shapeOf[workspace.MorphPlan]()},
		{"morph -o FILE", "morph lora.json -o again.json", shapeOf[savedRecipe]()},
		{"plugin add", "plugin add kept.wasm", shapeOf[api.Plugin]()},
		{"plugin check", "plugin check kept.wasm", shapeOf[workspace.PluginReport]()},
		{"plugin remove", "plugin remove kept", shapeOf[api.Plugin]()},
		{"plugin list", "plugin list", shapeOf[pluginsReport]()},
		{"plugin trust", "plugin trust", shapeOf[keysReport]()},
		{"query ?", "query base ?largest", shapeOf[translationReport]()},
		{"validate", "validate stopped.tmrun", validation},
		{"whatif", "whatif base layer.0.attn --scheme int4_row", shapeOf[workspace.WhatIfReport]()},
	}
}

func describedRoutes(t *testing.T) *surface.Description {
	document, err := openapi.Describe()
	testkit.Check(t, err)
	var routes surface.Description
	testkit.Check(t, json.Unmarshal(document, &routes))
	return &routes
}

func TestSurfaceOfJSON(t *testing.T) {
	surface.Check(t, "route", describedRoutes(t).Lines())
	var lines []string
	for _, answer := range answersOfCommands() {
		lines = append(lines, answer.shape.Lines(answer.name+" ")...)
	}
	surface.Check(t, "json", lines)
}

// The surface is taken from types, so this holds each command to the type that is listed for it.
func TestEachCommandPrintsTheJSONThatIsListedForIt(t *testing.T) {
	answers := slices.Concat(answersOfRoutes(describedRoutes(t)), answersOfCommands())
	for _, command := range everyCommand(freshRoot()) {
		isListed := slices.ContainsFunc(answers, func(answer jsonAnswer) bool { return "tmorph "+answer.name == command.CommandPath() })
		if command.Flags().Lookup("json") != nil && !isListed {
			t.Errorf("the JSON of %s is not listed", command.CommandPath())
		}
	}

	folder := t.TempDir()
	testkit.Check(t, os.CopyFS(folder, os.DirFS(testkit.InCheckout("testdata/releases/1.0"))))
	testkit.Check(t, os.CopyFS(folder, os.DirFS(testkit.InCheckout("testdata/plugins/kept"))))
	t.Setenv("TMORPH_CACHE", filepath.Join(folder, "cache"))
	t.Setenv("TMORPH_CONFIG", filepath.Join(folder, "config"))
	for _, answer := range answers {
		call := exec.Command("tmorph", append(strings.Fields(answer.example), "--json")...)
		call.Dir, call.Stderr = folder, t.Output()
		printed, err := call.Output()
		var value any
		if err != nil || json.Unmarshal(printed, &value) != nil {
			t.Fatalf("tmorph %s: %v\n%s", answer.example, err, printed)
		}
		for _, misfit := range slices.Compact(slices.Sorted(slices.Values(answer.shape.Misfits("", value)))) {
			t.Errorf("tmorph %s: %s", answer.example, misfit)
		}
	}
}
