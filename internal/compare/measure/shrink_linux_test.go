package measure_test

import (
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// shrinking cuts a file short once both sides are mapped and lent.
type shrinking struct {
	compute.Backend
	path string
}

func (s shrinking) Compare(a, b compute.Block, tiles []stats.Pair) {
	if os.Truncate(s.path, 0) == nil {
		s.Backend.Compare(a, b, tiles)
	}
}

func TestAFileThatShrinksUnderThePassIsNamed(t *testing.T) {
	shape := tensor.Shape{1024, 1024}
	for _, name := range []string{"before.bin", "after.bin"} {
		folder := t.TempDir()
		open := func(name string) tensor.Tensor {
			path := filepath.Join(folder, name)
			testkit.Write(t, path, make([]byte, 4*shape.Count()))
			file, err := storage.OpenLocal(path)
			testkit.Check(t, err)
			t.Cleanup(func() { testkit.Check(t, file.Close()) })
			return tensor.NewStored(file, name, 0, tensor.F32, shape)
		}
		o := measure.Operands{A: open("before.bin"), B: open("after.bin"), Layout: tensor.LayoutOf(shape)}
		store := measure.New(t.TempDir(), schedule.New(1, 64<<20), placement.On(shrinking{cpu.New(), filepath.Join(folder, name)}))
		_, err := store.Build(t.Context(), o, nil)
		testkit.WantError(t, err, name)
	}
}
