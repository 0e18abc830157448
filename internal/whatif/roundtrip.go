package whatif

import (
	"context"
	"slices"
	"sync/atomic"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
)

// RoundTrip is the weights after the scheme has quantised and restored them. NaN and infinities stay as they are.
// It reads nothing, and takes vectors too.
func RoundTrip(env *analysis.Env, w Weights, scheme Scheme) (tensor.Tensor, error) {
	if why := w.whyTooLong(); why != "" {
		return nil, fault.New("", "%s", why).WithCure("quantise a slice of it")
	}
	if why := scheme.whyImpossible(w); why != "" {
		return nil, fault.New("", "%s stores whole blocks of %d inputs, and a row here has %d",
			scheme.Name, scheme.group, w.inputs()).WithCure("choose another scheme, such as int4_affine_g32")
	}
	trip := &roundTrip{env: env, weights: w, scheme: scheme}
	recipe := trip.recipe(wantValues)
	if recipe.Grouping = trip.grouping(); recipe.Grouping != nil {
		recipe.Grouping.Scales = tensor.NewComputed(trip.recipe(wantScales))
	}
	return tensor.NewComputed(recipe), nil
}

type wanted string

const (
	wantValues wanted = "round trip"
	wantScales wanted = "scales"
)

// roundTrip is also the Pass of its tensors.
type roundTrip struct {
	env     *analysis.Env
	weights Weights
	scheme  Scheme
	// grids has one for each matrix, or for each output of them all, once the pass has run.
	grids atomic.Pointer[[]quantise.Grid]
}

func (r *roundTrip) recipe(want wanted) tensor.Recipe {
	recipe := tensor.Recipe{
		Shape:  r.weights.Tensor.Shape(),
		DType:  tensor.F32,
		Key:    r.weights.key(string(want), r.scheme),
		Inputs: []tensor.Plane{{Role: "input", Tensor: r.weights.Tensor}},
		Width:  r.weights.Layout.Cols,
		Fill:   func(ctx context.Context, box tensor.Box, dst []float32) error { return r.fill(ctx, box, want, dst) },
	}
	if r.needsPass() {
		recipe.Pass = r
	}
	return recipe
}

// needsPass reports whether a group reaches so far beyond a box that reading it each time would be slow.
func (r *roundTrip) needsPass() bool {
	return r.scheme.group == perTensor || r.scheme.group == perRow && r.weights.InOut
}

// grouping is nil where the groups are no rectangles in rows of the last axis, as in most convolution kernels.
func (r *roundTrip) grouping() *tensor.Grouping {
	w, shape := r.weights, r.weights.Tensor.Shape()
	if len(shape) == 0 || shape.Count() == 0 {
		return nil
	}
	width, size := shape[len(shape)-1], min(r.scheme.group, w.inputs())
	switch {
	case r.scheme.group == perTensor:
		return &tensor.Grouping{Rows: w.Layout.Rows * w.Layout.Cols / width, Cols: width}
	case r.scheme.group == perRow:
		size = w.inputs()
	case r.scheme.code.subBlock > 0:
		size = r.scheme.code.subBlock
	}
	switch {
	case w.InOut && (w.Layout.Matrices == 1 || w.inputs()%size == 0):
		return &tensor.Grouping{Rows: size, Cols: 1}
	case !w.InOut && (width == w.inputs() || width%size == 0):
		return &tensor.Grouping{Rows: 1, Cols: size}
	case !w.InOut && size%width == 0 && w.inputs()%size == 0:
		return &tensor.Grouping{Rows: size / width, Cols: width}
	}
	return nil
}

func (r *roundTrip) Work() float64 {
	if r.fitted() != nil {
		return 0
	}
	return plainWork * float64(r.weights.Tensor.Shape().Count())
}

func (r *roundTrip) Run(ctx context.Context) error {
	if r.grids.Load() != nil {
		return nil
	}
	grids, err := analysis.Cached(ctx, r.env, r.weights.Tensor.Identity(), r.weights.key("grids", r.scheme),
		func(ctx context.Context) (grids []quantise.Grid, err error) {
			err = r.env.Job(ctx, "Scales", 1, func(ctx context.Context, _ *progress.Task) error {
				grids, err = r.fit(ctx)
				return err
			})
			return grids, err
		})
	if err == nil {
		r.grids.Store(&grids)
	}
	return err
}

// fitted is nil until the pass has run, here or for an equal tensor.
func (r *roundTrip) fitted() *[]quantise.Grid {
	if r.grids.Load() == nil {
		key := r.weights.key("grids", r.scheme)
		if grids, found := analysis.Recall[[]quantise.Grid](r.env, r.weights.Tensor.Identity(), key); found {
			r.grids.Store(&grids)
		}
	}
	return r.grids.Load()
}

