package workspace

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
)

// inputPool shares the inputs of all open morphs, so that an edit of a recipe opens no file.
type inputPool struct {
	mu    sync.Mutex
	byKey map[inputKey]*sharedInput
}

// inputKey has the name too, since a form tells its tensors' origins by it.
type inputKey struct{ name, model, commit string }

// sharedInput is not among the open models, so that closing one of those never pulls a file from under a morph.
type sharedInput struct {
	*Model
	key         inputKey
	form        *form.Model
	formNotices []error
	detail      func() string
	users       int // guarded by the pool
}

// morphInput is an open input, with what one recipe says of it.
type morphInput struct {
	*sharedInput
	name     string
	declared recipe.Input
}

// take returns nil unless the input is open, and its files are as they were.
func (p *inputPool) take(key inputKey) *sharedInput {
	p.mu.Lock()
	defer p.mu.Unlock()
	input := p.byKey[key]
	if input == nil || input.Stale() {
		return nil
	}
	input.users++
	return input
}

func (p *inputPool) add(input *sharedInput) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKey == nil {
		p.byKey = map[inputKey]*sharedInput{}
	}
	input.users, p.byKey[input.key] = 1, input
}

func (p *inputPool) retain(input *sharedInput) {
	p.mu.Lock()
	defer p.mu.Unlock()
	input.users++
}

func (p *inputPool) release(input *sharedInput) {
	p.mu.Lock()
	input.users--
	isUnused := input.users == 0
	if isUnused && p.byKey[input.key] == input {
		delete(p.byKey, input.key)
	}
	p.mu.Unlock()
	if isUnused {
		_ = input.release() // its files were only read
	}
}

// openInputs opens those that the result needs, all at once. If several fail, it is the first one's error that is told.
func (w *Workspace) openInputs(ctx context.Context, r *recipe.Recipe) ([]morphInput, error) {
	names := morph.Used(r)
	inputs, errs := make([]morphInput, len(names)), make([]error, len(names))
	var opening sync.WaitGroup
	for i, name := range names {
		inputs[i] = morphInput{name: name, declared: r.Inputs[name]}
		opening.Go(func() {
			shared, err := w.openInput(ctx, inputKey{name, r.Inputs[name].Model, r.Inputs[name].Commit})
			if inputs[i].sharedInput = shared; err != nil {
				errs[i] = &morph.Problem{Node: name, Err: inInput(name, err)}
			}
		})
	}
	opening.Wait()
	if err := cmp.Or(errs...); err != nil {
		w.releaseInputs(inputs)
		return nil, cmp.Or(ctx.Err(), err)
	}
	return inputs, nil
}

func (w *Workspace) releaseInputs(inputs []morphInput) {
	for _, input := range inputs {
		if input.sharedInput != nil {
			w.morphs.inputs.release(input.sharedInput)
		}
	}
}

func (w *Workspace) openInput(ctx context.Context, key inputKey) (*sharedInput, error) {
	if input := w.morphs.inputs.take(key); input != nil {
		return input, nil
	}
	if _, _, isPair := CutPair(key.model); isPair {
		return nil, fault.New(key.model, "a comparison cannot be an input").WithCure("name its two models, and subtract them in a node")
	}
	if _, isRun := checkpoint.CutRun(key.model); isRun {
		return nil, fault.New(key.model, "a runtime trace cannot be an input").WithCure("name the model that it ran")
	}
	m, err := w.load(ctx, w.atCommits(ctx, key.model, key.commit))
	if err != nil {
		return nil, err
	}
	input := &sharedInput{Model: m, key: key, detail: sync.OnceValue(m.describeInput)}
	if err = m.Damage(); err == nil {
		input.form, input.formNotices, err = m.asInput(key.name)
	}
	if err != nil {
		_ = m.release()
		return nil, err
	}
	w.morphs.inputs.add(input)
	return input, nil
}

// atCommits takes a commit for the base and one for each adapter, joined as those are.
func (w *Workspace) atCommits(ctx context.Context, ref, commit string) string {
	parts, commits := checkpoint.SplitAdapters(ref), strings.Split(commit, partMark)
	if commit == "" || len(parts) != len(commits) {
		return ref
	}
	for i, part := range parts {
		parts[i] = w.history.AtCommit(ctx, part, commits[i])
	}
	return strings.Join(parts, partMark)
}

// asInput gives a morph's values as they would be written, so that it makes no difference whether it has been.
func (m *Model) asInput(name string) (*form.Model, []error, error) {
	if m.morphing == nil {
		return form.Of(name, m.Checkpoint)
	}
	contents := m.morphing.Shown.Contents
	contents.Tensors = make([]form.Tensor, len(contents.Tensors))
	for i, t := range m.morphing.Shown.Tensors {
		origin := form.Origin{Input: name, Name: t.Name, Values: t.Tensor}
		contents.Tensors[i] = form.Tensor{Entry: t.Entry, WrittenAs: t.WrittenAs, Origins: []form.Origin{origin}}
	}
	return form.New(contents), nil, nil
}

// notices leaves out a changed pin within a nested recipe, which pinState tells.
func (in morphInput) notices() (notices []error) {
	if in.Guessed {
		notices = append(notices, fault.New(in.Label, "%s is read, one of %d checkpoints there", in.Chosen, len(in.Choices)).
			WithCure("name the file to read another"))
	}
	for _, finding := range in.Findings {
		if finding.Code != format.InputChanged {
			notices = append(notices, finding.Fault)
		}
	}
	notices = append(notices, in.formNotices...)
	for i, notice := range notices {
		notices[i] = inInput(in.name, notice)
	}
	return notices
}

// inInput puts an input's name before an error's own subject.
func inInput(name string, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	known := *fault.From(err)
	subject := "input " + strconv.Quote(name)
	if known.Subject != "" && known.Subject != name && known.Subject != strconv.Quote(name) {
		subject += ", " + known.Subject
	}
	known.Subject = subject
	return &known
}

// trackInputs gives the stored checkpoints under a morph. Another revision of one is a draft with that in its place.
func (m *Model) trackInputs() (parts []trackedPart) {
	for _, input := range m.morphing.inputs {
		for _, inner := range input.trackedParts() {
			part := inner
			part.side, part.replace = m, func(ref string) string {
				changed := m.morphing.Recipe.Clone()
				changed.Inputs[input.name] = recipe.Input{Model: inner.sideWith(ref)}
				return recipe.DraftRef(changed, m.morphing.source.Path)
			}
			parts = append(parts, part)
		}
	}
	return parts
}
