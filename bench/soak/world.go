package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tensormorph/internal/demo"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// subject is a model, and what may be asked of it.
type subject struct {
	ref       string
	matrices  []string
	questions []template
	// settling are the requests after which its index no longer grows. Nobody closes a model that has any.
	settling []call
	// isNew says that it was made for one visit.
	isNew bool
}

func (s subject) staysOpen() bool { return len(s.settling) > 0 }

// isShared says that the model may be closed while a client uses it.
func (s subject) isShared() bool { return !s.staysOpen() && !s.isNew }

var (
	weights = []string{
		"model.embed_tokens.weight", "model.layers.0.self_attn.q_proj.weight", "model.layers.0.self_attn.k_proj.weight",
		"model.layers.1.self_attn.q_proj.weight", "model.layers.1.self_attn.o_proj.weight",
	}
	captures = []string{"/layer/0/attn/q/output", "/layer/1/attn/q/input", "/layer/1/attn/o/output", "/layer/1/output"}
)

// world is the models that all clients know.
type world struct {
	folder string
	// lasting ones stay open. Any client may close a passing one, while others use it or a pair that has its file.
	lasting, passing []subject
	files            []string
	run              string
	kept             sync.Map // the ids of the lasting ones
	traffic          traffic
}

func newWorld(folder string) (*world, error) {
	w := &world{folder: folder, run: filepath.Join(folder, "run.tmrun")}
	ofPairs := slices.Concat(ofAnyModel, ofComparisons)
	w.lasting = []subject{
		{ref: "demo:base", matrices: weights, questions: slices.Concat(ofAnyModel, ofWeights, ofLanguageModels)},
		{ref: "demo:q4", matrices: weights, questions: slices.Concat(ofAnyModel, ofWeights)},
		{ref: workspace.PairRef("demo:base", "demo:tuned"), matrices: weights, questions: ofPairs},
		{
			ref: workspace.PairRef("demo:tuned", "demo:q4"), matrices: weights, questions: slices.Concat(ofPairs, ofQuantised),
			settling: []call{post("quantisation?confirmed=true", nil)},
		},
		{ref: workspace.PairRef("demo:run@1", "demo:run@2"), matrices: captures, questions: slices.Concat(ofValues, ofTwoRuns)},
		{ref: "demo:base+demo:run", matrices: captures, questions: slices.Concat(ofAnyModel, ofRuns, ofLinkedRuns)},
	}
	for i := range w.lasting {
		w.lasting[i].settling = append(w.lasting[i].settling, post("fetch", nil))
	}
	for i := range 3 {
		w.files = append(w.files, filepath.Join(folder, fmt.Sprint("model-", i), "model.safetensors"))
		// The embedding is large enough to be mapped rather than copied.
		if err := writeModel(w.files[i], uint64(i), 1300); err != nil {
			return nil, err
		}
	}
	for i, file := range w.files {
		pair := workspace.PairRef(file, w.files[(i+1)%len(w.files)])
		w.passing = append(w.passing,
			subject{ref: file, matrices: weights, questions: slices.Concat(ofAnyModel, ofWeights)},
			subject{ref: pair, matrices: weights, questions: slices.Concat(ofPairs, ofPassingPairs)})
	}
	run, err := fs.ReadFile(demo.Files(), "run.tmrun")
	if err != nil {
		return nil, err
	}
	return w, os.WriteFile(w.run, run, 0o600)
}

func (w *world) staysOpen(modelID string) bool {
	_, isKept := w.kept.Load(modelID)
	return isKept
}

// writeModel replaces the file, as a training job does.
func writeModel(path string, seed uint64, tokens int64) error {
	const width = 160
	var tensors []testkit.Tensor
	for i, name := range append(slices.Clone(weights), "model.layers.3.self_attn.q_proj.weight") {
		rows := int64(32)
		if i == 0 {
			rows = tokens
		}
		tensors = append(tensors, testkit.F32(name, []int64{rows, width}, testkit.Normal(seed<<8+uint64(i), rows*width)...))
	}
	return storage.WriteAtomic(path, testkit.Safetensors(tensors...))
}
