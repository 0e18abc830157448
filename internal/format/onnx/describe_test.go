package onnx

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	graphs "tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// parametersByAddress leaves out the buffers.
func parametersByAddress(tensors []format.Named) map[string]format.Named {
	byName, byAddress := map[string]format.Named{}, map[string]format.Named{}
	for _, named := range tensors {
		byName[named.Name] = named
	}
	adapter.Build(graphs.Inventory{Entries: tensors}).Root.Walk(func(node *graphs.Node) bool {
		if node.Kind == graphs.KindTensor && !node.Buffer {
			byAddress[node.Address] = byName[node.Name]
		}
		return true
	})
	return byAddress
}

// distance is the largest difference between two tensors, of which the first is transposed if turned is set.
func distance(t *testing.T, got, want tensor.Tensor, turned bool) (largest float64) {
	values, shape := tensortest.Float64s(t, got), slices.Clone(got.Shape())
	if turned {
		tensor.Transpose(values, slices.Clone(values), shape[0], shape[1])
		slices.Reverse(shape)
	}
	if !slices.Equal(shape, want.Shape()) {
		return math.Inf(1)
	}
	for i, value := range tensortest.Float64s(t, want) {
		largest = max(largest, math.Abs(values[i]-value))
	}
	return largest
}

func TestExportsHaveTheAddressesOfTheirOriginals(t *testing.T) {
	// The weights are spread evenly over ±1, so a wrong reading is off by more than any of these.
	tolerances := map[string]float64{"dynamic": 0.005, "qdq": 0.005, "qlinear": 0.005, "q4": 0.07, "q4-qdq": 0.07}
	// What the exporters themselves change, by the start of the file's name.
	type change struct{ lost, added, altered string }
	changes := map[string]change{
		"bert.dynamo": {lost: "/embed/position/weight /embed/token_type/weight"},
		"gpt2.dynamo": {lost: "/embed/position/weight"},
		"gpt2":        {added: "/head/weight"},
		"llama":       {added: "/head/weight"},
		"cnn":         {lost: "/bn/weight /bn/bias", added: "/stem/bias", altered: "/stem/weight"},
		// These quantise the first call of a module, and keep its floats for the second.
		"cnn.dynamic": {added: "/twice_1/weight"},
		"cnn.qlinear": {added: "/twice_1/weight"},
	}
	paths, err := filepath.Glob("testdata/exports/*.onnx.gz")
	if testkit.Check(t, err); len(paths) == 0 {
		t.Fatal("there are no exports")
	}
	for _, path := range paths {
		export := strings.TrimSuffix(filepath.Base(path), ".onnx.gz")
		family, variant, _ := strings.Cut(export, ".")
		t.Run(export, func(t *testing.T) {
			got := parametersByAddress(openSound(t, fixture(t, "exports/"+export+".onnx.gz")).Tensors)
			want := parametersByAddress(expectedIn(t, "exports/"+family+".safetensors"))
			for address := range strings.FieldsSeq(changes[family].lost + " " + changes[export].lost) {
				delete(want, address)
			}
			for address := range strings.FieldsSeq(changes[family].added + " " + changes[export].added) {
				want[address] = format.Named{}
			}
			for address, original := range want {
				named, found := got[address]
				delete(got, address)
				if !found {
					t.Errorf("nothing is at %s", address)
				} else if original.Tensor != nil && address != changes[family].altered {
					// GPT-2's own matrices are in × out.
					if d := distance(t, named.Tensor, original.Tensor, named.InOut && family != "gpt2"); d > tolerances[variant] {
						t.Errorf("%s differs from %s by %v", named.Name, original.Name, d)
					}
				}
			}
			for address, named := range got {
				t.Errorf("%s is counted as a parameter, at %s", named.Name, address)
			}
		})
	}
}

func TestAnInferredNameSaysWhy(t *testing.T) {
	for variant, evidence := range map[string]string{
		"traced":   "the scope of MatMul /model/encoder/layer.0/attention/self/query/MatMul",
		"unscoped": "the bias that follows, model.encoder.layer.0.attention.self.query.bias",
		"dynamo":   "the exporter's record",
	} {
		all := parametersByAddress(open(t, fixture(t, "exports/bert."+variant+".onnx.gz")).Tensors)
		query := all["/layer/0/attn/q/weight"]
		if note := noteOf(query, "Inferred"); !query.Inferred || !query.InOut || !strings.Contains(note, evidence) {
			t.Errorf("%s: the query is %+v", variant, query)
		}
		if bias := all["/layer/0/attn/q/bias"]; bias.Inferred || bias.InOut || !strings.HasPrefix(noteOf(bias, "Used by"), "Add") {
			t.Errorf("%s: its bias is %+v", variant, bias)
		}
	}
}

