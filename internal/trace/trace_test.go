package trace_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace"
)

func traceOf(t testing.TB, data []byte) *trace.Trace {
	t.Helper()
	file, err := tmrun.Open(t.Context(), storage.NewMemoryFile("run.tmrun", data))
	testkit.Check(t, err)
	return trace.New(file)
}

func TestCapturesOfOneTensorCountItsBytesOnce(t *testing.T) {
	w, shape := tmruntest.New(tmruntest.Llama(2)), tensor.Shape{1, 3, 8}
	output := w.Full("model.layers.0", tmrun.Output, shape, tmruntest.Ramp(shape, 0))
	input := output
	input.Module, input.Kind = "model.layers.1", tmrun.Input
	run, err := traceOf(t, w.Step(0, output, input).Bytes()).At(t.Context(), 0, "")
	testkit.Check(t, err)
	if root := run.Graph.Root; root.Bytes != 4*24 || root.Parameters != 0 || root.Tensors != 2 {
		t.Errorf("the root is %+v", root)
	}
}

func TestASumPastTheRangeIsInfinite(t *testing.T) {
	c := tmruntest.Stats("", tmrun.Output, tensor.Shape{2}, []float32{-3, 1})
	c.Stats[6], c.Stats[9] = nil, nil
	if s := c.Summary(); !math.IsInf(s.Sum, -1) || !math.IsInf(s.SumFourths, 1) || s.SumAbs != 4 {
		t.Errorf("got %+v", s)
	}
}

func inventoryOf(head tmrun.Head) model.Inventory {
	inventory := model.Inventory{Name: "weights", Config: head.Config}
	for _, p := range head.Parameters {
		inventory.Entries = append(inventory.Entries, model.Entry{Name: p.Name, Tensor: tensor.NewUnreadable(p.DType, p.Shape, 0, os.ErrNotExist)})
	}
	return inventory
}

// layOver returns the refusal or the warnings.
func layOver(t *testing.T, ran tmrun.Head, weights model.Inventory) (string, error) {
	t.Helper()
	_, warnings, err := traceOf(t, tmruntest.New(ran).Bytes()).Over(t.Context(), adapter.Build(weights), weights)
	var texts []string
	for _, warning := range warnings {
		texts = append(texts, warning.Fault.Error())
	}
	return strings.Join(texts, "\n"), err
}

func TestWeightsOfAnotherModelAreRefused(t *testing.T) {
	wider, other, classifier := tmruntest.Llama(2), tmrun.Head{}, tmruntest.Llama(2)
	wider.Parameters[5].Shape = tensor.Shape{20, 8}
	tmruntest.AddWeight(&other, "conv", "Conv2d", 3, 3, 3, 3)
	for want, weights := range map[string]tmrun.Head{
		"the weights lack its layer.1":                    tmruntest.Llama(1),
		"the model that ran has no layer.2":               tmruntest.Llama(3),
		"is 16 × 8 in the run, and 20 × 8 in the weights": wider,
		"and 20 more of its parameters do not fit":        other,
	} {
		_, err := layOver(t, tmruntest.Llama(2), inventoryOf(weights))
		testkit.WantError(t, err, "a trace of another model than weights", want)
	}
	tmruntest.AddWeight(&classifier, "score", "Linear", 2, 8)
	if warning, err := layOver(t, classifier, inventoryOf(tmruntest.Llama(2))); err != nil || !strings.Contains(warning, `lack "score.weight"`) {
		t.Errorf("a new head gives %q, %v", warning, err)
	}
}

// namedShape is a row of the adapter's fixtures, which have a name first and a shape second or third.
type namedShape tmrun.Parameter

func (n *namedShape) UnmarshalJSON(data []byte) error {
	var fields []json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	n.DType = tensor.F32
	if json.Unmarshal(fields[1], &n.Shape) != nil {
		return json.Unmarshal(data, &[]any{&n.Name, &n.DType, &n.Shape})
	}
	return json.Unmarshal(fields[0], &n.Name)
}

func headOf(config map[string]any, tensors []namedShape) tmrun.Head {
	head := tmrun.Head{Config: config}
	for _, one := range tensors {
		head.Parameters = append(head.Parameters, tmrun.Parameter(one))
	}
	return head
}

func TestARunFitsItsCheckpointInEveryForm(t *testing.T) {
	var gguf, mlx map[string][]namedShape
	testkit.ReadJSON(t, "../adapter/testdata/converted/gguf.json", &gguf)
	testkit.ReadJSON(t, "../adapter/testdata/converted/mlx.json", &mlx)
	families, _ := filepath.Glob("../adapter/testdata/*.json")
	for _, path := range families {
		var family struct {
			Config   map[string]any
			Tensors  []namedShape
			InMemory []namedShape `json:"tensors_v5"`
		}
		data, err := os.ReadFile(path)
		testkit.Check(t, err)
		testkit.Check(t, json.Unmarshal(data, &family))
		if family.InMemory == nil {
			family.InMemory = family.Tensors
		}
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		for form, stored := range map[string][]namedShape{"stored": family.Tensors, "GGUF": gguf[name], "MLX": mlx[name]} {
			if stored == nil {
				continue
			}
			warning, err := layOver(t, headOf(family.Config, family.InMemory), inventoryOf(headOf(family.Config, stored)))
			lacksHeads := name == "bert" && form == "GGUF" // llama.cpp leaves them out
			if err != nil || (warning != "") != lacksHeads {
				t.Errorf("%s, %s: %v %s", name, form, err, warning)
			}
		}
	}
	if len(families) == 0 {
		t.Fatal("no fixtures")
	}
}
