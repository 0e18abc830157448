package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/project"
	"tensormorph/internal/storage"
)

// describeRunSource records a trace, with its step if one is named. It is known by its HEAD, so growing does not change it.
func (d *Desk) describeRunSource(ctx context.Context, ref checkpoint.RunRef) (api.ModelSource, error) {
	if ref.Weights != "" {
		return api.ModelSource{}, fault.New(ref.String(), "this is a model with a run").WithCure("name only the part that moved")
	}
	if source, isProbe := checkpoint.CutProbe(ref.File); isProbe {
		return d.describeProbeSource(ctx, source, ref.Step)
	}
	file, closeFile, err := checkpoint.OpenRunFile(ctx, ref.File)
	if err != nil {
		return api.ModelSource{}, err
	}
	defer func() { _ = closeFile() }() // it was only read
	opened, err := tmrun.Open(ctx, file)
	if err != nil {
		return api.ModelSource{}, err
	}
	ref.File = file.Name()
	source := d.project.SourceOf(ref.String())
	if source.Path != "" {
		head := storage.NewMemoryFile(file.Name(), []byte(opened.Identity()))
		source.Identity, _, err = project.Identify(ctx, []storage.File{head})
	}
	return source, err
}

// describeSourcesOfRun records the weights, if there are any, and then the trace.
func (d *Desk) describeSourcesOfRun(ctx context.Context, m *Model) (sources []api.ModelSource, err error) {
	if weights := m.tracing.shared.weights; weights != nil {
		if sources, err = d.describeSources(ctx, weights); err != nil {
			return nil, err
		}
	}
	source, err := d.describeRunSource(ctx, checkpoint.RunRef{File: m.tracing.ref.File, Step: m.tracing.ref.Step})
	return append(sources, source), err
}
