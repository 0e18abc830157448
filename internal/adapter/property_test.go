package adapter

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// checkGraph asserts what must hold for any inventory.
func checkGraph(t *testing.T, f *fixture, graph *model.Graph) {
	t.Helper()
	resolves := func(reference string, want *model.Node) {
		if got, _, err := graph.Resolve(reference); got != want {
			t.Fatalf("%q should find %q, and finds %+v (%v)", reference, want.Address, got, err)
		}
	}
	var stored []string
	graph.Root.Walk(func(node *model.Node) bool {
		resolves(node.Address, node)
		resolves(node.Path, node)
		if node.Name != "" || node.Kind == model.KindTensor {
			resolves(node.Name, node)
		}
		if node.Kind == model.KindTensor {
			stored = append(stored, node.Name)
		}
		if node.Kind == model.KindModule && len(node.Children) < 2 {
			t.Fatalf("the module %q has no reason to be a row", node.Address)
		}
		if node.Values != nil {
			checkValues(t, graph, node)
		}
		return true
	})
	var want []string
	for _, s := range f.Tensors {
		want = append(want, s.name)
	}
	slices.Sort(want)
	slices.Sort(stored)
	expectLines(t, stored, want)
	expect(t, "tensors in all", graph.Root.Tensors, len(want))
	expect(t, "tensors listed", len(graph.Tensors()), len(want))
}

func checkValues(t *testing.T, graph *model.Graph, node *model.Node) {
	t.Helper()
	shape := node.Tensor.Shape()
	if node.Layout.Matrices*node.Layout.Rows*node.Layout.Cols != shape.Count() {
		t.Fatalf("%s: the layout %v does not fit %v", node.Address, node.Layout, shape)
	}
	if len(node.Axes) != 0 && len(node.Axes) != len(shape) {
		t.Fatalf("%s: the axes %s do not fit %v", node.Address, axesOf(node), shape)
	}
	for i, axis := range node.Axes {
		if last := len(axis.Bands) - 1; last >= 0 && axis.Bands[last].Start+axis.Bands[last].Length != shape[i] {
			t.Fatalf("%s: the bands %s do not fit %v", node.Address, axesOf(node), shape)
		}
	}
	if _, isView := node.Tensor.(*tensor.View); isView != (node.Kind == model.KindPart) {
		t.Fatalf("%s: a %s is a %T", node.Address, node.Kind, node.Tensor)
	}
	if len(shape) == 0 || shape[0] == 0 {
		return
	}
	references := []string{node.Address, node.Path}
	if node.Kind == model.KindTensor {
		references = append(references, node.Name)
	}
	for _, reference := range references {
		got, index, err := graph.Resolve(reference + "[-1]")
		if got != node || !slices.Equal(index, []int64{shape[0] - 1}) {
			t.Fatalf("the last row of %q is %v of %+v (%v)", reference, index, got, err)
		}
	}
}

// outline is all that a graph says, as text.
func outline(graph *model.Graph) []string {
	lines := []string{fmt.Sprint(graph.Architecture, graph.Warnings)}
	graph.Root.Walk(func(n *model.Node) bool {
		line := fmt.Sprintf("%q", []string{string(n.Kind), n.Label, n.Name, n.Path, n.Address, n.Block, n.Role})
		if n.Values != nil {
			line += fmt.Sprint(axesOf(n), n.Parameters, n.Aliases)
		}
		lines = append(lines, line)
		return true
	})
	return lines
}

func checkInAnyOrder(t *testing.T, rng *rand.Rand, f *fixture) {
	t.Helper()
	graph := f.build()
	checkGraph(t, f, graph)
	shuffled := f.with()
	rng.Shuffle(len(f.Tensors), func(i, j int) {
		shuffled.Tensors[i], shuffled.Tensors[j] = shuffled.Tensors[j], shuffled.Tensors[i]
	})
	want := outline(graph)
	for i, line := range outline(shuffled.build()) {
		if i >= len(want) || line != want[i] {
			t.Fatalf("the order of entries matters: row %d is\n%s\nand was\n%s", i, line, want[min(i, len(want)-1)])
		}
	}
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

// Few fragments make many collisions: between names, and between a name and another's path or address.
var fragments = append(strings.Fields(`
	. . . . . . / / _ 0 1 01 layer layers.0 layer.0 expert experts.1 model vision visual
	attn self_attn q q_proj mlp weight weight bias encoder norm gamma
	a [ ] [0] , ~2 % %2E # é 模型 🙂`), " ", "\x00", "\xff", "")

func randomName(rng *rand.Rand) string {
	var name strings.Builder
	for range rng.IntN(1 + rng.IntN(12)) {
		name.WriteString(pick(rng, fragments))
	}
	return name.String()
}

func randomShape(rng *rand.Rand) tensor.Shape {
	shape := make(tensor.Shape, rng.IntN(5))
	for axis := range shape {
		shape[axis] = pick(rng, []int64{0, 1, 2, 3, 7, 24})
	}
	return shape
}

func (f *fixture) withoutDuplicates() *fixture {
	seen := map[string]bool{}
	f.Tensors = slices.DeleteFunc(f.Tensors, func(s storedTensor) bool {
		duplicate := seen[s.name]
		seen[s.name] = true
		return duplicate
	})
	return f
}

func TestAnyNames(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	for seed := range uint64(1500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		f := &fixture{}
		for range 1 + rng.IntN(30) {
			f.Tensors = append(f.Tensors, floats(randomName(rng), randomShape(rng)...))
		}
		checkInAnyOrder(t, rng, f.withoutDuplicates())
	}
}

func TestAVeryLongName(t *testing.T) {
	f := named(strings.Repeat("a.1_2_", 10_000), strings.Repeat("layers.0.", 10_000)+"weight")
	graph := f.build()
	checkGraph(t, f, graph)
	for _, node := range graph.Tensors() {
		expect(t, "the tree is shallow", len(node.Ancestors()) <= mostWords+1, true)
	}
}

var oddConfigValues = []any{nil, "8", true, -1.0, 0.0, 0.5, 1.0, 3.0, 8.0, 1e300, []any{4.0}, map[string]any{}}

// mangle damages a real checkpoint's names, shapes and config.
func mangle(rng *rand.Rand, f *fixture) *fixture {
	nodes := f.build().Tensors()
	changes := map[string]any{}
	for range rng.IntN(8) {
		changes[pick(rng, slices.Sorted(maps.Keys(f.Config)))] = pick(rng, oddConfigValues)
	}
	return f.withConfig(changes).edited(func(s *storedTensor) {
		switch rng.IntN(40) {
		case 0, 1, 2:
			s.shape = randomShape(rng)
		case 3:
			s.name += randomName(rng)
		case 4:
			s.name = randomName(rng) + s.name
		case 5:
			s.name = pick(rng, nodes).Address
		case 6:
			s.name = pick(rng, nodes).Path
		case 7:
			s.name = pick(rng, nodes).Parent.Name
		case 8:
			s.name = "module." + pick(rng, nodes).Name
		}
	}).withoutDuplicates()
}

func TestMangledCheckpoints(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		for seed := range uint64(12) {
			rng := rand.New(rand.NewPCG(seed, uint64(f.Parameters)))
			checkInAnyOrder(t, rng, mangle(rng, pick(rng, []*fixture{f, f.v5()})))
		}
	})
}
