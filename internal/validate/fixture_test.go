package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
)

// weights is a checkpoint in the making, in which faults can be planted.
type weights map[string]*array

type array struct {
	shape  tensor.Shape
	values []float32
}

func (w weights) add(name string, scale float32, shape ...int64) *array {
	w[name] = &array{shape, testkit.Normal(uint64(len(w)), tensor.Shape(shape).Count())}
	scaleBy(w[name].values, scale)
	return w[name]
}

// at is the values that begin with the coordinates: one value, a row, an expert, or all.
func (a *array) at(coordinates ...int64) []float32 {
	padded := append(slices.Clone(coordinates), make([]int64, len(a.shape)-len(coordinates))...)
	start, _ := a.shape.Position(padded)
	return a.values[start:][:a.shape[len(coordinates):].Count()]
}

func scaleBy(values []float32, factor float32) {
	for i := range values {
		values[i] *= factor
	}
}

func (w weights) file() []byte {
	var tensors []testkit.Tensor
	for name, one := range w {
		tensors = append(tensors, testkit.F32(name, append([]int64{}, one.shape...), one.values...))
	}
	return testkit.Safetensors(tensors...)
}

func inLayer(layer int, rest string) string { return fmt.Sprintf("model.layers.%d.%s", layer, rest) }

const (
	embedding = "model.embed_tokens.weight"
	query     = "self_attn.q_proj.weight"
	norm      = "input_layernorm.weight"
	experts   = "mlp.experts.down_proj"
)

// healthy is a mixture of four stacked experts.
func healthy(layers int) weights {
	w := weights{}
	w.add(embedding, 0.02, 300, 32)
	for layer := range layers {
		for _, role := range []string{"q", "k", "v", "o"} {
			w.add(inLayer(layer, "self_attn."+role+"_proj.weight"), 0.02, 32, 32)
		}
		w.add(inLayer(layer, norm), 1, 32)
		w.add(inLayer(layer, "post_attention_layernorm.weight"), 1, 32)
		w.add(inLayer(layer, "mlp.gate.weight"), 0.02, 4, 32)
		w.add(inLayer(layer, "mlp.experts.gate_up_proj"), 0.02, 4, 48, 32)
		w.add(inLayer(layer, experts), 0.02, 4, 32, 24)
	}
	return w
}

// opened is a model with its validator, and no front or workspace.
type opened struct {
	*testing.T
	*validate.Validator
	graph    *model.Graph
	tiles    *index.Index
	profiles map[*model.Node]*stats.Profile
}

func open(t *testing.T, ref string) *opened {
	t.Helper()
	scheduler := schedule.New(2, 64<<20)
	c, err := checkpoint.Opener{Scheduler: scheduler}.Open(t.Context(), ref)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	o := &opened{
		T: t, graph: c.Graph, tiles: index.New(t.TempDir(), scheduler, placement.On(cpu.New())), profiles: map[*model.Node]*stats.Profile{},
	}
	o.Validator = validate.New(validate.Model{
		Graph: c.Graph, Findings: c.Findings, Index: o.tiles, Scheduler: scheduler,
		Profile: func(node *model.Node) *stats.Profile { return o.profiles[node] },
	})
	return o
}

func (w weights) open(t *testing.T) *opened {
	t.Helper()
	return open(t, testkit.Folder(t, map[string][]byte{"model.safetensors": w.file()}))
}

func (o *opened) index(nodes []*model.Node) *opened {
	for _, node := range nodes {
		if tensor.WhyUnreadable(node.Tensor) == nil {
			profile, err := o.tiles.Build(o.Context(), node.Tensor, node.Layout, nil)
			testkit.Check(o, err)
			o.profiles[node] = &profile
		}
	}
	return o
}

func (o *opened) indexAll() *opened { return o.index(o.graph.Tensors()) }

func (o *opened) report(options validate.Options) validate.Report {
	o.Helper()
	report, err := o.Validator.Run(o.Context(), options)
	testkit.Check(o, err)
	return report
}

// want checks that the findings are exactly these, each by how its line begins, and that their references resolve.
func (o *opened) want(options validate.Options, wanted ...string) {
	o.Helper()
	var lines []string
	for _, found := range o.report(options).Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", found.Severity, found.Code, found.Subject(), found.Problem.Cause))
		if found.Node == nil {
			continue
		}
		node, coordinates, err := o.graph.Resolve(found.Reference())
		if err != nil || node != found.Node || !slices.Equal(coordinates, found.Coordinates) {
			o.Errorf("%q does not lead to the finding: %v", found.Reference(), err)
		}
	}
	if !slices.EqualFunc(lines, wanted, strings.HasPrefix) {
		o.Errorf("found:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(wanted, "\n"))
	}
}
