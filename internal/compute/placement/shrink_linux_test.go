package placement_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// shrinking cuts a file short once it is mapped and lent.
type shrinking struct {
	compute.Source
	path string
}

func (s shrinking) Lend(ctx context.Context, box tensor.Box, use func(compute.Block) error) error {
	return s.Source.Lend(ctx, box, func(block compute.Block) error {
		if err := os.Truncate(s.path, 0); err != nil {
			return err
		}
		return use(block)
	})
}

func TestAFileThatShrinksUnderAnUploadIsNoFaultOfTheDevice(t *testing.T) {
	shape, path := tensor.Shape{1024, 1024}, filepath.Join(t.TempDir(), "weights.bin")
	testkit.Write(t, path, make([]byte, 4*shape.Count()))
	file, err := storage.OpenLocal(path)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, file.Close()) }()
	m := tensor.Matrix{Tensor: tensor.NewStored(file, "weights", 0, tensor.F32, shape), Layout: tensor.LayoutOf(shape)}

	r := newRig(t, placement.Options{Forced: "gpu"}, newStandIn("gpu"))
	piece := placement.Piece{Source: shrinking{compute.SourceOf(m, m.Whole()), path}, Box: m.Whole()}
	testkit.WantError(t, r.Summarise(t.Context(), piece, statsFor(piece.Box)), "weights.bin")
	r.wantPlaces(r.matrix(side, side).whole(), "g")
	want(t, "notes", len(r.notes), 0)
}
