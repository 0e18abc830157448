package ops_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// methodCase is a method with the parameters that differ from its defaults.
type methodCase struct {
	Op     string
	Base   bool
	Of     []ops.Params
	Params ops.Params
	// Random says that the record holds statistics of many draws.
	Random  bool
	Tensors []string
}

func (m methodCase) String() string { return fmt.Sprint(m.Op, " ", m.Base, m.Of, m.Params) }

// methodRecord is what scripts/fixtures/morph_methods.py saw mergekit do.
type methodRecord struct {
	Draws  int
	Params map[string]map[string]struct {
		PerOperand bool `json:"per_operand"`
		Required   bool
		Default    *float64
	}
	Cases   []methodCase
	tensors map[string]tensor.Tensor
}

func recordedMethods(t testing.TB) methodRecord {
	t.Helper()
	record := methodRecord{tensors: map[string]tensor.Tensor{}}
	testkit.ReadJSON(t, "../../../testdata/reference/morph-methods.json", &record)
	data, err := os.ReadFile("../../../testdata/morph-methods.safetensors")
	testkit.Check(t, err)
	contents, err := safetensors.Read(t.Context(), storage.NewMemoryFile("record", data))
	testkit.Check(t, err)
	for _, named := range contents.Tensors {
		record.tensors[named.Name] = named.Tensor
	}
	return record
}

// parents gives one tensor of the base, and then of each model.
func (r methodRecord) parents(name string) []tensor.Tensor {
	return []tensor.Tensor{r.tensors["base."+name], r.tensors["x1."+name], r.tensors["x2."+name], r.tensors["x3."+name]}
}

// call takes the base from the first of the parents, if the case has one, and the operands from the rest.
func (m methodCase) call(parents []tensor.Tensor) ops.Call {
	call := ops.Call{
		Env: &analysis.Env{Scheduler: schedule.New(2, 64<<20)}, Op: m.Op, Node: &model.Node{Name: "w"},
		Layout: tensor.LayoutOf(parents[1].Shape()), Params: m.filled(m.Params, false),
	}
	if m.Base {
		call.Base = parents[0]
	}
	for i, own := range m.Of {
		call.Operands = append(call.Operands, ops.Operand{Values: parents[1+i], Params: m.filled(own, true)})
	}
	return call
}

func (m methodCase) filled(given ops.Params, perOperand bool) ops.Params {
	params := ops.Params{}
	for _, param := range ops.Find(m.Op).Params {
		switch {
		case param.PerOperand != perOperand:
		case param.Kind == ops.Truth:
			params[param.Name] = param.Default != 0
		default:
			params[param.Name] = param.Default
		}
	}
	maps.Copy(params, given)
	for name, value := range params {
		if number, isJSON := value.(interface{ Float64() (float64, error) }); isJSON {
			params[name], _ = number.Float64()
		}
	}
	return params
}

func eachWeighing(weights ...float64) (of []ops.Params) {
	for _, weight := range weights {
		of = append(of, ops.Params{"weight": weight})
	}
	return of
}

func merged(t testing.TB, call ops.Call) tensor.Tensor {
	t.Helper()
	result, err := ops.Find(call.Op).Tensor(call)
	testkit.Check(t, err)
	testkit.Check(t, tensor.Prepare(t.Context(), result))
	return result
}

func mergedValues(t testing.TB, call ops.Call) []float32 {
	t.Helper()
	return tensortest.Float32s(t, merged(t, call))
}

func wantBits(t rapid.TB, about any, got, want []float32) {
	t.Helper()
	for i := range want {
		if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
			t.Fatalf("%v: value %d is %v, want %v", about, i, got[i], want[i])
		}
	}
}

var parentsMade atomic.Int64

// parent is a stored tensor that counts the values read from it.
type parent struct {
	*tensor.Stored
	read atomic.Int64
}

func (p *parent) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	p.read.Add(region.Count())
	return p.Stored.Read32(ctx, region, dst)
}

// parentOf holds a vector unless it is given a shape.
func parentOf(values []float32, shape ...int64) *parent {
	if shape == nil {
		shape = []int64{int64(len(values))}
	}
	data := make([]byte, 4*len(values))
	for i, value := range values {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(value))
	}
	name := fmt.Sprint("parent ", parentsMade.Add(1))
	return &parent{Stored: tensor.NewStored(storage.NewMemoryFile(name, data), name, 0, tensor.F32, shape)}
}

// coarseParents is a base and three models in the precision of bfloat16, so that their deltas are full of ties.
func coarseParents(seed uint64, shape tensor.Shape) []tensor.Tensor {
	base := testkit.Normal(seed, shape.Count())
	parents := make([]tensor.Tensor, 4)
	for i := range parents {
		values := testkit.Normal(seed+uint64(i)+1, shape.Count())
		for at, value := range values {
			values[at] = math.Float32frombits(math.Float32bits(base[at]+0.1*float32(i)*value) &^ 0xffff)
		}
		parents[i] = parentOf(values, append([]int64{}, shape...)...)
	}
	return parents
}
