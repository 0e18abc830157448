package validate_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/demo"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))

	plain validate.Options
)

func TestPlantedFaultsAreFoundOnceAndInPlace(t *testing.T) {
	const q, stack = "model.layers.2." + query, "model.layers.2." + experts
	cases := map[string]struct {
		plant func(w weights)
		want  string
	}{
		"NaN": {
			func(w weights) { w[embedding].at(299, 7)[0] = nan },
			"error non-finite " + embedding + "[299, 7]: it holds 1 NaN at [299, 7]",
		},
		"NaN and Inf": {
			func(w weights) { w[q].at(9, 0)[0], w[q].at(3, 30)[0] = nan, -inf },
			"error non-finite " + q + "[3, 30]: it holds 1 NaN and 1 Inf, the first at [3, 30]",
		},
		"a row of NaN is not dead": {
			func(w weights) { scaleBy(w[q].at(5), nan) },
			"error non-finite " + q + "[5, 0]: it holds 32 NaN",
		},
		"only NaN": {
			func(w weights) { scaleBy(w[q].at(), nan) },
			"error non-finite " + q + "[0, 0]: it holds 1,024 NaN and nothing else",
		},
		"NaN in an expert": {
			func(w weights) { w[stack].at(3, 1, 2)[0] = nan },
			"error non-finite " + stack + "[3, 1, 2]: it holds 1 NaN in expert 3 at [3, 1, 2]",
		},
		"zero tensor": {
			func(w weights) { clear(w[q].at()) },
			"warning all-zero " + q + ": all its 1,024 values are zero",
		},
		"zero gain": {
			func(w weights) { clear(w[inLayer(1, norm)].at()) },
			"warning all-zero " + inLayer(1, norm),
		},
		"zero expert": {
			func(w weights) { clear(w[stack].at(2)) },
			"warning all-zero " + stack + "[2]: all the values of expert 2 are zero",
		},
		"dead rows": {
			func(w weights) { clear(w[q].at()[4*32 : 7*32]); clear(w[q].at(20)) },
			"warning dead-rows " + q + "[4]: 4 of its 32 rows are zero: rows 4–6 and 20",
		},
		"faded row": {
			func(w weights) { scaleBy(w[q].at(31), 1e-9) },
			"warning dead-rows " + q + "[31]: 1 of its 32 rows is below a millionth",
		},
		"dead row of an expert": {
			func(w weights) { clear(w[stack].at(1, 8)) },
			"warning dead-rows " + stack + "[1, 8]: 1 of its 128 rows is zero: row 8 of expert 1",
		},
		"overflow": {
			func(w weights) { w[q].at(6, 5)[0] = -65520 },
			"warning f16-overflow " + q + "[6, 5]: it passes F16's limit of 65,504, and reaches -65,520 at [6, 5]",
		},
		"a spike that F16 still holds": {
			func(w weights) { w[q].at(6, 5)[0] = 65519 },
			"warning out-of-line " + q + "[6, 5]",
		},
		"scaled up": {
			func(w weights) { scaleBy(w[q].at(), 5) },
			"warning out-of-line " + q + ": its RMS",
		},
		"scaled down in the last layer": {
			func(w weights) { scaleBy(w[inLayer(5, query)].at(), 0.1) },
			"warning out-of-line " + inLayer(5, query) + ": its RMS",
		},
		"scaled stack": {
			func(w weights) { scaleBy(w[stack].at(), 10) },
			"warning out-of-line " + stack + ": expert 0's RMS",
		},
		"scaled expert": {
			func(w weights) { scaleBy(w[stack].at(1), 10) },
			"warning out-of-line " + stack + "[1]: expert 1's RMS",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := healthy(6)
			c.plant(w)
			w.open(t).indexAll().want(plain, c.want)
		})
	}
}

func TestWhatIsOftenIntendedIsNoWarning(t *testing.T) {
	w := healthy(6)
	clear(w[embedding].at(0))
	w.add(inLayer(0, "self_attn.q_proj.bias"), 0, 32)
	w.add(inLayer(0, "self_attn.q_proj.lora_B.weight"), 0, 32, 8)
	copy(w.add("causal_mask", 0, 8, 8).at(2), []float32{-inf, -math.MaxFloat32})
	scaleBy(w[inLayer(0, query)].at(), 6)
	w.open(t).indexAll().want(validate.Options{Ignore: []string{"adapter-mismatch"}},
		"info all-zero "+inLayer(0, "self_attn.q_proj.bias"),
		"info all-zero "+inLayer(0, "self_attn.q_proj.lora_B.weight"),
		"info dead-rows "+embedding+"[0]")
}

func TestAMaskMayNotHoldNaNOrPositiveInf(t *testing.T) {
	for _, value := range []float32{nan, inf} {
		w := weights{}
		w.add("causal_mask", 0, 8, 8).at(2, 3)[0] = value
		w.open(t).indexAll().want(plain, "error non-finite causal_mask[2, 3]")
	}
}

func TestDeadOutputsOfATransposedMatrixAreColumns(t *testing.T) {
	w := weights{}
	w.add("wte.weight", 1, 50, 16)
	w.add("h.0.attn.c_attn.weight", 1, 16, 48)
	w.add("h.0.attn.c_proj.weight", 1, 16, 16)
	w.add("h.0.mlp.c_proj.weight", 1, 64, 16)
	up := w.add("h.0.mlp.c_fc.weight", 1, 16, 64)
	for row := range int64(16) {
		up.at(row, 40)[0] = 0
	}
	w.open(t).indexAll().want(plain, "warning dead-rows h.0.mlp.c_fc.weight[0, 40]: 1 of its 64 columns is zero: column 40")
}

