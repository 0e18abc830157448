package quant

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func TestShapesAloneAreEnoughForMostSchemes(t *testing.T) {
	for _, name := range []string{
		"awq", "bitsandbytes", "compressed-floats", "compressed-old", "compressed-packed", "compressed-plain",
		"compressed-sparse", "fp8", "gpt-oss", "mlx-floats", "modelopt",
	} {
		f := load(t, name).configure("")
		folded, findings := f.fold(t)
		if len(findings) > 0 {
			t.Errorf("%s: %v", name, faultsOf(findings))
		}
		for name, want := range f.expected {
			wantValues(t, name, folded[name].Tensor, want)
		}
	}
}

func TestMLXWithoutItsConfigFoldsOnlyWhatIsCertain(t *testing.T) {
	f := load(t, "mlx-affine").configure("")
	folded, findings := f.fold(t)
	wantWarning(t, findings, "no config says whether it has", "more like it", "config.json")
	wantValues(t, "5 × 32", folded["MLX5.override.weight"].Tensor, f.expected["MLX5.override.weight"])
	if folded["MLX4.default.weight"].Tensor.DType() != tensor.U32 || folded["MLX4.default.biases"].Tensor == nil {
		t.Error("4 × 64 was folded, though it could be 8 × 32")
	}
}

func TestWhatIsAssumedIsSaid(t *testing.T) {
	f := load(t, "gptq-v1").configure("")
	folded, findings := f.fold(t)
	wantWarning(t, findings, "read as v1", "4 more like it")
	for name, want := range f.expected {
		wantValues(t, name, folded[name].Tensor, want)
		if folded[name].Notes[1].Label != "Assumed" {
			t.Errorf("%s has the notes %v", name, folded[name].Notes)
		}
	}
	_, findings = made(t, "", zeros("a.weight", tensor.F8E4M3, 576, 256), zeros("a.weight_scale_inv", tensor.F32, 5, 2)).fold(t)
	wantWarning(t, findings, "576 values with 5 scales", "blocks of 128")
}

func TestGPTQWithoutAnIndexAndWithItsConfigInAnotherFile(t *testing.T) {
	f := load(t, "gptq-v2").configure("").without("in_order_32.g_idx")
	f.settings.Files = map[string]map[string]any{"quantize_config.json": {"bits": 4.0, "format": "gptq_v2"}}
	folded, _ := f.fold(t)
	wantValues(t, "in order", folded["GPTQ4.in_order_32.weight"].Tensor, f.expected["GPTQ4.in_order_32.weight"])
}

func TestWeightsGetTheOrientationOfTheirOriginal(t *testing.T) {
	for _, c := range []struct{ fixture, stem, renamed string }{
		{"gptq-v2", "GPTQ4.in_order_32", "model.embed_tokens"},
		{"gptq-v2", "GPTQ4.in_order_32", "h.0.mlp.c_fc"},
		{"awq", "AWQ4.gemm", "h.0.attn.c_attn"},
		{"bitsandbytes", "NF4.across_rows", "h.0.attn.c_proj"},
	} {
		f := load(t, c.fixture)
		f.settings.Config["model_type"] = "gpt2"
		for i, named := range f.stored {
			f.stored[i].Name = strings.Replace(named.Name, c.stem, c.renamed, 1)
		}
		folded, _ := f.fold(t)
		want := f.expected[c.stem+".weight"]
		rows, cols := want.Shape()[0], want.Shape()[1]
		want = testkit.Must(tensor.NewView(want, tensor.Shape{cols, rows}, 0, tensor.Step{Count: cols, Stride: 1}, tensor.Step{Count: rows, Stride: cols}))
		wantValues(t, c.renamed, folded[c.renamed+".weight"].Tensor, want)
	}
}

