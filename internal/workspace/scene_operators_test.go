package workspace_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/space"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// openExport opens a tiny model as one of PyTorch's exporters wrote it.
func openExport(t *testing.T, name string) *workspace.Model {
	t.Helper()
	file, err := os.Open("../format/onnx/testdata/exports/" + name + ".onnx.gz")
	testkit.Check(t, err)
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	testkit.Check(t, err)
	content, err := io.ReadAll(unzipped)
	testkit.Check(t, err)
	return newMachine(t).open(filepath.Join(testkit.Folder(t, map[string][]byte{"model.onnx": content}), "model.onnx"))
}

// operatorsUnder lists the closed solids under one, and checks that each lies in its group and clear of its siblings.
func operatorsUnder(t *testing.T, m *workspace.Model, options space.Options, group api.Solid) (leaves []api.Solid) {
	t.Helper()
	const slack = 1e-6
	solids := solidsIn(t, m, "operators", options, group.ID)
	for place, a := range solids {
		outside := max(group.Min.X-a.Min.X, a.Max.X-group.Max.X, group.Min.Z-a.Min.Z, a.Max.Z-group.Max.Z)
		if group.ID != space.Top && outside > slack {
			t.Errorf("%s reaches out of %s", a.Label, group.Label)
		}
		for _, b := range solids[:place] {
			if min(a.Max.X-b.Min.X, b.Max.X-a.Min.X, a.Max.Z-b.Min.Z, b.Max.Z-a.Min.Z) > slack {
				t.Errorf("%s overlaps %s", a.Label, b.Label)
			}
		}
		if a.Inside == 0 {
			leaves = append(leaves, a)
		} else {
			leaves = append(leaves, operatorsUnder(t, m, options, a)...)
		}
	}
	return leaves
}

func TestAnOperatorGraphShowsEachMatrixOnceAndEveryMatMul(t *testing.T) {
	for _, name := range []string{"bert.traced", "bert.unscoped", "bert.q4", "gpt2.dynamo", "llama.traced", "cnn.qdq"} {
		t.Run(name, func(t *testing.T) {
			m := openExport(t, name)
			leaves := operatorsUnder(t, m, nil, api.Solid{ID: space.Top})
			drawn := map[string]int{}
			for _, leaf := range leaves {
				drawn[leaf.Address]++
				drawn[leaf.Label+" "+leaf.Caption]++
			}
			for _, step := range m.Operators.Steps {
				if slices.Contains([]string{"MatMul", "Gemm", "Conv", "Softmax"}, step.Type) && drawn[step.Type+" "+step.Name] == 0 {
					t.Errorf("%s %s is not drawn", step.Type, step.Name)
				}
			}
			for _, weight := range m.Graph.Tensors() {
				if weight.Parameters == 0 || len(weight.Tensor.Shape()) < 2 {
					continue
				}
				way := wayTo(t, m, "operators", nil, weight.Address)
				if last := way[len(way)-1]; drawn[weight.Address] != 1 || last.Address != weight.Address {
					t.Errorf("%s is drawn %d times, and found at %q", weight.Address, drawn[weight.Address], last.Address)
				}
			}
			if all := operatorsUnder(t, m, space.Options{"shapes": "shown"}, api.Solid{ID: space.Top}); len(all) < len(leaves) {
				t.Errorf("%d solids with shapes, and %d without", len(all), len(leaves))
			}
		})
	}
}
