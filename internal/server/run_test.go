package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/server"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestAStepThatARunHasGainedIsListedAndOpens(t *testing.T) {
	c := newClient(t, server.Options{})
	path := filepath.Join(t.TempDir(), "run.tmrun")
	run := tmruntest.New(tmruntest.Llama(1))
	record := func(step int64) {
		run.Step(step, run.Full("lm_head", tmrun.Output, tensor.Shape{2}, []float32{1, 2}))
		testkit.Check(t, os.WriteFile(path, run.Bytes(), 0o600))
	}
	record(2)
	var opened api.Model
	c.post("/internal/open", api.Choice{Ref: path}, http.StatusOK, &opened)
	route := "/internal/models/" + opened.ID + "/run"

	record(5)
	var grown api.Run
	c.decode("GET "+route, http.StatusOK, &grown)
	if grown.Step != 2 || !slices.Equal(grown.Steps, []int64{2, 5}) || grown.Ended {
		t.Errorf("the run that has grown is %+v", grown)
	}

	c.send("POST "+route+`/step {"step": 3}`, http.StatusBadRequest)
	c.send("POST "+route+`/step {"step": "last"}`, http.StatusBadRequest)
	var next api.Model
	c.decode("POST "+route+`/step {"step": 5}`, http.StatusOK, &next)
	if next.ID == opened.ID || next.Run == nil || next.Run.Step != 5 {
		t.Errorf("after %s, step 5 opens as %s, with %+v", opened.ID, next.ID, next.Run)
	}
}

func TestACheckpointHasNoSteps(t *testing.T) {
	c := newClient(t, server.Options{})
	var opened api.Model
	c.post("/internal/open", api.Choice{Ref: "demo:base"}, http.StatusOK, &opened)
	route := "/internal/models/" + opened.ID + "/run"
	c.send("GET "+route, http.StatusBadRequest)
	c.send("POST "+route+`/step {"step": 0}`, http.StatusBadRequest)
}
