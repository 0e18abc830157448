package workspace

import (
	"context"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
	"tensormorph/internal/plugin/probes"
	"tensormorph/internal/storage"
)

// TakesSample reports whether a plugin's file is to be checked on a source rather than on a model: it is a probe, and
// if it is an adapter too, the argument is a file that does not hold weights.
func (s *Settings) TakesSample(ctx context.Context, path, argument string) bool {
	options := s.PluginOptions()
	options.Notify = nil
	p, err := plugin.Load(ctx, path, options)
	if err != nil {
		return false
	}
	defer p.Close()
	isModel := checkpoint.IsModelFile(argument) || storage.IsFolder(argument) || !storage.Exists(argument)
	return p.Manifest.Probe != nil && (p.Manifest.Adapter == nil || !isModel)
}

// CheckProbe is CheckPlugin with the checks that need a sample of the probe's source.
func (s *Settings) CheckProbe(ctx context.Context, path, samplePath string) (check.Report, error) {
	file, err := storage.OpenLocal(samplePath)
	if err != nil {
		return check.Report{}, err
	}
	defer file.Close()
	if file.Size() > probes.LargestSample {
		return check.Report{}, fault.New(samplePath, "a sample is read many times, and this one is over %d MiB", probes.LargestSample>>20).
			WithCure("name a smaller one")
	}
	sample := make([]byte, file.Size())
	if err := file.ReadAt(ctx, sample, 0); err != nil {
		return check.Report{}, err
	}
	return s.CheckPlugin(ctx, path, probes.SampleChecks(sample))
}
