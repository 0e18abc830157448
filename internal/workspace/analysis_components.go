package workspace

import (
	"context"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

const (
	shownComponents = 8
	// mostPoints is above any vocabulary, and as many as a page draws while it is dragged.
	mostPoints = 1 << 20
	// scoreRows is how many rows' scores one step reads.
	scoreRows = 2048
)

// Components is the first principal components of a matrix's rows.
type Components struct {
	spectral.PCA
	scores tensor.Matrix
}

// Components finds up to count of them. Before anything is read, allow is told the cost, and may refuse.
func (m *Model) Components(
	ctx context.Context, node *model.Node, matrix int64, count int, allow func(tql.Cost) error,
) (Components, error) {
	of, err := matrixToFactorise(node, matrix)
	if err != nil {
		return Components{}, err
	}
	// One matrix of a stack is taken on its own, so that the others are not factorised.
	if of.Layout.Matrices > 1 {
		shape := tensor.Shape{of.Layout.Rows, of.Layout.Cols}
		view, err := tensor.NewView(node.Tensor, shape, matrix*shape.Count(), tensor.Step{Count: shape.Count(), Stride: 1})
		if err != nil {
			return Components{}, err
		}
		of = tensor.Matrix{Tensor: view, Layout: tensor.StackLayout(shape)}
	}
	env := m.workspace.analyses
	count = int(min(int64(count), of.Layout.Rows, of.Layout.Cols))
	scores, err := spectral.Scores(env, of.Tensor, of.Layout, count)
	if err != nil {
		return Components{}, err
	}
	if err := allow(tql.Cost{Download: node.Tensor.Cost().Remote, Work: tensor.PendingWork(scores)}); err != nil {
		return Components{}, err
	}
	ctx, end := m.analysing(ctx, node)
	defer end()
	if err := m.bring(ctx, []*model.Node{node}); err != nil {
		return Components{}, err
	}
	if err := tensor.Prepare(ctx, scores); err != nil {
		return Components{}, err
	}
	found, err := spectral.PrincipalComponents(ctx, env, of, count)
	return Components{found, tensor.Matrix{Tensor: scores, Layout: tensor.StackLayout(scores.Shape())}}, err
}

// HasVariance is false for rows that are all the same.
func (c Components) HasVariance() bool { return len(c.Variances) > 0 && c.Variances[0] > 0 }

// eachScores calls visit with each row's coordinates along the components, in order.
func (m *Model) eachScores(ctx context.Context, of Components, visit func(row int64, scores []float32)) error {
	layout := of.scores.Layout
	values := make([]float32, min(scoreRows, layout.Rows)*layout.Cols)
	for first := int64(0); first < layout.Rows; first += scoreRows {
		box := tensor.Box{Row: first, Rows: min(scoreRows, layout.Rows-first), Cols: layout.Cols}
		err := m.workspace.scheduler.Step(ctx, 4*box.Count(), func() error {
			return of.scores.Tensor.Read32(ctx, of.scores.Region(box), values[:box.Count()])
		})
		if err != nil {
			return err
		}
		for row := range box.Rows {
			visit(first+row, values[row*box.Cols:][:box.Cols])
		}
	}
	return nil
}

// ComponentsState answers the workbench.
func (m *Model) ComponentsState(
	ctx context.Context, node *model.Node, request api.ComponentsRequest,
) (state api.ComponentsState, err error) {
	if node.Values != nil && node.Layout.Rows > mostPoints {
		return state, fault.New(node.Path, "it has more than 1,048,576 rows, too many to draw").WithCure("open a slice of it")
	}
	found, err := m.Components(ctx, node, request.Matrix, shownComponents, allowIf(request.Confirmed))
	if err != nil {
		state.Pending, err = pendingFrom(err)
		return state, err
	}
	state.Components = &api.Components{Explained: []float64{}, Estimate: found.Estimate, NonFinite: found.NonFinite}
	if !found.HasVariance() {
		return state, nil
	}
	if min(request.X, request.Y) < 0 || max(request.X, request.Y) >= len(found.Explained) {
		return state, fault.New(node.Path, "only %d components are at hand", len(found.Explained)).WithCure("choose among them")
	}
	points := make([]float32, 0, 2*node.Layout.Rows)
	err = m.eachScores(ctx, found, func(_ int64, scores []float32) {
		points = append(points, scores[request.X], scores[request.Y])
	})
	state.Components.Explained, state.Components.Points = found.Explained, encodeFloats(points)
	return state, err
}