func (r *roundTrip) fit(ctx context.Context) (grids []quantise.Grid, err error) {
	code := r.scheme.code
	if r.scheme.group == perTensor {
		extents, err := surveyMatrices(ctx, r.env, r.weights, code.Rule == quantise.ByThreshold)
		for _, matrix := range extents {
			grids = append(grids, code.Fit(matrix))
		}
		return grids, err
	}
	fitRows := func(b band) (ofBand []quantise.Grid) {
		for row := range slices.Chunk(b.Values, b.Length) {
			ofBand = append(ofBand, code.FitTo(row))
		}
		return ofBand
	}
	err = eachBand(ctx, r.env, r.weights, fitRows, func(_ int64, ofBand []quantise.Grid) { grids = append(grids, ofBand...) })
	return grids, err
}

// fill cuts a box where it passes from one matrix to the next, and into pieces that stay small when they are widened
// to whole groups.
func (r *roundTrip) fill(ctx context.Context, box tensor.Box, want wanted, dst []float32) error {
	if r.needsPass() && r.fitted() == nil {
		return fault.New("", "the scales of %s are not known yet", r.scheme.Name).WithCure("run the analysis first")
	}
	layout := r.weights.Layout
	for row, end := box.Row, box.Row+box.Rows; row < end; {
		piece := tensor.Box{Row: row % layout.Rows, Col: box.Col, Cols: box.Cols}
		piece.Rows = min(end-row, layout.Rows-piece.Row)
		if !r.weights.InOut {
			piece.Rows = min(piece.Rows, max(1, stepValues/r.widened(piece).Cols))
		}
		if err := r.fillPiece(ctx, row/layout.Rows, piece, want, dst[:piece.Count()]); err != nil {
			return err
		}
		row, dst = row+piece.Rows, dst[piece.Count():]
	}
	return nil
}

func (r *roundTrip) fillPiece(ctx context.Context, matrix int64, piece tensor.Box, want wanted, dst []float32) error {
	box := r.weights.oriented(piece)
	if !r.weights.InOut {
		return r.fillRows(ctx, matrix, box, want, dst)
	}
	turned, release := tensor.Scratch[float32](box.Count())
	defer release()
	height := max(1, stepValues/r.widened(box).Cols)
	for first := int64(0); first < box.Rows; first += height {
		rows := tensor.Box{Row: box.Row + first, Col: box.Col, Rows: min(height, box.Rows-first), Cols: box.Cols}
		if err := r.fillRows(ctx, matrix, rows, want, turned[first*box.Cols:]); err != nil {
			return err
		}
	}
	tensor.Transpose(dst, turned, box.Rows, box.Cols)
	return nil
}

// widened is all that a box of outputs × inputs depends on.
func (r *roundTrip) widened(box tensor.Box) tensor.Box {
	if r.needsPass() {
		return box
	}
	size := r.scheme.group
	if size == perRow {
		size = r.weights.inputs()
	}
	end := min(tensor.CeilDiv(box.Col+box.Cols, size)*size, r.weights.inputs())
	box.Col = box.Col / size * size
	box.Cols = end - box.Col
	return box
}

// fillRows writes a box of outputs × inputs.
func (r *roundTrip) fillRows(ctx context.Context, matrix int64, box tensor.Box, want wanted, dst []float32) error {
	wide := r.widened(box)
	room, release := tensor.Scratch[float32](wide.Count() + 3*wide.Cols)
	defer release()
	line := func(i int64) []float32 { return room[i*wide.Cols:][:wide.Cols] }
	finite, rounded, steps, values := line(0), line(1), line(2), room[3*wide.Cols:]
	if err := r.weights.read(ctx, matrix, wide, values); err != nil {
		return err
	}
	result := steps
	if want == wantValues {
		result, steps = rounded, nil
	}
	grouped := r.scheme.rounding(r.weights, quantise.Extent{})
	for row := range box.Rows {
		original := values[row*wide.Cols:][:wide.Cols]
		copy(finite, original)
		nonFinite := quantise.ZeroNonFinite(finite)
		if r.needsPass() {
			r.scheme.code.RoundTo(rounded, steps, finite, r.gridOf(matrix, box.Row+row))
		} else {
			grouped.RoundLine(rounded, steps, finite)
		}
		for _, place := range nonFinite {
			rounded[place] = original[place]
		}
		copy(dst[row*box.Cols:][:box.Cols], result[box.Col-wide.Col:])
	}
	return nil
}

func (r *roundTrip) gridOf(matrix, output int64) quantise.Grid {
	grids := *r.grids.Load()
	if r.scheme.group == perTensor {
		return grids[matrix]
	}
	return grids[matrix*r.weights.outputs()+output]
}