func TestOtherSpellings(t *testing.T) {
	for _, c := range []struct {
		tensors []testkit.Tensor
		name    string
		shape   tensor.Shape
	}{
		{[]testkit.Tensor{zeros("a.weight", tensor.F8E4M3, 256, 256), zeros("a.scale", tensor.F32, 2, 2)}, "a.weight", tensor.Shape{256, 256}},
		{[]testkit.Tensor{zeros("a.weight", tensor.F8E5M2, 4, 8), zeros("a.scale_weight", tensor.F32)}, "a.weight", tensor.Shape{4, 8}},
		{[]testkit.Tensor{zeros("a.weight", tensor.F8E4M3, 256, 256), zeros("a.weight_scale", tensor.F32, 2, 1, 2, 1)}, "a.weight", tensor.Shape{256, 256}},
		{[]testkit.Tensor{zeros("a.weight", tensor.F4, 4, 64), zeros("a.weight_scale", tensor.F8E8M0, 4, 2)}, "a.weight", tensor.Shape{4, 64}},
		{[]testkit.Tensor{zeros("w.blocks", tensor.U8, 2, 6, 3, 16), zeros("w.scales", tensor.U8, 2, 6, 3)}, "w", tensor.Shape{2, 6, 96}},
	} {
		folded, findings := made(t, "", c.tensors...).fold(t)
		if len(folded) != 1 || len(findings) > 0 || !slices.Equal(folded[c.name].Tensor.Shape(), c.shape) {
			t.Fatalf("%s gives %v and %v", c.tensors[1].Name, folded, faultsOf(findings))
		}
		checkRegions(t, folded[c.name].Tensor)
	}
}

func TestALayoutThatIsNotDecodedKeepsItsShapeAndItsPlanes(t *testing.T) {
	for _, c := range []struct {
		reason, config string
		tensors        []testkit.Tensor
	}{
		{"gemv layout", `{"quant_method": "awq", "version": "GEMV"}`, []testkit.Tensor{
			zeros("a.qweight", tensor.I32, 64, 16), zeros("a.qzeros", tensor.I32, 64, 1), zeros("a.scales", tensor.F16, 64, 8),
		}},
		{"marlin layout", `{"quant_method": "awq", "version": "marlin"}`, []testkit.Tensor{
			zeros("a.qweight", tensor.I32, 8, 128), zeros("a.scales", tensor.F16, 1, 64),
		}},
		{"marlin layout", `{}`, []testkit.Tensor{zeros("a.B", tensor.I32, 8, 128), zeros("a.s", tensor.F16, 1, 64)}},
		{"planar layout", `{"bits": 5}`, []testkit.Tensor{
			zeros("a.qweight", tensor.I32, 20, 64), zeros("a.qzeros", tensor.I32, 1, 10), zeros("a.scales", tensor.F16, 1, 64),
		}},
		{"lut-b layout", `{"config_groups": {"g": {"weights": {"num_bits": 3, "block_structure": [8, 64]}}}}`, []testkit.Tensor{
			zeros("a.weight_packed", tensor.U8, 8, 2, 192), zeros("a.weight_codebook", tensor.F8E4M3, 8, 2, 8),
		}},
		{"GPU-tiled layout", `{}`, []testkit.Tensor{
			zeros("a.weight", tensor.I8, 64, 128), zeros("a.SCB", tensor.F32, 64), {Name: "a.weight_format", DType: "U8", Data: []byte{2}},
		}},
		{"biases are missing", `{"bits": 4, "group_size": 64}`, []testkit.Tensor{
			zeros("a.weight", tensor.U32, 64, 16), zeros("a.scales", tensor.F16, 64, 2),
		}},
		{"g_idx is missing", `{"bits": 4, "desc_act": true}`, []testkit.Tensor{
			zeros("a.qweight", tensor.I32, 16, 64), zeros("a.qzeros", tensor.I32, 2, 8), zeros("a.scales", tensor.F16, 2, 64),
		}},
		{"zero points are missing", `{"config_groups": {"g": {"weights": {"symmetric": false}}}}`, []testkit.Tensor{
			zeros("a.weight", tensor.I8, 64, 128), zeros("a.weight_scale", tensor.F32, 64, 1),
		}},
		{"scales of 3 do not fit", `{}`, []testkit.Tensor{zeros("a.weight", tensor.F8E4M3, 64, 128), zeros("a.weight_scale", tensor.F32, 3)}},
	} {
		folded, _ := made(t, `{"quantization_config": `+c.config+`}`, c.tensors...).fold(t)
		weight := folded["a.weight"].Tensor
		if len(folded) != 1 || !slices.Equal(weight.Shape(), tensor.Shape{64, 128}) {
			t.Fatalf("%s: %v", c.reason, folded)
		}
		testkit.WantError(t, tensor.WhyUnreadable(weight), "a.weight", c.reason)
		testkit.WantError(t, weight.Read32(t.Context(), tensor.Run(0, 1), make([]float32, 1)), c.reason)
		tensortest.Float32s(t, planeOf(weight, "packed"))
	}
}

