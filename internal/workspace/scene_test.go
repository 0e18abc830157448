package workspace_test

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

func TestEverySceneLeadsFromItsTopToATensorWithItsHealth(t *testing.T) {
	const name = "model.layers.1.mlp.up_proj.weight"
	for _, scene := range []string{"architecture", "stack", "treemap"} {
		m := newMachine(t).openTensors(
			normalMatrix("model.layers.0.mlp.up_proj.weight", 1, 2, 2),
			testkit.F32(name, []int64{2, 2}, 1, 2, 3, float32(math.NaN())),
		)
		spoilt := node(t, m, name)
		locate := func() []api.Solid {
			path, err := m.LocateSolid(t.Context(), scene, nil, spoilt)
			testkit.Check(t, err)
			if len(path) == 0 {
				t.Fatalf("%s lacks %s", scene, name)
			}
			return path
		}
		before := locate()
		testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
		path := locate()
		if was, is := before[len(before)-1].Health, path[len(path)-1].Health; was.NonFinite != 0 || is.NonFinite != 1 {
			t.Errorf("%s: health went from %+v to %+v", scene, was, is)
		}

		ids := []string{""}
		for _, solid := range path[:len(path)-1] {
			ids = append(ids, solid.ID)
		}
		opened, err := m.OpenSolids(t.Context(), scene, api.SceneRequest{IDs: ids})
		testkit.Check(t, err)
		for depth, contents := range opened {
			if !slices.ContainsFunc(contents.Solids, func(solid api.Solid) bool { return solid.ID == path[depth].ID }) {
				t.Errorf("%s: %q does not hold %q", scene, ids[depth], path[depth].ID)
			}
		}
	}
}

func TestAnUnknownSolidIsEmptyAndABadRequestIsRefused(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("weight", 1, 2, 2))
	opened, err := m.OpenSolids(t.Context(), "architecture", api.SceneRequest{IDs: []string{"no such solid"}})
	testkit.Check(t, err)
	if sent, _ := json.Marshal(opened); string(sent) != `[{"solids":[],"links":[],"signs":[]}]` {
		t.Errorf("got %s", sent)
	}
	for scene, cause := range map[string]string{"architecture": "too many", "nebula": "no such scene"} {
		request := api.SceneRequest{IDs: make([]string, 1)}
		if scene == "architecture" {
			request.IDs = make([]string, 1025)
		}
		if _, err := m.OpenSolids(t.Context(), scene, request); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", scene, err)
		}
	}
}
