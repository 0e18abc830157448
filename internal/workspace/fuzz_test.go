package workspace_test

import (
	"cmp"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/nodeset"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/whatif"
	"tensormorph/internal/workspace"
)

// FuzzTyped hands one text to all that reads what a user types about a model: an address with coordinates, a set, a
// search, a part, a scheme, a size, and the options of a picture.
func FuzzTyped(f *testing.F) {
	const smallest = "320x320"
	for i, seed := range []string{
		"640x480", "-0.1, 1e-3", "-5:12", "3", "2,3",
		"layer.1.attn.q_proj.weight[3, -1]", " /layer/0/attn/q ", "/layer/0..1/attn/q/weight;/layer/*/moe/expert/2",
		"lyr 1 gate", "3/8", "int4_affine_g128", "1.5 GiB",
	} {
		f.Add(seed, uint8(i))
	}
	w := workspace.New(workspace.Settings{CacheDir: f.TempDir(), ConfigDir: f.TempDir()}, new(progress.Board))
	f.Cleanup(func() { _ = w.Close() })
	m, err := w.Open(f.Context(), "demo:base")
	testkit.Check(f, err)
	drawn, _ := m.Graph.Find("/layer/0/attn/k")
	sets := nodeset.NewReader(m.Graph)
	read := func(text string) *nodeset.Set { return nodeset.Of(m.Graph.Root, sets.Nodes(text)...) }
	f.Cleanup(storage.HideDisk())
	f.Fuzz(func(t *testing.T, typed string, option uint8) {
		fuzzkit.LimitMemory(t, len(typed))
		if node, index, err := m.Graph.Resolve(typed); !fuzzkit.Refused(t, err) {
			for axis, coordinate := range index {
				if coordinate < 0 || coordinate >= node.Tensor.Shape()[axis] {
					t.Fatalf("%v lies outside %v", index, node.Tensor.Shape())
				}
			}
		}
		m.Places([]string{typed})
		m.SearchWithin(typed, nil)
		if set := read(typed); !slices.Equal(read(set.String()).Outermost(), set.Outermost()) {
			t.Fatalf("the set is spelt %q, which reads as %q", set, read(set.String()))
		}

		if part, err := workspace.ParsePart(typed); !fuzzkit.Refused(t, err) && (part.Number < 1 || part.Number > part.Count) {
			t.Fatalf("there is no part %v", part)
		}
		if bytes, err := workspace.ParseMemory(typed); !fuzzkit.Refused(t, err) && bytes < 0 {
			t.Fatalf("a budget of %d bytes", bytes)
		}
		_, err := whatif.Parse(typed)
		fuzzkit.Refused(t, err)
		requests := []api.PictureRequest{{Size: typed}, {Range: typed}, {Rows: typed}, {Cols: typed}, {View: "components", Components: typed}}
		request := requests[int(option)%len(requests)]
		request.Format, request.Size = "svg", cmp.Or(request.Size, smallest)
		if picture, err := m.Picture(t.Context(), drawn, request); !fuzzkit.Refused(t, err) && request.Size == smallest {
			_, err = picture.Draw(t.Context())
			fuzzkit.Refused(t, err)
		}
	})
}
