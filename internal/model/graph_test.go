package model_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// build makes a graph of 4 × 8 tensors, with a group for each dotted word.
func build(ties []model.Tie, names ...string) *model.Graph {
	builder := model.NewBuilder("test", len(names))
	for _, name := range names {
		values := &model.Values{Tensor: tensor.NewUnreadable(tensor.F32, tensor.Shape{4, 8}, 128, os.ErrNotExist)}
		builder.Add(name, model.Placement{Levels: levelsOf(name), Values: values})
	}
	return builder.Finish(model.Architecture{}, ties, nil)
}

func levelsOf(name string) []model.Level {
	var levels []model.Level
	for word := range strings.SplitSeq(strings.TrimPrefix(name, "model."), ".") {
		escaped := model.Escape(word)
		levels = append(levels, model.Level{
			Kind: model.KindModule, Label: word, Path: escaped, Address: escaped, Number: model.Unnumbered,
		})
	}
	return levels
}

func TestResolve(t *testing.T) {
	graph := build(nil, "model.q.weight", "a", "a[0]", " b ")
	for _, test := range []struct {
		reference, name string
		index           []int64
	}{
		{"model.q.weight", "model.q.weight", nil},
		{" q.weight\n", "model.q.weight", nil},
		{"/q/weight[3, 7]", "model.q.weight", []int64{3, 7}},
		{"/q [ -1,-8 ] ", "model.q.weight", []int64{3, 0}},
		{"a[2]", "a", []int64{2}},
		{"a[0]", "a[0]", nil},
		{"/a[0]", "a", []int64{0}},
		{"a[0][1, 2]", "a[0]", []int64{1, 2}},
		{" b [1]", " b ", []int64{1}},
	} {
		node, index, err := graph.Resolve(test.reference)
		if err != nil || node.Name != test.name || !slices.Equal(index, test.index) {
			t.Errorf("%q: got %+v, %v, %v; want %q, %v", test.reference, node, index, err, test.name, test.index)
		}
	}
}

func TestResolveExplainsAMiss(t *testing.T) {
	graph := build(nil, "model.attn.query.weight", "model.attn.query.bias", "model.mlp.up.weight")
	for reference, want := range map[string]string{
		"model.attn.qeury.weight":  "try model.attn.query.weight or",
		"/mlp/up/wieght[1, 2]":     "try /mlp/up/weight",
		"zzz":                      "list its tensors",
		"mlp.up.weight[4, 0]":      "4 lies outside the shape 4 × 8; keep axis 0 below 4",
		"mlp.up.weight[0, -9]":     "-9 lies outside",
		"mlp.up.weight[0, 0, 0]":   "too many coordinates",
		"mlp.up.weight[1.5]":       `"1.5" is not a coordinate`,
		"mlp.up.weight[1,]":        `"" is not a coordinate`,
		"attn.query[0]":            "only a tensor has coordinates",
		"mlp.up.weight[1, 2] more": "no tensor or module",
	} {
		if _, _, err := graph.Resolve(reference); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", reference, err, want)
		}
	}
}

func TestAStoredNameWinsEveryContest(t *testing.T) {
	graph := build(nil, "model.x", "x", "/x", "", "/")
	var got []string
	for _, name := range []string{"x", "model.x", "/x", "", "/"} {
		node, _ := graph.Find(name)
		got = append(got, node.Name+" "+node.Path+" "+node.Address)
	}
	want := []string{"x x /x~2", "model.x x~2 /x~3", "/x %2Fx /%2Fx", " % /%", "/ %2F /%2F"}
	if !slices.Equal(got, want) || graph.Root.Address != "/~2" {
		t.Errorf("got %q and the root %q, want %q", got, graph.Root.Address, want)
	}
}

