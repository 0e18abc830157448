package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// morphFormat stands where a stored checkpoint has the name of its container.
const morphFormat = "recipe"

// morphing is what a Model has when it is a recipe.
type morphing struct {
	*morph.Morph
	source *recipefile.Source
	// inputs are those that the result needs, the leading one first.
	inputs []morphInput
	// scratch is nil unless it is a draft.
	scratch *scratch
	// line is nil unless the workbench has edited it, or made it by an edit.
	line atomic.Pointer[editLine]
	edit edit
	// hashing is the first-time hashing that its pins have taken so far.
	hashing hashingTally
	closing sync.Once
}

// Morph is the evaluated recipe of a morph. It is nil for any other model.
func (m *Model) Morph() *morph.Morph {
	if m.morphing == nil {
		return nil
	}
	return m.morphing.Morph
}

// loadMorph opens a recipe apart from the workspace's models. It reads the inputs' headers, unless they are open.
func (w *Workspace) loadMorph(ctx context.Context, source *recipefile.Source) (*Model, error) {
	source.ConcealInputs(w.Conceal)
	ctx, err := source.Enter(ctx)
	if err != nil {
		return nil, err
	}
	if err := morph.Check(source.Recipe); err != nil {
		return nil, err
	}
	made := &morphing{source: source}
	if made.inputs, err = w.openInputs(ctx, source.Recipe); err != nil {
		return nil, err
	}
	if source.IsDraft {
		made.scratch = w.morphs.scratches.acquire(w)
	}
	if err := made.evaluate(ctx, w); err != nil {
		// An input that is no longer what the recipe was made for is the likelier cause.
		if changed := made.checkPins(ctx, pinBudget(source)); changed != nil {
			err = changed
		}
		made.release(w)
		return nil, err
	}
	m := newModel(w, made.checkpoint(ctx))
	m.morphing, m.tokenizer = made, made.Shown.Tokenizer
	m.trackers = m.trackInputs()
	return m, nil
}

func (made *morphing) evaluate(ctx context.Context, w *Workspace) (err error) {
	forms := map[string]*form.Model{}
	for _, input := range made.inputs {
		forms[input.name] = input.form
	}
	if made.Morph, err = morph.Evaluate(ctx, made.env(w), made.source.Recipe, forms); err != nil {
		return err
	}
	shown := made.Shown.Contents
	shown.Label = made.source.Label()
	if made.scratch != nil {
		shown.Tensors = made.scratch.adopt(shown.Tensors)
	}
	made.Shown = form.New(shown)
	return nil
}

// checkpoint has the inputs' files, so that it is stale when they are and no export replaces one.
func (made *morphing) checkpoint(ctx context.Context) *checkpoint.Checkpoint {
	source, shown := made.source, made.Shown
	c := &checkpoint.Checkpoint{
		Ref: source.Ref, Label: shown.Label, Chosen: source.FileName(), Format: morphFormat,
		Graph: shown.Graph(), Config: shown.Config, Metadata: shown.Metadata,
	}
	c.Choices = []checkpoint.Choice{{Ref: c.Ref, Label: c.Chosen}}
	identities := []string{c.Ref}
	if source.File != nil {
		c.Companions, identities = append(c.Companions, source.File), append(identities, source.File.Identity())
	}
	for _, input := range made.inputs {
		c.Weights, c.Companions = append(c.Weights, input.Weights...), append(c.Companions, input.Companions...)
		identities = append(identities, input.ID())
	}
	c.Fingerprint = fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", identities)))
	for _, notice := range made.notices(ctx) {
		finding := format.Finding{Severity: format.Warning, Code: format.MorphNotice, Fault: fault.From(notice)}
		if errors.Is(notice, ErrInputChanged) {
			finding.Code = format.InputChanged
		}
		c.Findings = append(c.Findings, finding)
	}
	return c
}

// notices begins with the inputs that are known to have changed under their pins.
func (made *morphing) notices(ctx context.Context) (notices []*morph.Problem) {
	for _, input := range made.inputs {
		if _, changed := input.pinState(ctx, cheapHash); errors.Is(changed, ErrInputChanged) {
			notices = append(notices, &morph.Problem{Node: input.name, Err: changed})
		}
	}
	for _, notice := range made.source.Notices {
		notices = append(notices, &morph.Problem{Err: notice})
	}
	for _, input := range made.inputs {
		for _, notice := range input.notices() {
			notices = append(notices, &morph.Problem{Node: input.name, Err: notice})
		}
	}
	return append(notices, made.Notices...)
}

// hold keeps the inputs open for work that may outlast the model, as writing a draft does while the user edits on.
func (made *morphing) hold(w *Workspace) (release func()) {
	for _, input := range made.inputs {
		w.morphs.inputs.retain(input.sharedInput)
	}
	if made.scratch != nil {
		w.morphs.scratches.retain(made.scratch)
	}
	return func() { made.release(w) }
}

func (made *morphing) release(w *Workspace) {
	w.releaseInputs(made.inputs)
	if made.scratch != nil {
		w.morphs.scratches.release(w, made.scratch)
	}
}

// wholeFilesOfInputs lists the files of each input of which the nodes leave out no remote bytes.
func (m *Model) wholeFilesOfInputs(nodes []*model.Node) (files []storage.File) {
	shown := m.morphing.Shown.ByName()
	wanted := map[string]map[string]bool{}
	for _, node := range nodes {
		if node.Kind != model.KindTensor {
			continue
		}
		for _, origin := range shown[node.Name].Origins {
			if wanted[origin.Input] == nil {
				wanted[origin.Input] = map[string]bool{}
			}
			wanted[origin.Input][origin.Name] = true
		}
	}
	for _, input := range m.morphing.inputs {
		isLeftOut := func(t form.Tensor) bool { return !wanted[input.name][t.Name] && t.Tensor.Cost().Remote > 0 }
		if wanted[input.name] == nil || slices.ContainsFunc(input.form.Tensors, isLeftOut) {
			continue
		}
		for _, file := range input.wholeFiles(input.Graph.Tensors()) {
			if !slices.ContainsFunc(files, func(listed storage.File) bool { return listed.Identity() == file.Identity() }) {
				files = append(files, file)
			}
		}
	}
	return files
}

// remoteBytes is what writing the morph would download. A stack may use one tensor many times, and fetches it once.
func (m *Model) remoteBytes() int64 {
	var ofInputs int64
	for _, input := range m.morphing.inputs {
		ofInputs += RemoteBytes(input.Graph.Tensors())
	}
	if ofInputs == 0 {
		return 0
	}
	return min(ofInputs, RemoteBytes(m.Graph.Tensors()))
}

// awaitsCostlyPass is true of a node whose values need work that the user is asked about, such as a large factorisation.
func (m *Model) awaitsCostlyPass(node *model.Node) bool {
	return tensor.PendingWork(node.Tensor) > 0 && m.costOfPreparing(node).ComputesMuch()
}

func (m *Model) requireMorph() error {
	if m.morphing == nil {
		return fault.New(m.Label, "this model is no morph").WithCure("open a recipe.json")
	}
	return nil
}
