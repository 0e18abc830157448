package server_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
	"tensormorph/internal/testkit"
)

const slerpRecipe = `{"format": "tmorph-recipe", "version": 1, "inputs": {"a": {"model": "demo:base"}, "b": {"model": "demo:tuned"}},
	"nodes": {"mix": {"op": "slerp", "base": "a", "of": ["b"], "params": {"t": [0.25, 0.75]}}}, "result": "mix"}`

func (c client) post(path string, body any, wantStatus int, into any) {
	c.Helper()
	encoded, err := json.Marshal(body)
	testkit.Check(c, err)
	c.decode("POST "+path+" "+string(encoded), wantStatus, into)
}

func (c client) editMorph(edit api.MorphEdit) (outcome api.MorphOutcome) {
	c.Helper()
	c.post("/internal/morph/edit", edit, http.StatusOK, &outcome)
	return outcome
}

func TestADraftIsAModel(t *testing.T) {
	c := newClient(t, server.Options{})
	draft := c.editMorph(api.MorphEdit{Recipe: slerpRecipe})
	if !draft.Model.Morph || draft.State.Saved || len(draft.State.Inputs) != 2 || draft.State.Bytes == 0 {
		t.Fatalf("%+v", draft.State)
	}
	base := "/internal/models/" + draft.Model.ID + "/"
	const query = "?node=/layer/0/attn/q/weight&row=1&col=2&rows=1&cols=1"
	for _, route := range []string{"morph", "morph/steps", "detail", "figures", "distribution", "scalar", "texts", "history"} {
		if body := c.send("GET "+base+route+query, http.StatusOK).Body.String(); strings.Contains(body, "null") {
			t.Errorf("%s holds a null: %s", route, body)
		}
	}
	var steps []api.MorphStep
	if c.decode("GET "+base+"morph/steps"+query, http.StatusOK, &steps); len(steps) != 1 || steps[0].Params["t"] != 0.25 {
		t.Errorf("steps %+v", steps)
	}

	var reopened, pair api.Model
	c.post("/internal/open", api.Choice{Ref: draft.Model.Ref}, http.StatusOK, &reopened)
	c.post("/internal/open", api.Choice{Ref: draft.Model.Ref + ".." + draft.Model.Ref}, http.StatusOK, &pair)
	var start api.Start
	if c.decode("GET /internal/start", http.StatusOK, &start); reopened.ID != draft.Model.ID || len(pair.Sides) != 2 || len(start.Recents) > 0 {
		t.Errorf("reopened as %s, compared as %v, with the recents %v", reopened.ID, pair.Sides, start.Recents)
	}
}

func TestABadRecipeIsAnOutcomeAndReplacesNothing(t *testing.T) {
	c := newClient(t, server.Options{})
	good := c.editMorph(api.MorphEdit{Recipe: slerpRecipe})
	for _, bad := range []struct{ from, to, node string }{
		{`"slerp"`, `"slurp"`, "mix"}, {`["b"]`, `["mix"]`, "mix"}, {"demo:tuned", "demo:absent", "b"}, {`"result"`, "result", ""},
	} {
		outcome := c.editMorph(api.MorphEdit{Recipe: strings.Replace(slerpRecipe, bad.from, bad.to, 1), Replaces: good.Model.ID})
		if outcome.Model != nil || outcome.Problem.Node != bad.node || outcome.Problem.Problem.Cure == "" {
			t.Errorf("%s: %+v", bad.to, outcome.Problem)
		}
	}
	var status api.Status
	if c.decode("GET /internal/status", http.StatusOK, &status); len(status.Models) != 1 {
		t.Errorf("open: %+v", status.Models)
	}
	var stored api.Model
	c.post("/internal/open", api.Choice{Ref: "demo:base"}, http.StatusOK, &stored)
	for _, call := range []string{"GET %/morph", "GET %/morph/steps", "POST %/morph/save {}", "POST %/morph/write {}"} {
		c.send(strings.Replace(call, "%", "/internal/models/"+stored.ID, 1), http.StatusBadRequest)
	}
}

func TestOperationsDeclareTheirParameters(t *testing.T) {
	var operations []api.MorphOperation
	newClient(t, server.Options{}).decode("GET /internal/morph/operations", http.StatusOK, &operations)
	ties := operations[slices.IndexFunc(operations, func(op api.MorphOperation) bool { return op.ID == "ties" })]
	isDensity := func(p api.MorphParam) bool { return p.Name == "density" && p.PerOperand && p.To == 1 }
	if ties.Base != "required" || !slices.ContainsFunc(ties.Params, isDensity) {
		t.Errorf("%+v", ties)
	}
}

func TestSavingAndWritingReplaceOnlyWhatAMorphMade(t *testing.T) {
	c := newClient(t, server.Options{})
	folder := testkit.Folder(t, map[string][]byte{
		"notes.json": []byte("{}"), "old.json": []byte(slerpRecipe), "model/model.safetensors": testkit.Safetensors(),
	})
	in := func(name string) string { return filepath.Join(folder, name) }
	save := "/internal/models/" + c.editMorph(api.MorphEdit{Recipe: slerpRecipe}).Model.ID + "/morph/save"
	var problem api.Problem
	c.post(save, api.SaveRequest{}, http.StatusBadRequest, &problem)
	c.post(save, api.SaveRequest{Path: in("notes.json"), Replace: true}, http.StatusBadRequest, &problem)
	c.post(save, api.SaveRequest{Path: in("old.json")}, http.StatusConflict, &problem)
	var saved api.MorphOutcome
	c.post(save, api.SaveRequest{Path: in("old.json"), Replace: true}, http.StatusOK, &saved)
	if !saved.State.Saved || saved.Model.Ref != in("old.json") || saved.State.Inputs[0].Pin != "holds" || saved.State.Folder != in("old") {
		t.Fatalf("%+v", saved.State)
	}

	write := "/internal/models/" + saved.Model.ID + "/morph/write"
	var written api.MorphWritten
	c.post(write, api.MorphWrite{}, http.StatusBadRequest, &problem)
	c.post(write, api.MorphWrite{Folder: in("model"), Replace: true}, http.StatusBadRequest, &problem)
	c.post(write, api.MorphWrite{Folder: in("out")}, http.StatusOK, &written)
	c.post(write, api.MorphWrite{Folder: in("out")}, http.StatusConflict, &problem)
	c.post(write, api.MorphWrite{Folder: in("out"), Replace: true}, http.StatusOK, &written)
	if !slices.Contains(written.Files, "recipe.json") || !slices.Contains(written.Files, "config.json") {
		t.Errorf("%+v", written)
	}

	// The second input becomes another model, and keeps its pin.
	swapped := c.editMorph(api.MorphEdit{Recipe: strings.Replace(saved.State.Recipe, "demo:tuned", "demo:base", 1)})
	write = "/internal/models/" + swapped.Model.ID + "/morph/write"
	if c.post(write, api.MorphWrite{Folder: in("new")}, http.StatusBadRequest, &problem); !strings.Contains(problem.Cure, "pin") {
		t.Errorf("%+v", problem)
	}
	if swapped.State.Inputs[1].Pin != "changed" || swapped.State.Notices[0].Node != "b" {
		t.Errorf("%+v", swapped.State)
	}
	c.post(write, api.MorphWrite{Folder: in("new"), Repin: true}, http.StatusOK, &written)
}
