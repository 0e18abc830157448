package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/browse"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/history"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
)

// Materialised is what came of writing a morph. It is offered JSON.
type Materialised struct {
	Folder  string   `json:"folder"`
	Files   []string `json:"files"`
	Tensors int      `json:"tensors"`
	Bytes   int64    `json:"bytes"`
	// Seconds is for computing and writing, without downloads and Hashing.
	Seconds  float64       `json:"seconds"`
	Hashing  Hashing       `json:"hashing"`
	Inputs   []PinnedInput `json:"inputs"`
	Warnings []string      `json:"warnings"`
	// Notices are those of the Warnings that writing has brought out.
	Notices []error `json:"-"`
}

// Hashing is what was read for the inputs' pins, which later runs need not read again. It is offered JSON.
type Hashing struct {
	Bytes   int64   `json:"bytes"`
	Seconds float64 `json:"seconds"`
}

// Hashing is what a morph's pins have taken so far.
func (m *Model) Hashing() Hashing {
	tally := &m.morphing.hashing
	return Hashing{Bytes: tally.bytes.Load(), Seconds: time.Duration(tally.nanoseconds.Load()).Seconds()}
}

// CheckPins fails with ErrInputChanged for an input that has changed under its pin. It hashes whatever that takes.
func (m *Model) CheckPins(ctx context.Context) error {
	return m.morphing.checkPins(ctx, history.Whatever)
}

// WriteMorph is Materialise for the workbench, which has shown the size of any download. It replaces only what a morph
// has written.
func (m *Model) WriteMorph(ctx context.Context, request api.MorphWrite) (api.MorphWritten, error) {
	if err := m.requireMorph(); err != nil {
		return api.MorphWritten{}, err
	}
	folder := checkpoint.Unwrap(request.Folder)
	if folder != "" && browse.HoldsAnything(folder) && !isOutput(folder) {
		return api.MorphWritten{}, fault.New(folder, "this folder is not empty, and no morph has written it").WithCure("choose another")
	}
	start := time.Now()
	done, err := m.Materialise(ctx, request, func(int64) error { return nil })
	if errors.Is(err, context.Canceled) {
		err = fault.New(request.Folder, "writing was cancelled, and nothing is left of it").WithCure("write it again").Wrapping(err)
	}
	written := api.MorphWritten{
		Folder: done.Folder, Files: done.Files, Bytes: done.Bytes, Seconds: time.Since(start).Seconds(), Notices: []api.Problem{},
	}
	for _, notice := range done.Notices {
		written.Notices = append(written.Notices, ProblemOf(notice))
	}
	return written, err
}

// Materialise writes a morph as a checkpoint. Once the pins and the folder are checked, and before any other work,
// allow is told the bytes to download, and may refuse.
func (m *Model) Materialise(ctx context.Context, request api.MorphWrite, allow func(download int64) error) (Materialised, error) {
	made, w := m.morphing, m.workspace
	defer made.hold(w)()
	ctx = schedule.WithPriority(ctx, schedule.Analysis)
	if m.Stale() {
		return Materialised{}, fault.New(m.Label, "its recipe or an input has changed since it was opened").WithCure("open it again")
	}
	if !request.Repin {
		if err := m.CheckPins(ctx); err != nil {
			return Materialised{}, err
		}
	}
	job, err := m.checkedJob(request)
	if err != nil {
		return Materialised{}, err
	}
	if err := allow(m.remoteBytes()); err != nil {
		return Materialised{}, err
	}
	if err := m.download(ctx, m.Graph.Tensors()); err != nil {
		return Materialised{}, err
	}
	if job.Files, err = m.filesBeside(ctx, job.Folder); err != nil {
		return Materialised{}, err
	}
	inputs, err := m.pinnedInputs(ctx, history.Whatever)
	if err != nil {
		return Materialised{}, err
	}
	start := time.Now()
	report, err := materialise.Write(ctx, made.env(w), job)
	if err != nil {
		return Materialised{}, err
	}
	return Materialised{
		Folder: report.Folder, Files: report.Files, Tensors: m.shards().Tensors, Bytes: report.Bytes,
		Seconds: time.Since(start).Seconds(), Hashing: m.Hashing(),
		Inputs: inputs, Warnings: m.MorphWarnings(report.Notices()...), Notices: report.Notices(),
	}, nil
}

// MorphWarnings are the findings, as texts. A changed pin is none, since it either stops the work or is accepted.
func (m *Model) MorphWarnings(more ...error) []string {
	warnings := []string{}
	for _, finding := range m.Findings {
		if finding.Code != format.InputChanged {
			warnings = append(warnings, finding.Fault.Error())
		}
	}
	for _, warning := range more {
		warnings = append(warnings, warning.Error())
	}
	return warnings
}

func (m *Model) checkedJob(request api.MorphWrite) (materialise.Job, error) {
	job := materialise.Job{
		Model: m.morphing.Exact, Folder: checkpoint.Unwrap(request.Folder),
		ShardSize: m.morphing.Recipe.Output.ShardSize, Replace: request.Replace,
	}
	if strings.TrimSpace(job.Folder) == "" {
		return job, fault.New(m.Label, "no folder is named to write it to").WithCure("name a new one")
	}
	for _, file := range m.Weights {
		if _, isLocal := file.(*storage.LocalFile); isLocal {
			job.Protected = append(job.Protected, file.Name())
		}
	}
	return job, materialise.Check(job)
}

// filesBeside gives all that goes into a folder but the weights.
func (m *Model) filesBeside(ctx context.Context, folder string) (map[string][]byte, error) {
	companions, err := m.morphing.Exact.Companions(ctx)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	if !hasOwnCard(folder) {
		files[cardFile] = m.card()
	}
	maps.Copy(files, companions)
	if err := m.morphing.hash(ctx, m.morphing.inputs); err != nil {
		return nil, err
	}
	files[recipe.FileName], err = m.morphing.record(ctx, folder, files)
	return files, err
}

// record is the pinned recipe as a file in a folder. It adds a pinned copy of each nested recipe to files, and names
// that as the input, since the original may pin nothing and may be edited.
func (made *morphing) record(ctx context.Context, folder string, files map[string][]byte) ([]byte, error) {
	pinned, err := made.pinned(ctx, true)
	if err != nil {
		return nil, err
	}
	pinned = pinned.RelativeTo(folder)
	for _, input := range made.inputs {
		if input.morphing == nil {
			continue
		}
		pin := pinned.Inputs[input.name]
		name := fmt.Sprintf("recipe-%s.json", strings.TrimPrefix(shortHash(pin.Content), history.ContentScheme))
		if files[name], err = input.morphing.record(ctx, folder, files); err != nil {
			return nil, err
		}
		pin.Model = "./" + name
		pinned.Inputs[input.name] = pin
	}
	return recipe.Marshal(pinned), nil
}
