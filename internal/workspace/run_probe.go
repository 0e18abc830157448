package workspace

import (
	"context"
	"io"
	"path/filepath"

	"tensormorph/internal/api"
	"tensormorph/internal/cache"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/probes"
	"tensormorph/internal/project"
	"tensormorph/internal/storage"
)

func (w *Workspace) newProbeLibrary() *probes.Library {
	return probes.NewLibrary(probes.Options{
		Plugins: w.Plugins(), Board: w.board, Follow: w.settings.FollowStreams,
		FileRuns: filepath.Join(w.cache.Writable, cache.ConvertedRuns), StreamRuns: filepath.Join(w.cache.Writable, cache.LiveRuns),
	})
}

// openRunFile opens the File of a RunRef. A stream's run goes by the name of the file that it is written to, as a
// live probe's does, since the stream cannot be read again.
func (w *Workspace) openRunFile(ctx context.Context, ref string) (file storage.File, release func() error, err error) {
	source, isProbe := checkpoint.CutProbe(ref)
	if !isProbe {
		return checkpoint.OpenRunFile(ctx, ref)
	}
	probe, source, err := w.resolveProbe(source)
	if err != nil {
		return nil, nil, err
	}
	if probes.IsStream(source.Path) {
		path, err := w.probes.OpenStream(ctx, source.String(), probe, source.Path)
		if err != nil {
			return nil, nil, err
		}
		return checkpoint.OpenRunFile(ctx, path)
	}
	converted, err := w.probes.OpenFile(ctx, source.String(), probe, source.Path)
	if err != nil {
		return nil, nil, err
	}
	return converted, converted.Close, nil
}

// resolveProbe finds the plugin, and makes the path absolute.
func (w *Workspace) resolveProbe(source checkpoint.ProbeRef) (*plugin.Plugin, checkpoint.ProbeRef, error) {
	if source.Plugin == "" || source.Path == "" {
		return nil, source, fault.New("", "a probe's reference needs both a plugin and a path").
			WithCure("write probe:PLUGIN:PATH, or probe:PLUGIN:- for standard input")
	}
	if source.Path != probes.StandardInput {
		path, err := storage.Absolute(source.Path)
		if err != nil {
			return nil, source, storage.Explain(source.Path, err)
		}
		source.Path = path
	}
	probe, err := w.probes.Probe(source.String(), source.Plugin)
	return probe, source, err
}

// describeProbeSource goes by the source's own bytes, so that another version of the plugin does not change it. It
// runs no plugin, and refuses a stream, for which opening a project would wait.
func (d *Desk) describeProbeSource(ctx context.Context, source checkpoint.ProbeRef, step string) (api.ModelSource, error) {
	_, source, err := d.workspace.resolveProbe(source)
	if err != nil {
		return api.ModelSource{}, err
	}
	if probes.IsStream(source.Path) {
		return api.ModelSource{}, fault.New(source.String(), "a project cannot name a stream").WithCure("name a file")
	}
	file, err := storage.OpenLocal(source.Path)
	if err != nil {
		return api.ModelSource{}, err
	}
	defer file.Close()
	described := d.project.SourceOf(checkpoint.RunRef{File: source.String(), Step: step}.String())
	described.Identity, _, err = project.Identify(ctx, []storage.File{file})
	return described, err
}

// WriteRun copies the whole run that the model is a step of, as far as it has come, as a .tmrun file.
func (m *Model) WriteRun(ctx context.Context, to io.Writer) error {
	if err := m.needRun(); err != nil {
		return err
	}
	file := m.tracing.shared.stored
	_, err := io.Copy(to, storage.NewReader(ctx, file, storage.Span{Length: file.Size()}))
	return err
}
