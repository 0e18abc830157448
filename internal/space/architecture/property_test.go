package architecture

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
)

const slack = 1e-4

func holdsPoint(box api.Solid, p api.Point) bool {
	within := func(low, value, high float64) bool { return low-slack <= value && value <= high+slack }
	return within(box.Min.X, p.X, box.Max.X) && within(box.Min.Y, p.Y, box.Max.Y) && within(box.Min.Z, p.Z, box.Max.Z)
}

func overlap(a, b api.Solid) bool {
	return min(a.Max.X, b.Max.X)-max(a.Min.X, b.Min.X) > slack && min(a.Max.Z, b.Max.Z)-max(a.Min.Z, b.Min.Z) > slack
}

// check holds a scene to what the stage and its users rely on.
func (s *scene) check() {
	s.walk(api.Solid{ID: space.Top}, s.checkContents)
	s.graph.Root.Walk(func(node *model.Node) bool {
		if node != s.graph.Root {
			s.checkLocated(node)
		}
		return true
	})
}

func (s *scene) checkContents(parent api.Solid, contents api.Contents) {
	isTop := parent.ID == space.Top
	if !isTop && len(contents.Solids) != parent.Inside {
		s.t.Fatalf("%s promises %d solids and holds %d", parent.Label, parent.Inside, len(contents.Solids))
	}
	for i, solid := range contents.Solids {
		if width, depth := size(solid); !(width > 0 && depth > 0 && solid.Max.Y > solid.Min.Y) {
			s.t.Fatalf("%s has no size: %+v", solid.Address, solid)
		}
		if !isTop && (!holdsPoint(parent, solid.Min) || !holdsPoint(parent, solid.Max)) {
			s.t.Fatalf("%s reaches out of %s", solid.Address, parent.Address)
		}
		for _, other := range contents.Solids[:i] {
			if overlap(solid, other) {
				s.t.Fatalf("%s (%s) overlaps %s (%s)", solid.Address, solid.Label, other.Address, other.Label)
			}
		}
		if solid.Face != nil {
			s.checkFace(solid)
		}
	}
	for _, link := range contents.Links {
		for i, point := range link.Points {
			if !isTop && !holdsPoint(parent, point) {
				s.t.Fatalf("a link leaves %s", parent.Address)
			}
			if i > 0 && min(math.Abs(point.X-link.Points[i-1].X), math.Abs(point.Z-link.Points[i-1].Z)) > slack {
				s.t.Fatalf("a link in %s runs aslant: %v", parent.Address, link.Points)
			}
		}
	}
}

func windowOf(face *api.Face) api.Window {
	if face.Window != nil {
		return *face.Window
	}
	return api.Window{Rows: face.Rows, Cols: face.Cols}
}

// checkFace wants the cells to cover the top of the solid, each of a matrix in a square of side 1.
func (s *scene) checkFace(solid api.Solid) {
	face, window := solid.Face, windowOf(solid.Face)
	corner := func(row, col int64) (x, z float64) {
		down, across := float64(row)/float64(face.Rows), float64(col)/float64(face.Cols)
		return face.Origin.X + face.Down.X*down + face.Across.X*across, face.Origin.Z + face.Down.Z*down + face.Across.Z*across
	}
	left, back := corner(window.Row, window.Col)
	right, front := corner(window.Row+window.Rows, window.Col+window.Cols)
	misfit := math.Hypot(left-solid.Min.X, back-solid.Min.Z) + math.Hypot(right-solid.Max.X, front-solid.Max.Z)
	if misfit > slack || face.Origin.Y != solid.Max.Y {
		s.t.Fatalf("the face of %s does not cover its top: %+v on %+v", solid.Address, face, solid)
	}
	down, across := math.Hypot(face.Down.X, face.Down.Z), math.Hypot(face.Across.X, face.Across.Z)
	if face.Rows > 1 && face.Cols > 1 && math.Hypot(down-float64(face.Rows), across-float64(face.Cols)) > slack {
		s.t.Fatalf("%s is %d × %d and is drawn %g × %g", solid.Address, face.Rows, face.Cols, down, across)
	}
}

