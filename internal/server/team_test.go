package server_test

import (
	"fmt"
	"math"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/server"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

const servedTensor = "model.layers.0.self_attn.q_proj.weight"

func weightsOf(name string, seed uint64) []byte {
	return testkit.Safetensors(testkit.F32(name, []int64{8, 8}, testkit.Normal(seed, 64)...))
}

func runOf(module string) []byte {
	run := tmruntest.New(tmruntest.Llama(1))
	run.Step(0, run.Full(module, tmrun.Output, tensor.Shape{1, 2, 8}, testkit.Normal(3, 16)))
	return run.Done().Bytes()
}

func recipeOf(a, b string) []byte {
	return []byte(strings.NewReplacer(`"demo:base"`, fmt.Sprintf("%q", a), `"demo:tuned"`, fmt.Sprintf("%q", b)).Replace(slerpRecipe))
}

// servedFiles are what a team's server is started with.
func servedFiles() map[string][]byte {
	return map[string][]byte{
		"a.safetensors": weightsOf(servedTensor, 1), "b.safetensors": weightsOf(servedTensor, 2),
		"run.tmrun": runOf("lm_head"), "recipe.json": recipeOf("./a.safetensors", "./b.safetensors"),
	}
}

// serveTeam serves a model, a comparison, a run and a morph from a folder, read-only, and gives a form of every route.
func serveTeam(t *testing.T, folder string, settings workspace.Settings) (forms []form) {
	settings.CacheDir, settings.ReadOnly = t.TempDir(), true
	service := workspace.New(settings, nil)
	t.Cleanup(func() { _ = service.Close() })
	a := filepath.Join(folder, "a.safetensors")
	var models [][2]string
	for _, ref := range []string{
		a, workspace.PairRef(a, filepath.Join(folder, "b.safetensors")), filepath.Join(folder, "run.tmrun"), filepath.Join(folder, "recipe.json"),
	} {
		m, err := service.Open(t.Context(), ref)
		testkit.Check(t, err)
		testkit.Check(t, m.Fetch(t.Context(), m.Graph.Root))
		models = append(models, [2]string{m.ID(), m.Graph.Tensors()[0].Name})
	}
	service.Seal()
	handler := server.New(service, server.Options{Token: token, Bundle: web.Bundle()})
	for _, route := range server.Routes(service) {
		forms = append(forms, formOf(handler, route, a, models))
	}
	return forms
}

func TestNoParameterMakesATinyModelCostly(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const mostBytes, length = 64 << 20, 5000
	forms := serveTeam(t, testkit.Folder(t, servedFiles()), workspace.Settings{ConfigDir: t.TempDir(), Hub: hub.Settings{Offline: true}})
	numbers, texts := numberSlots(t), textSlots(t)
	try := func(f form, slots []string, values ...any) {
		for _, slot := range f.heeded(values[0], slots) {
			for _, value := range values {
				before := testkit.Allocated()
				if got := f.send(value, slot); got.status >= http.StatusInternalServerError || testkit.Allocated()-before > mostBytes {
					t.Errorf("%s with %s=%.40v allocates %d MiB, and gives %d %.200s", f.route, slot, value, (testkit.Allocated()-before)>>20, got.status, got.body)
				}
			}
		}
	}
	for _, f := range forms {
		try(f, numbers, 1<<30, -1, math.MaxInt64, math.MinInt64)
		try(f, texts, "99999x99999", "="+strings.Repeat("(", length), strings.Repeat("*.", length))
	}
}
