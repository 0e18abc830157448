package workspace

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// matrixToFactorise is one matrix of a node, whose values need not be on this machine.
func matrixToFactorise(node *model.Node, number int64) (tensor.Matrix, error) {
	switch {
	case node.Values == nil:
		return tensor.Matrix{}, requireValues(node)
	case tensor.WhyUnreadable(node.Tensor) != nil:
		return tensor.Matrix{}, tensor.WhyUnreadable(node.Tensor)
	case node.Tensor.Shape().Count() == 0:
		return tensor.Matrix{}, fault.New(node.Path, "it holds no values").WithCure("name another tensor")
	case len(node.Tensor.Shape()) < 2:
		return tensor.Matrix{}, fault.New(node.Path, "it has no rows and columns to factorise").WithCure("name a matrix")
	case number < 0 || number >= node.Layout.Matrices:
		return tensor.Matrix{}, outside(node)
	}
	return node.Matrix(number), nil
}

func checkTop(top int) error {
	if top < 0 {
		return fault.New("", "%d singular values cannot be found", top).WithCure("ask for 1 or more, or for 0 to get all")
	}
	return nil
}

// Spectrum finds the top singular values of one matrix of a node, or for 0 as many as is affordable.
func (m *Model) Spectrum(ctx context.Context, node *model.Node, matrix int64, top int) (api.Spectrum, error) {
	state, err := m.SpectrumState(node, matrix, top)
	if err != nil {
		return api.Spectrum{}, err
	}
	if state.Spectrum != nil {
		return *state.Spectrum, nil
	}
	if err := m.ready(ctx, node); err != nil {
		return api.Spectrum{}, err
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	of := node.Matrix(matrix)
	found, err := spectral.SingularValues(ctx, m.workspace.analyses, of, top)
	if err != nil {
		return api.Spectrum{}, err
	}
	return spectrumOf(node, found), nil
}

// SpectrumState computes nothing.
func (m *Model) SpectrumState(node *model.Node, matrix int64, top int) (api.SpectrumState, error) {
	of, err := matrixToFactorise(node, matrix)
	if err = cmp.Or(err, checkTop(top)); err != nil {
		return api.SpectrumState{}, err
	}
	if known, found := spectral.KnownSpectrum(m.workspace.analyses, of, top); found {
		return api.SpectrumState{Spectrum: new(spectrumOf(node, known))}, nil
	}
	return api.SpectrumState{Pending: pendingOf(m.SpectrumCost(node, matrix, top))}, nil
}

// SpectrumCost is what Spectrum has yet to download and compute.
func (m *Model) SpectrumCost(node *model.Node, matrix int64, top int) tql.Cost {
	of, err := matrixToFactorise(node, matrix)
	if err != nil || top < 0 {
		return tql.Cost{}
	}
	if _, found := spectral.KnownSpectrum(m.workspace.analyses, of, top); found {
		return tql.Cost{}
	}
	cost := costOfReading(node)
	cost.Work += spectral.SpectrumWork(of, top)
	return cost
}

func spectrumOf(node *model.Node, found spectral.Spectrum) api.Spectrum {
	return api.Spectrum{
		Rows: node.Layout.Rows, Cols: node.Layout.Cols, Values: append([]float64{}, found.Values...), Energy: found.Energy,
		Estimate: found.Estimate, NoiseFloor: found.Noise, NonFinite: found.NonFinite,
		Figures: figuresOf(metric.SubjectOfSpectrum(tql.SpectralFigures(found)), metric.Analysis),
	}
}

// knownSpectral is nil until a node's spectrum has been asked for, in this run or an earlier one.
func (m *Model) knownSpectral(node *model.Node) *metric.Spectral {
	if !tql.HasSpectrum(node) || tensor.WhyUnreadable(node.Tensor) != nil {
		return nil
	}
	of := node.Matrix(0)
	known, found := spectral.KnownSpectrum(m.workspace.analyses, of, tql.FiguresTop)
	if !found {
		return nil
	}
	return tql.SpectralFigures(known)
}

func (m *Model) lackingSpectra(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(readable(nodes), func(node *model.Node) bool {
		return !tql.HasSpectrum(node) || m.knownSpectral(node) != nil
	})
}

// SpectraCost is what ComputeSpectra has yet to download and compute.
func (m *Model) SpectraCost(nodes []*model.Node) (total tql.Cost) {
	for _, node := range m.lackingSpectra(nodes) {
		cost := m.SpectrumCost(node, 0, tql.FiguresTop)
		total.Download += cost.Download
		total.Work += cost.Work
	}
	return total
}

// ComputeSpectra makes the figures of explicit analysis known for the matrices among the nodes, downloading whatever
// that takes.
func (m *Model) ComputeSpectra(ctx context.Context, nodes []*model.Node) error {
	if nodes = m.lackingSpectra(nodes); len(nodes) == 0 {
		return nil
	}
	if err := m.download(ctx, nodes); err != nil {
		return err
	}
	total := int64(m.SpectraCost(nodes).Work)
	ctx = analysis.WithSubject(ctx, m.Label)
	return m.workspace.analyses.Job(ctx, "Spectra", total, func(ctx context.Context, task *progress.Task) error {
		for _, node := range nodes {
			work := m.SpectrumCost(node, 0, tql.FiguresTop).Work
			err := m.refetching(ctx, node, func() error {
				_, err := m.Spectrum(ctx, node, 0, tql.FiguresTop)
				return err
			})
			if err != nil {
				return err
			}
			task.Add(int64(work))
		}
		return nil
	})
}
