package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Region takes the figures of a rectangle of a tensor, exactly.
func (m *Model) Region(ctx context.Context, node *model.Node, region api.Region) (api.Excerpt, error) {
	if err := m.ready(ctx, node); err != nil {
		return api.Excerpt{}, err
	}
	first := api.Cell{Matrix: region.Matrix, Row: region.Row, Col: region.Col}
	cells, err := regionOf(node, first, region.Rows, region.Cols)
	if err != nil {
		return api.Excerpt{}, err
	}
	values, err := tensor.NewView(node.Tensor, tensor.Shape{cells.Rows, cells.Cols}, cells.Start,
		tensor.Step{Count: cells.Rows, Stride: cells.Stride}, tensor.Step{Count: cells.Cols, Stride: 1})
	if err != nil {
		return api.Excerpt{}, err
	}
	subject := &metric.Subject{IsMatrix: min(region.Rows, region.Cols) > 1}
	if err := m.measure(ctx, values, subject); err != nil {
		return api.Excerpt{}, err
	}
	if err := m.measureRegion(ctx, node, region, subject); err != nil {
		return api.Excerpt{}, err
	}
	excerpt, err := m.excerptOf(ctx, values, subject)
	excerpt.Name, excerpt.Reference = nameRegion(node, region), sliceOf(node, region)
	excerpt.Figures = slices.DeleteFunc(excerpt.Figures, func(figure api.Figure) bool {
		declared, _ := metric.Find(figure.ID)
		return declared.Cost != metric.Index
	})
	if side, _ := m.tokenSide(node); side == alongRows && region.Rows == 1 || side == alongCols && region.Cols == 1 {
		excerpt.Token = m.tokenAt(ctx, node, first)
	}
	return excerpt, err
}

// measure gives a subject the profile of a matrix of values, which is not kept.
func (m *Model) measure(ctx context.Context, values tensor.Tensor, subject *metric.Subject) error {
	profile, err := m.workspace.index.Measure(ctx, tensor.Matrix{Tensor: values, Layout: tensor.LayoutOf(values.Shape())})
	subject.Profile = &profile
	return err
}

func (m *Model) excerptOf(ctx context.Context, values tensor.Tensor, subject *metric.Subject) (api.Excerpt, error) {
	counted, err := analysis.Distribute(ctx, m.workspace.scheduler, values, &subject.Summary)
	if err != nil {
		return api.Excerpt{}, err
	}
	return api.Excerpt{
		Values:       values.Shape().Count(),
		Figures:      figuresOf(subject),
		Octaves:      octavesOf(subject.Profile),
		Distribution: api.Distribution{Core: histogramOf(counted.Core), Full: histogramOf(counted.Full), Constant: counted.Constant},
	}, nil
}