func TestTreeIsShallowAndInNaturalOrder(t *testing.T) {
	graph := build(nil, "fc10.weight", "fc2.weight", "fc2.bias", "a.b.c.weight")
	var labels []string
	graph.Root.Walk(func(node *model.Node) bool {
		labels = append(labels, strings.Repeat(">", len(node.Ancestors()))+node.Label)
		return true
	})
	want := []string{"test", ">a.b.c.weight", ">fc2", ">>bias", ">>weight", ">fc10.weight"}
	if !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
	if node, ok := graph.Find("/a/b"); !ok || node.Name != "a.b.c.weight" {
		t.Errorf("a group without a row finds %+v", node)
	}
}

func TestTiedWeightsCountOnce(t *testing.T) {
	graph := build([]model.Tie{
		{Original: "a", Copy: "b"},
		{Original: "b", Copy: "a"}, // a cycle must not lose the original
		{Original: "b", Copy: "absent", Levels: levelsOf("head.weight")},
		{Original: "missing", Copy: "c"},
	}, "a", "b", "c")
	a, b := graph.Tensors()[0], graph.Tensors()[1]
	if root := graph.Root; root.Parameters != 64 || root.Bytes != 384 || root.Tensors != 3 {
		t.Errorf("the totals are %d parameters, %d bytes and %d tensors", root.Parameters, root.Bytes, root.Tensors)
	}
	head, _ := graph.Find("/head/weight")
	if b.TiedTo != a || head != a || !slices.Equal(a.Aliases, []string{"absent"}) {
		t.Errorf("b is tied to %+v, the head is %+v, and a has the aliases %q", b.TiedTo, head, a.Aliases)
	}
}

func TestPlanesAreReachableAndUncounted(t *testing.T) {
	header := func(bytes int64, shape ...int64) tensor.Tensor {
		return tensor.NewUnreadable(tensor.U8, shape, bytes, os.ErrNotExist)
	}
	computed := func(inputs []tensor.Plane, aspects ...tensor.Plane) tensor.Tensor {
		return tensor.NewComputed(tensor.Recipe{Shape: tensor.Shape{4, 8}, Inputs: inputs, Aspects: aspects})
	}
	packed := tensor.Plane{Role: "packed", Name: "q.weight", Tensor: header(16, 4, 4)}
	scales := tensor.Plane{Role: "scales", Name: "q.scales_as_stored", Tensor: header(4, 4)}
	codes := tensor.Plane{Role: "codes", Tensor: computed([]tensor.Plane{packed})}
	base := tensor.Plane{Role: "base", Tensor: computed([]tensor.Plane{packed, scales}, codes)}

	builder := model.NewBuilder("test", 1)
	values := &model.Values{Tensor: computed([]tensor.Plane{base}), Axes: []model.Axis{{Meaning: "in"}, {Meaning: "out"}}}
	builder.Add("q.weight", model.Placement{Levels: levelsOf("q.weight"), Values: values})
	graph := builder.Finish(model.Architecture{}, nil, nil)

	for reference, want := range map[string]string{
		"q.weight":                    "/q/weight",
		"q.scales_as_stored":          "/q/weight/base/scales",
		"q.weight.base.packed":        "/q/weight/base/packed",
		"/q/weight/base/codes":        "/q/weight/base/codes",
		"/q/weight/base/codes/packed": "",
	} {
		if node, found := graph.Find(reference); found != (want != "") || (found && node.Address != want) {
			t.Errorf("%q finds %+v, want %q", reference, node, want)
		}
	}
	if root := graph.Root; root.Parameters != 32 || root.Bytes != 20 || root.Tensors != 1 {
		t.Errorf("the totals are %d parameters, %d bytes and %d tensors", root.Parameters, root.Bytes, root.Tensors)
	}
	sameShape, _ := graph.Find("/q/weight/base/codes")
	otherShape, _ := graph.Find("/q/weight/base/packed")
	if !sameShape.StoredInOut() || otherShape.Axes != nil {
		t.Errorf("the codes have the axes %v, and the packed plane %v", sameShape.Axes, otherShape.Axes)
	}
}
