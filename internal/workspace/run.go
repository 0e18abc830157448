package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/trace"
)

// Run is the step of a trace that the model shows. It is nil for any other model.
func (m *Model) Run() *trace.Run {
	if m.tracing == nil {
		return nil
	}
	return m.tracing.run
}

func (m *Model) needRun() error {
	if m.tracing == nil {
		return fault.New(m.Label, "this model is no runtime trace").WithCure("open a .tmrun file, or demo:run")
	}
	return nil
}

// RefreshRun describes the run with the steps that it has gained since it was opened.
func (m *Model) RefreshRun(ctx context.Context) (*api.Run, error) {
	if err := m.needRun(); err != nil {
		return nil, err
	}
	if err := m.Run().Probe.Refresh(ctx); err != nil {
		return nil, err
	}
	return m.describeRun(), nil
}

// OpenStep opens another step of the same run beside this one. The caller closes it.
func (m *Model) OpenStep(ctx context.Context, step int64) (*Model, error) {
	if err := m.needRun(); err != nil {
		return nil, err
	}
	return m.workspace.loadRun(ctx, m.tracing.shared.ref.At(step))
}

// GoToStep opens another step in this one's place. The steps that are left leave the list of open models at once, and
// are closed once the page has had time to stop drawing them.
func (m *Model) GoToStep(ctx context.Context, step int64) (*Model, error) {
	fresh, err := m.OpenStep(ctx, step)
	if err != nil {
		return nil, err
	}
	w := m.workspace
	w.mu.Lock()
	w.models = slices.DeleteFunc(w.models, func(other *Model) bool {
		// On a read-only server, others may be looking at them.
		isLeft := !w.IsReadOnly() && other.tracing != nil && other.tracing.shared.ref == fresh.tracing.shared.ref && other.ID() != fresh.ID()
		if isLeft {
			w.retire(other)
		}
		return isLeft
	})
	w.mu.Unlock()
	kept, unwanted := w.adopt(fresh)
	if unwanted != nil {
		_ = unwanted.release()
	}
	kept.indexInBackground()
	return kept, nil
}

// runAsChoice stands for the whole run in a list.
func (m *Model) runAsChoice() api.Choice {
	label := strings.TrimSuffix(m.Label, fmt.Sprintf("@%d", m.Run().Step.Number))
	return api.Choice{Ref: m.tracing.shared.ref.String(), Label: label, Detail: m.synopsis()}
}

func (m *Model) describeRun() *api.Run {
	run := m.Run()
	if run == nil {
		return nil
	}
	ref, done := m.tracing.shared.ref, run.Probe.Done()
	described := &api.Run{
		File: ref.File, Weights: ref.Weights, Step: run.Step.Number, Steps: run.Probe.Steps(),
		Partial: run.Step.Partial, Ended: done != nil, Notes: m.notesOfRun(), Tokens: m.runTokens(),
		Streaming: done == nil && m.workspace.probes.IsWriting(ref.File),
	}
	if !m.workspace.IsReadOnly() {
		described.Suggested, described.AtHand = m.suggestedWeights()
	}
	return described
}

// suggestedWeights prefers the snapshot in the Hub's cache, which needs no network.
func (m *Model) suggestedWeights() (ref string, atHand bool) {
	head := m.Run().Head
	switch {
	case head.Model == "" || checkpoint.IsAtHand(head.Model):
		return head.Model, head.Model != ""
	case head.Commit == "" || checkpoint.IsPath(head.Model):
		return head.Model, false
	}
	repository := "models--" + strings.ReplaceAll(head.Model, "/", "--")
	snapshot := filepath.Join(repository, "snapshots", head.Commit)
	if cache := m.workspace.settings.Hub.CacheDir; cache != "" && filepath.IsLocal(snapshot) {
		if found, _ := fs.Glob(os.DirFS(filepath.Join(cache, snapshot)), "*.safetensors"); len(found) > 0 {
			return filepath.Join(cache, snapshot), true
		}
	}
	return head.Model + "@" + head.Commit, false
}

func (m *Model) runInfo() *RunInfo {
	run := m.Run()
	if run == nil {
		return nil
	}
	info := &RunInfo{
		Step: run.Step.Number, Steps: run.Probe.Steps(), Partial: run.Step.Partial, Ended: run.Probe.Done() != nil, Levels: m.runLevels(),
	}
	if run.Step.Tokens != nil {
		info.Tokens = run.Step.Tokens.IDs
	}
	return info
}

// runLevels counts the step's captures by their level.
func (m *Model) runLevels() map[string]int {
	levels := map[string]int{}
	for _, node := range m.Run().InOrder() {
		levels[node.Capture.Level]++
	}
	return levels
}

// WhichStep says where the step lies in its run: "step 3, of 4 steps from 0 to 3". It is empty for any other model.
func (m *Model) WhichStep() string {
	run := m.Run()
	if run == nil {
		return ""
	}
	steps := run.Probe.Steps()
	which := fmt.Sprintf("step %d", run.Step.Number)
	if run.Step.Partial {
		which += " (unfinished)"
	}
	if len(steps) < 2 {
		return which + ", the only one"
	}
	return fmt.Sprintf("%s, of %s steps from %d to %d", which, humanize.Comma(int64(len(steps))), steps[0], steps[len(steps)-1])
}

func (m *Model) factsOfRun() (list facts) {
	run := m.Run()
	if run == nil {
		return nil
	}
	list.add("Run", "%s", m.WhichStep())
	if tokens := run.Step.Tokens; tokens != nil && len(tokens.IDs) > 0 {
		count := fmt.Sprintf("%d × %d", len(tokens.IDs), len(tokens.IDs[0]))
		if tokens.Past > 0 {
			count += fmt.Sprintf(", after %s in the KV cache", humanize.Comma(tokens.Past))
		}
		list.add("Tokens", "%s", count)
	}
	var counts []string
	for _, level := range []string{"full", "tiles", "stats"} {
		if count := m.runLevels()[level]; count > 0 {
			counts = append(counts, humanize.Comma(int64(count))+" "+level)
		}
	}
	list.add("Captures", "%s", cmp.Or(strings.Join(counts, ", "), "none"))
	for _, note := range m.notesOfRun() {
		list.add("Note", "%s", note)
	}
	return list
}

// notesOfRun is what the probe has to say of the step, and of the whole run.
func (m *Model) notesOfRun() []string {
	notes := append([]string{}, m.Run().Step.Notes...)
	if done := m.Run().Probe.Done(); done != nil {
		notes = append(notes, slices.DeleteFunc(slices.Clone(done.Notes), func(note string) bool { return slices.Contains(notes, note) })...)
		if done.Stopped != "" {
			notes = append(notes, "The trace stopped, as "+done.Stopped+".")
		}
	}
	return notes
}

func captureOf(node *model.Node) *api.RunCapture {
	c := node.Capture
	if c == nil {
		return nil
	}
	return &api.RunCapture{
		Module: c.Module, Class: c.Class, Kind: c.Kind, Part: c.Part, Call: c.Call, Order: c.Order,
		Level: c.Level, Device: c.Device, Strides: append([]int64{}, c.Strides...),
	}
}