func TestNames(t *testing.T) {
	matMul := func(name, weight string) []byte {
		return slices.Concat(zeros(weight, 2, 2), operator("MatMul", name, "x,"+weight, weight+"_out"))
	}
	for about, test := range map[string]struct {
		graph []byte
		want  string // what each tensor is read as, in order; * marks a buffer
	}{
		"a scope lacks the wrapper": {
			slices.Concat(zeros("net.h.0.norm.weight", 2), operator("Mul", "/h.0/norm/Mul", "x,net.h.0.norm.weight", "y"),
				matMul("/h.1/fc/MatMul", "1"), matMul("/head/MatMul", "2")),
			"net.h.0.norm.weight net.h.1.fc.weight head.weight",
		},
		"one module has two weights": {
			slices.Concat(matMul("/attn/MatMul", "1"), matMul("/attn/MatMul_1", "2")),
			"attn.MatMul.weight attn.MatMul_1.weight",
		},
		"an optimiser has renamed the node": {matMul("/a/fc/MatMul/MatMulScaleFusion/", "1"), "a.fc.weight"},
		"nothing names a module": {
			slices.Concat(zeros("7", 2, 2, 1), zeros("8", 2), operator("Conv", "Conv_0", "x,7,8", "y")),
			"Conv_0.weight Conv_0.bias",
		},
		"a name lies under its operator": {matMul("", "fc.MatMul.weight"), "fc.weight"},
		"a fixed filter":                 {matMul("/mel/MatMul", "/mel/Constant_2_output_0"), "*constants.MatMul.mel-Constant_2"},
		"a gain that was computed": {
			slices.Concat(zeros("onnx::Mul_5", 4), zeros("6"), operator("Mul", "/norm/Mul", "6,onnx::Mul_5", "y")),
			"norm.Mul_5 *constants.Mul.6",
		},
		"positions and a mask": {
			slices.Concat(zeros("onnx::Add_1", 1, 5, 2), zeros("onnx::Add_2", 5, 5),
				operator("Add", "/encoder/Add", "onnx::Add_1,onnx::Add_2", "y")),
			"encoder.Add_1 *constants.Add.onnx::Add_2",
		},
		"a batch norm's statistics": {
			slices.Concat(zeros("1", 2), zeros("2", 2), zeros("bn.m", 2), zeros("4", 2),
				operator("BatchNormalization", "/bn/BatchNormalization", "x,1,2,bn.m,4", "y")),
			"bn.weight bn.bias *bn.m *bn.running_var",
		},
		"a table of rotations": {
			slices.Concat(zeros("onnx::Gather_3", 4, 2), operator("Gather", "/attn/Gather", "onnx::Gather_3,x", "y")),
			"*constants.Gather.onnx::Gather_3",
		},
	} {
		var got []string
		for _, named := range openSound(t, modelOf(test.graph)).Tensors {
			name := cmp.Or(named.ReadAs, named.Name)
			if named.Buffer {
				name = "*" + name
			}
			got = append(got, name)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: read as %v, want %s", about, got, test.want)
		}
	}
}

func TestAParameterThatWasMergedWithAnEqualOneKeepsItsName(t *testing.T) {
	contents := openSound(t, modelOf(zeros("a.bias", 2), operator("Identity", "", "a.bias", "b.bias")))
	if got := find(t, contents, "b.bias"); got.SameAs != "a.bias" {
		t.Errorf("the second bias is %+v", got)
	}
}

func TestAWeightThatIsTransposedAtRunTimeIsNotInOut(t *testing.T) {
	data := modelOf(zeros("fc.weight", 2, 3), operator("Transpose", "", "fc.weight", "t"), operator("MatMul", "", "x,t", "y"))
	if got := find(t, openSound(t, data), "fc.weight"); got.InOut || noteOf(got, "Used by") != "MatMul" {
		t.Errorf("the weight is %+v", got)
	}
}