func TestATrendWithDepthHidesNoStrayLayerAndMakesNone(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		layers := rapid.IntRange(4, 12).Draw(r, "layers")
		growth := rapid.Float64Range(0.5, 2).Draw(r, "growth")
		stray := rapid.IntRange(-1, layers-1).Draw(r, "stray")
		w := weights{}
		var want []string
		for layer := range layers {
			name, scale := fmt.Sprintf("layers.%d.w", layer), 0.01*math.Pow(growth, float64(layer))
			if layer == stray {
				scale *= rapid.SampledFrom([]float64{12, 1.0 / 12, 1e-4}).Draw(r, "factor")
				want = append(want, "warning out-of-line "+name)
			}
			w.add(name, float32(scale), 32, 32)
		}
		w.open(t).indexAll().want(plain, want...)
	})
}

func TestASeparateExpertIsComparedWithAllOthers(t *testing.T) {
	w := weights{}
	for layer := range 4 {
		for expert := range 3 {
			w.add(inLayer(layer, fmt.Sprintf("mlp.experts.%d.up_proj.weight", expert)), 1, 16, 16)
		}
	}
	stray := inLayer(1, "mlp.experts.2.up_proj.weight")
	scaleBy(w[stray].at(), 8)
	w.open(t).indexAll().want(plain, "warning out-of-line "+stray)
}

func TestABadScaleIsReportedInPlaceOfItsWeights(t *testing.T) {
	const module = "model.layers.1.self_attn.q_proj"
	scales, found := open(t, "demo:q4").graph.Find(module + ".scales")
	if !found {
		t.Fatal("demo:q4 has no such scales")
	}
	_, span := scales.Tensor.(*tensor.Stored).Location()
	groups, inputs := scales.Tensor.Shape()[1], scales.Parent.Tensor.Shape()[1]
	files := map[string][]byte{}
	for _, name := range []string{"model.safetensors", "config.json"} {
		content, err := fs.ReadFile(demo.Files(), "q4/"+name)
		testkit.Check(t, err)
		files[name] = content
	}
	const nanInF16AndBF16 = 0x7fff
	binary.LittleEndian.PutUint16(files["model.safetensors"][span.Offset+2*(6*groups-1):], nanInF16AndBF16)

	o := open(t, testkit.Folder(t, files)).indexAll()
	o.want(plain, fmt.Sprintf(
		"error non-finite %s.scales[5, %d]: the scales plane holds 1 NaN in block [5, %[2]d], so the tensor has %d NaN, the first at [5, %d]",
		module, groups-1, inputs/groups, inputs-inputs/groups))
	if name := o.report(plain).Findings[0].Name(); name != module+".weight" {
		t.Errorf("the finding is named %q", name)
	}
}

func TestABadFactorOfALoRAIsReportedInPlaceOfTheMergedWeights(t *testing.T) {
	const module = "base_model.model.model.layers.0.self_attn.q_proj"
	adapter := weights{}
	adapter.add(module+".lora_A.weight", 0.01, 2, 32).at(1, 9)[0] = nan
	adapter.add(module+".lora_B.weight", 0.01, 32, 2)
	folder := testkit.Folder(t, map[string][]byte{
		"base/model.safetensors":         healthy(1).file(),
		"lora/adapter_model.safetensors": adapter.file(),
		"lora/adapter_config.json":       []byte(`{"peft_type": "LORA", "r": 2, "lora_alpha": 2}`),
	})
	open(t, folder+"/base+"+folder+"/lora").indexAll().want(plain, "error non-finite "+module+
		".lora_A.weight[1, 9]: the lora_a plane holds 1 NaN at [1, 9], so the tensor has 32 NaN, the first at [0, 9]")
}

func TestFindingsGrowWithTheIndex(t *testing.T) {
	w := healthy(4)
	w[embedding].at(1, 1)[0] = nan
	scaleBy(w[inLayer(1, query)].at(), 100)
	o := w.open(t)
	o.want(plain)
	tensors := o.graph.Tensors()
	o.index(tensors[:25]).want(plain, "error non-finite")
	if report := o.report(plain); report.Checked != 25 || report.Tensors != len(w) {
		t.Errorf("checked %d of %d", report.Checked, report.Tensors)
	}
	o.indexAll().want(plain, "error non-finite", "warning out-of-line")
	o.want(validate.Options{Ignore: []string{"non-finite"}}, "warning out-of-line")
	o.want(validate.Options{HeadersOnly: true})
}

func TestManyFindingsOfOneKindAreSummarised(t *testing.T) {
	w := healthy(4)
	for _, one := range w {
		one.values[0] = nan
	}
	o := w.open(t).indexAll()
	bounded, all := o.report(plain), o.report(validate.Options{All: true})
	if len(bounded.Findings) != validate.MostOfOneKind+1 || bounded.Errors != len(w) || len(all.Findings) != len(w) {
		t.Fatalf("of %d errors, %d are counted, %d listed, and %d with All", len(w), bounded.Errors, len(bounded.Findings), len(all.Findings))
	}
	if last := bounded.Findings[validate.MostOfOneKind]; last.Omitted != len(w)-validate.MostOfOneKind || last.Code != "non-finite" {
		t.Errorf("the summary is %+v", last)
	}
}

func TestTensorsOfEveryRankAndNoneAreChecked(t *testing.T) {
	w := weights{}
	w.add("empty", 1, 0, 16)
	w.add("scalar", nan)
	clear(w.add("kernel", 1, 6, 4, 3, 3).at(4))
	clear(w.add("stack", 1, 3, 64, 64).at(1))
	w.open(t).indexAll().want(plain,
		"error non-finite scalar: it holds 1 NaN",
		"warning all-zero stack[1]: all the values of matrix 1 are zero",
		"warning dead-rows kernel[4]")
}
