package scope_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/analysistest"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/scope"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	gateUp = "model.layers.0.mlp.experts.gate_up_proj"
	down   = "model.layers.0.mlp.experts.down_proj"
	norm   = "model.norm.weight"
)

func newEnv(t *testing.T) *analysis.Env {
	return analysistest.NewEnv(t, 2, 1<<30)
}

// counting has the values 1, 2, 3…, so that each tells its position.
func counting(shape ...int64) tensor.Tensor {
	values := make([]float32, tensor.Shape(shape).Count())
	for i := range values {
		values[i] = float32(i + 1)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return tensor.NewStored(storage.NewMemoryFile("", data), fmt.Sprint("counting ", shape), 0, tensor.F32, shape)
}

// watched counts the values that are read of a tensor, and may claim to be remote.
type watched struct {
	tensor.Tensor
	read, remote int64
}

func (w *watched) Cost() tensor.Cost { return tensor.Cost{Remote: w.remote} }

func (w *watched) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	w.read += region.Count()
	return w.Tensor.Read32(ctx, region, dst)
}

func graphOf(name string, values tensor.Tensor) *model.Graph {
	return adapter.Build(model.Inventory{Entries: []model.Entry{{Name: name, Tensor: values}}})
}

func stackedModel() *model.Graph {
	return adapter.Build(model.Inventory{
		Config: map[string]any{"model_type": "qwen3_moe", "hidden_size": 8.0, "num_experts": 3.0, "moe_intermediate_size": 6.0},
		Entries: []model.Entry{
			{Name: gateUp, Tensor: counting(3, 12, 8)}, {Name: down, Tensor: counting(3, 8, 6)}, {Name: norm, Tensor: counting(8)},
		},
	})
}

func resolve(t *testing.T, env *analysis.Env, graph *model.Graph, text string) *scope.Scope {
	t.Helper()
	s, err := scope.Resolve(t.Context(), env, graph, text)
	testkit.Check(t, err)
	return s
}

// applied runs an operation on one tensor of a model.
func applied(t *testing.T, graph *model.Graph, name, where, op string, params ops.Params) tensor.Tensor {
	t.Helper()
	env := newEnv(t)
	node, _ := graph.Find(name)
	call := ops.Call{Env: env, Op: op, Node: node, Layout: node.Layout, Operands: []ops.Operand{{Values: node.Tensor}}, Params: params}
	result, err := resolve(t, env, graph, where).Apply(call, ops.Find(op).Tensor)
	testkit.Check(t, err)
	return result
}

var negate = ops.Params{"factor": -1.0}

func read(t *testing.T, of tensor.Tensor, region tensor.Region) []float32 {
	t.Helper()
	values := make([]float32, region.Count())
	testkit.Check(t, of.Read32(t.Context(), region, values))
	return values
}

func readAll(t *testing.T, of tensor.Tensor) []float32 {
	t.Helper()
	return read(t, of, tensor.Run(0, of.Shape().Count()))
}