func TestWhatHasNoKnownShapeStaysAsStoredWithAWarning(t *testing.T) {
	state := func(text string) []testkit.Tensor {
		return []testkit.Tensor{
			zeros("w", tensor.U8, 32, 1), zeros("w.absmax", tensor.F32, 1), zeros("w.quant_map", tensor.F32, 16),
			{Name: "w.quant_state.bitsandbytes__nf4", DType: "U8", Shape: []int64{int64(len(text))}, Data: []byte(text)},
		}
	}
	clash := load(t, "awq")
	clash.stored = append(clash.stored, format.Named{Name: "AWQ4.gemm.weight", Tensor: clash.stored[0].Tensor})
	for reason, f := range map[string]*fixture{
		"no config says what its bytes hold": load(t, "bitlinear").configure(""),
		"zero points are missing":            load(t, "gptq-v2").without("qzeros"),
		"bitblas layout":                     load(t, "gptq-v2").configure(`{"quantization_config": {"format": "bitblas"}}`),
		"weight_shape is missing":            load(t, "compressed-plain").configure("").without("weight_shape"),
		"another tensor has its name":        clash,
		"does not give a shape":              made(t, "", state(`{"shape": [8, 8]`)...),
		"bytes are too few":                  made(t, "", state(`{"shape": [1000000, 1000000], "blocksize": 64}`)...),
		"more than 16384 integers":           made(t, "", state(strings.Repeat(" ", largestQuantState+1))...),
		`no decoded layout of "mlx"`:         load(t, "mlx-affine").without("scales"),
		`no decoded layout of "fp8"`:         load(t, "fp8").without("scale_inv"),
		`no decoded layout of "hqq"`:         made(t, `{"quantization_config": {"quant_method": "hqq"}}`, zeros("a.W_q", tensor.U8, 8, 8)),
	} {
		folded, findings := f.fold(t)
		wantWarning(t, findings, "listed as it is stored", reason)
		if len(folded) != len(f.stored) {
			t.Errorf("%s: %d of %d tensors are left", reason, len(folded), len(f.stored))
		}
	}
}

func TestADamagedPlaneCostsOnlyItsOwnWeight(t *testing.T) {
	damage := errors.New("cut short")
	for _, name := range fixtureNames() {
		for place := range load(t, name).stored {
			f := load(t, name)
			plane := f.stored[place].Tensor
			f.stored[place].Tensor = tensor.NewUnreadable(plane.DType(), plane.Shape(), plane.Cost().Bytes, damage)
			folded, findings := f.fold(t)
			lost := len(findings)
			for _, named := range folded {
				if why := tensor.WhyUnreadable(named.Tensor); why != nil && tensor.PlanesOf(named.Tensor) != nil {
					lost++
				}
			}
			if lost != 1 {
				t.Errorf("damage to %s in %s costs %d weights", f.stored[place].Name, name, lost)
			}
		}
	}
}

func TestPlainCheckpointsPassUntouched(t *testing.T) {
	for _, config := range []string{"", `{"quantization_config": "none"}`, `{"quantization_config": {"quant_method": "fp8"}}`} {
		f := made(t, config,
			zeros("a.weight", tensor.BF16, 4, 8), zeros("a.scales", tensor.F32, 4, 1), zeros("a.scale", tensor.F32),
			zeros("a.weight_scale_inv", tensor.F32), zeros("a.SCB", tensor.F32, 4), zeros("a.q_scale", tensor.F32, 8),
			zeros("b.weight", tensor.F8E4M3, 1, 8), zeros("logit_scale", tensor.F32), zeros("position_ids", tensor.I64, 1, 8),
			zeros("c.B", tensor.F32, 4, 8), zeros("c.s", tensor.F16, 1, 4), zeros("num_blocks", tensor.I64),
			zeros("d.qweight", tensor.F32, 4, 8), zeros("d.scales", tensor.F32, 1, 8), zeros("bias", tensor.Bool, 4, 4),
		)
		entries, findings, err := Fold(t.Context(), f.stored, f.settings)
		if err != nil || len(findings) > 0 || !reflect.DeepEqual(entries, f.stored) {
			t.Errorf("under %q: %v, %v, %v", config, entries, faultsOf(findings), err)
		}
	}
	if folded, findings := made(t, "", zeros("image", tensor.U8, 4, 8), zeros("image_scale", tensor.F32)).fold(t); len(folded) != 2 || len(findings) > 0 {
		t.Errorf("an image with a scale gives %v and %v", folded, faultsOf(findings))
	}
}