func (s *scene) checkLocated(node *model.Node) {
	path := s.layout.Locate(node)
	if len(path) == 0 {
		s.t.Fatalf("%s is not located", node.Address)
	}
	parent := space.Top
	for _, solid := range path {
		contents, _ := s.layout.Open(parent)
		isIt := func(other api.Solid) bool { return other.ID == solid.ID && other.Min == solid.Min }
		if !slices.ContainsFunc(contents.Solids, isIt) {
			s.t.Fatalf("the way to %s leads through %q, which is not in %q", node.Address, solid.ID, parent)
		}
		parent = solid.ID
	}
	if found := path[len(path)-1].Address; node.Kind == model.KindTensor && found != node.Address {
		s.t.Fatalf("%s is located at %s", node.Address, found)
	}
}

func TestEveryFamilyIsLaidOutSoundly(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(families, "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(name, func(t *testing.T) {
			f := family(t, name)
			f.scene(t).check()
			if f.Stacked != nil {
				fixture{Config: f.Config, Tensors: f.Stacked}.scene(t).check()
			}
		})
	}
}

func TestAnyNamesAndShapesAreLaidOutSoundly(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("layers.0 layers.1 layers.7 encoder decoder vision_tower multi_modal_projector " +
		"self_attn cross_attn q_proj k_proj o_proj mlp up_proj down_proj experts.0 experts.1 experts router norm " +
		"input_layernorm embed embed_tokens lm_head head conv1 downsample layer1 layer2 weight bias x"))
	sides := rapid.SampledFrom([]int64{0, 1, 2, 3, 64, 64, 200, 200, 40_000})
	rapid.Check(t, func(t *rapid.T) {
		var f fixture
		if rapid.Bool().Draw(t, "on a known model") {
			f = mixtureOfExperts(1, 2)
		}
		for range rapid.IntRange(0, 16).Draw(t, "tensors") {
			name := strings.Join(rapid.SliceOfN(words, 1, 5).Draw(t, "words"), ".")
			shape := rapid.SliceOfN(sides, 0, 2).Draw(t, "shape")
			if rapid.IntRange(0, 9).Draw(t, "stacked") == 0 {
				shape = append([]int64{3}, shape...)
			}
			if !slices.ContainsFunc(f.Tensors, func(h header) bool { return h.name == name }) {
				f.Tensors = append(f.Tensors, stored(name, shape...))
			}
		}
		source := f.source()
		source.Straight = rapid.Bool().Draw(t, "straight")
		sceneOf(t, source).check()
	})
}

func TestAFamilyWithTensorsMissingIsLaidOutSoundly(t *testing.T) {
	var wholes []fixture
	for _, name := range []string{"whisper", "bart", "bert", "deepseek_v3", "llava", "gpt_neox", "gpt_oss"} {
		wholes = append(wholes, family(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		whole := wholes[rapid.IntRange(0, len(wholes)-1).Draw(t, "family")]
		kept := rapid.SliceOfNDistinct(rapid.IntRange(0, len(whole.Tensors)-1), 1, 24, rapid.ID).Draw(t, "kept")
		part := fixture{Config: whole.Config}
		for _, index := range kept {
			part.Tensors = append(part.Tensors, whole.Tensors[index])
		}
		part.scene(t).check()
	})
}

func TestNoSolidOpensIntoMany(t *testing.T) {
	var flat, deep fixture
	for i := range 5000 {
		flat.Tensors = append(flat.Tensors, stored(fmt.Sprintf("array%d", i), int64(2+i%50), 30))
		deep.Tensors = append(deep.Tensors, stored(fmt.Sprintf("state.%d.exp_avg", i), 8, 30))
	}
	stack := fixture{Tensors: []header{stored("scores", 1_000_000, 64, 64)}}
	for _, f := range []fixture{flat, deep, stack, mixtureOfExperts(2, 384)} {
		s := f.scene(t)
		s.walk(api.Solid{ID: space.Top}, func(parent api.Solid, contents api.Contents) {
			s.checkContents(parent, contents)
			if len(contents.Solids) > mostSiblings {
				t.Fatalf("%s opens into %d solids", parent.Label, len(contents.Solids))
			}
		})
		s.checkLocated(s.graph.Tensors()[len(f.Tensors)/2])
	}
}

// BenchmarkNew shows linear growth: the time for a tensor should hold as the model grows.
func BenchmarkNew(b *testing.B) {
	for _, layers := range []int{6, 61, 430} {
		source := mixtureOfExperts(layers, 384).source()
		tensors := len(source.Graph.Tensors())
		b.Run(fmt.Sprint(tensors), func(b *testing.B) {
			for b.Loop() {
				New(source)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tensors), "ns/tensor")
		})
	}
}
