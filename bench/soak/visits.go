package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
)

// visits are what a client may do next. One that is listed twice is twice as likely.
var visits = []func(*client){
	(*client).browse, (*client).browse, (*client).browse, (*client).passBy, (*client).passBy, (*client).script,
	(*client).followTraining, (*client).sweep, (*client).slide, (*client).step, (*client).annotate, (*client).poll, (*client).stream,
}

func (c *client) browse() {
	about := pick(c.random, c.world.lasting)
	c.ask(about, c.open(about), 16)
}

// passBy looks at a model that others close meanwhile, and closes it on them.
func (c *client) passBy() {
	about := pick(c.random, c.world.passing)
	id := c.open(about)
	c.ask(about, id, 1+c.random.IntN(10))
	c.do(closing, id, nil)
}

// script is a program that asks about the models that browsers open and close.
func (c *client) script() {
	c.ask(subject{ref: pick(c.random, c.world.files), matrices: weights, questions: ofPrograms}, "", 4)
}

// newFile writes other weights than any before, under one of the client's own names.
func (c *client) newFile(name string, questions []template) subject {
	path := filepath.Join(c.world.folder, fmt.Sprintf("client-%d-%s", c.number, name), "model.safetensors")
	if err := writeModel(path, c.random.Uint64(), 32); err != nil {
		panic(err)
	}
	return subject{ref: path, matrices: weights, questions: questions, isNew: true}
}

// followTraining opens a file again after it was replaced, where an answer about the old one would be stale.
func (c *client) followTraining() {
	about := c.newFile("latest", ofValues)
	c.ask(about, c.open(about), 6)
	c.review.Wait() // before the file changes again
}

// sweep is a program that goes through ever new checkpoints. It has no way to close one.
func (c *client) sweep() {
	about := c.newFile(fmt.Sprint(c.random.Uint64()), ofPrograms)
	c.ask(about, "", 2)
	c.review.Wait()
	_ = os.RemoveAll(filepath.Dir(about.ref))
}

// slide drags a morph's slider over values that nobody has used before.
func (c *client) slide() {
	const recipe = `{"format": "tmorph-recipe", "version": 1, "inputs": {"a": {"model": %q}, "b": {"model": %q}},
		"nodes": {"mix": {"op": "slerp", "base": "a", "of": ["b"], "params": {"t": %v}}}, "result": "mix"}`
	a, b := c.world.files[0], pick(c.random, c.world.files[1:])
	var draft api.Model
	for range 3 {
		edit := post("/internal/morph/edit", api.MorphEdit{Recipe: fmt.Sprintf(recipe, a, b, c.random.Float64()), Replaces: draft.ID})
		got, ok := c.do(edit, "", func(got answer) bool { return decoded[api.MorphOutcome](got).Model != nil })
		if !ok {
			break
		}
		draft = *decoded[api.MorphOutcome](got).Model
		c.ask(subject{ref: draft.Ref, matrices: weights, questions: slices.Concat(ofValues, ofMorphs), isNew: true}, draft.ID, 3)
	}
	c.do(closing, draft.ID, nil)
}

// step goes through a run. Each step that one client goes to retires those of the others.
func (c *client) step() {
	id := c.open(subject{ref: c.world.run})
	for range 3 {
		number := c.random.Int64N(5)
		got, ok := c.do(post("run/step", map[string]int64{"step": number}), id, func(got answer) bool {
			run := decoded[api.Model](got).Run
			return run != nil && run.Step == number
		})
		if !ok {
			return
		}
		next := decoded[api.Model](got)
		id = next.ID
		c.ask(subject{ref: next.Ref, matrices: captures, questions: slices.Concat(ofValues, ofRuns)}, id, 4)
	}
}

// annotate adds a note to the project that all share, finds it there after a save, and takes it out again.
func (c *client) annotate() {
	id := c.open(c.world.lasting[0])
	note := api.Note{ID: fmt.Sprint("note-", c.number), On: api.Spot{Address: "/layer/0/attn/q/weight"}, Text: fmt.Sprint(c.random.Uint64())}
	isIn := func(project api.Project) bool {
		place := slices.IndexFunc(project.Content.Notes, func(other api.Note) bool { return other.Text == note.Text })
		if place >= 0 {
			note = project.Content.Notes[place]
		}
		return place >= 0
	}
	isShown := func(got answer) bool { return isIn(decoded[api.Project](got)) }
	only := func() api.ProjectContent { return api.ProjectContent{Notes: []api.Note{note}} }

	c.do(post("/internal/project/edit", api.ProjectEdit{After: only(), Model: id}), "", isShown)
	save := api.SaveRequest{Path: filepath.Join(c.world.folder, "soak.tmproj"), Replace: true}
	c.do(post("/internal/project/save", save), "", func(got answer) bool { return isIn(decoded[api.Outcome](got).Project) })
	c.do(get("/internal/project"), "", isShown)
	c.do(post("/internal/project/locate", note.On), "", func(got answer) bool {
		return decoded[api.Located](got) == api.Located{Model: id, Ref: c.world.lasting[0].ref, Address: note.On.Address}
	})
	c.do(post("/internal/project/edit", api.ProjectEdit{Before: only(), Model: id}), "", func(got answer) bool { return !isShown(got) })
}

// poll asks what an open page asks by itself.
func (c *client) poll() {
	for _, route := range []string{
		"/", "/internal/start", "/internal/status", "/internal/performance", "/internal/performance/disk", "/internal/staleness",
	} {
		c.do(get(route), "", nil)
	}
	c.ask(subject{ref: filepath.Dir(c.world.files[0]), questions: ofServer}, "", 3)
}

// stream is a probe. It sends a run, drops its wait for orders, and finds its own value in the file that the server kept.
func (c *client) stream() {
	got, ok := c.do(post("/api/v1/probes", api.ProbeHello{Protocol: 1, Name: "soak"}), "", nil)
	if !ok {
		return
	}
	welcome := decoded[api.ProbeWelcome](got)
	route := "/api/v1/probes/" + welcome.ID
	run := tmruntest.New(tmruntest.Llama(1))
	run.Step(0, run.Full("lm_head", tmrun.Output, tensor.Shape{2}, []float32{0, c.random.Float32()}))
	c.do(call{http.MethodPost, route + "/frames?offset=0", string(run.Bytes())}, "", nil)
	c.drop(get(route+"/orders", "after", "1000000"), "")
	c.do(call{http.MethodPost, "/internal/live/command?command=continue&probe=" + welcome.ID, ""}, "", nil)
	var file string
	c.do(get("/internal/status"), "", func(got answer) bool {
		for _, probe := range decoded[api.Status](got).Live.Probes {
			if probe.ID == welcome.ID {
				file = probe.File
			}
		}
		kept, _ := os.ReadFile(file)
		return slices.Equal(kept, run.Bytes())
	})
	c.do(call{http.MethodDelete, route, ""}, "", nil)
	c.ask(subject{ref: file, questions: ofStreams, isNew: true}, "", 1)
}