func TestActivationScalesAreBuffers(t *testing.T) {
	folded, _ := made(t, "",
		zeros("a.weight", tensor.F8E4M3, 4, 8), zeros("a.weight_scale", tensor.F32), zeros("a.bias", tensor.F32, 4),
		zeros("a.input_scale", tensor.F32), zeros("attn.k_scale", tensor.F32),
	).fold(t)
	for name, want := range map[string]bool{"a.weight": false, "a.bias": false, "a.input_scale": true, "attn.k_scale": true} {
		if folded[name].Tensor == nil || folded[name].Buffer != want {
			t.Errorf("%s is %+v", name, folded[name])
		}
	}
}

func TestHintsAndTiesSurvive(t *testing.T) {
	f := load(t, "awq")
	for _, named := range f.stored {
		f.stored = append(f.stored, format.Named{Name: "twin." + named.Name, Tensor: named.Tensor, SameAs: named.Name})
	}
	codes := f.entry("AWQ4.gemm.qweight")
	codes.ReadAs, codes.Inferred, codes.Notes = "up.qweight", true, []format.Note{{Label: "View of", Text: "storage 3"}}
	f.stored = append(f.stored, format.Named{Name: "copy", Tensor: codes.Tensor, SameAs: codes.Name})
	folded, _ := f.fold(t)
	if got := folded["AWQ4.gemm.weight"]; got.ReadAs != "up.weight" || !got.Inferred || len(got.Notes) != 2 {
		t.Errorf("the weight is %+v", got)
	}
	if twin, loose := folded["twin.AWQ4.gemm.weight"], folded["copy"]; twin.SameAs != "AWQ4.gemm.weight" || loose.SameAs != "" {
		t.Errorf("the twin is tied to %q, and a copy of the codes to %q", twin.SameAs, loose.SameAs)
	}
}

// distant counts its reads, and lends nothing, as a remote file.
type distant struct {
	storage.File
	reads, bytes atomic.Int64
	failure      error
}

func (d *distant) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	d.reads.Add(1)
	d.bytes.Add(int64(len(dst)))
	if d.failure != nil {
		return d.failure
	}
	return d.File.ReadAt(ctx, dst, offset)
}

func TestFoldingReadsOnlyWhatNoHeaderSays(t *testing.T) {
	wanted := map[string]int64{"bitsandbytes": 7, "compressed-packed": 10, "compressed-old": 4, "compressed-sparse": 2}
	for _, name := range fixtureNames() {
		file := &distant{File: fixtureFile(name)}
		f := loadFile(t, file)
		file.reads.Store(0)
		file.bytes.Store(0)
		if f.fold(t); file.reads.Load() != wanted[name] || file.bytes.Load() > 200*wanted[name] {
			t.Errorf("%s: %d reads of %d bytes, want %d reads", name, file.reads.Load(), file.bytes.Load(), wanted[name])
		}
		file.failure = errors.New("the connection dropped")
		if _, _, err := Fold(t.Context(), f.stored, f.settings); errors.Is(err, file.failure) != (wanted[name] > 0) {
			t.Errorf("%s: with failing reads the error is %v", name, err)
		}
	}
}

func TestOneValueReadsAFewWords(t *testing.T) {
	for _, name := range fixtureNames() {
		file := &distant{File: fixtureFile(name)}
		folded, _ := loadFile(t, file).fold(t)
		for _, named := range folded {
			file.bytes.Store(0)
			testkit.Check(t, named.Tensor.Read32(t.Context(), tensor.Run(33, 1), make([]float32, 1)))
			const tablesOfLevels = 4 * (16 + 256)
			if limit := int64(32); file.bytes.Load() > limit && (name != "bitsandbytes" || file.bytes.Load() > limit+tablesOfLevels) {
				t.Errorf("%s in %s: %d bytes", named.Name, name, file.bytes.Load())
			}
		}
	}
}
