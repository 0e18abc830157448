package verdict

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/align"
	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// weight is a tensor that a test can change. Its methods return copies.
type weight struct {
	dtype  tensor.DType
	shape  tensor.Shape
	values []float32
}

type weights map[string]weight

func normal(seed uint64, shape ...int64) weight {
	return weight{tensor.F32, shape, testkit.Normal(seed, tensor.Shape(shape).Count())}
}

func (w weight) mapped(change func(i int, value float32) float32) weight {
	w.values = slices.Clone(w.values)
	for i, value := range w.values {
		w.values[i] = change(i, value)
	}
	return w
}

func (w weight) plusNoise(seed uint64, size float32) weight {
	noise := testkit.Normal(seed, w.shape.Count())
	return w.mapped(func(i int, value float32) float32 { return value + size*noise[i] })
}

func (w weight) plusRank(seed uint64, rank int, size float32) weight {
	width := int(w.shape[1])
	left, right := testkit.Normal(seed, w.shape[0]*int64(rank)), testkit.Normal(seed+1, int64(width*rank))
	return w.mapped(func(i int, value float32) float32 {
		var sum float64
		for k := range rank {
			sum += float64(left[i/width*rank+k]) * float64(right[i%width*rank+k])
		}
		return value + size*float32(sum)
	})
}

func (w weight) inBF16() weight {
	w.dtype = tensor.BF16
	return w.mapped(func(_ int, value float32) float32 {
		bits := math.Float32bits(value)
		return math.Float32frombits((bits + 0x7FFF + bits>>16&1) &^ 0xFFFF)
	})
}

func (w weight) inF32() weight {
	w.dtype = tensor.F32
	return w
}

// reordered moves equal runs of an axis.
func (w weight) reordered(axis int, from ...int) weight {
	span := int(w.shape[axis:].Count())
	run := span / len(from)
	return w.mapped(func(i int, _ float32) float32 { return w.values[i/span*span+from[i%span/run]*run+i%run] })
}

// quantised rounds runs of 32 values to 15 levels, and declares that under a scheme's name.
func (w weight) quantised(scheme tensor.DType) weight {
	w.dtype = scheme
	return w.mapped(func(i int, value float32) float32 {
		group := w.values[i/32*32:][:32]
		step := max(slices.Max(group), -slices.Min(group)) / 7
		return float32(math.Round(float64(value/step))) * step
	})
}

func (w weight) tensor() tensor.Tensor {
	if w.dtype.Bits() == 0 {
		plain := w.inF32().tensor()
		return tensor.NewComputed(tensor.Recipe{
			Shape: w.shape, DType: w.dtype, Inputs: []tensor.Plane{{Role: "packed", Tensor: plain}},
			Grouping: &tensor.Grouping{Rows: 1, Cols: 32},
			Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
				return plain.Read32(ctx, box.Within(w.shape[1]), dst)
			},
		})
	}
	var data []byte
	for _, value := range w.values {
		if bits := math.Float32bits(value); w.dtype == tensor.BF16 {
			data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
		} else {
			data = binary.LittleEndian.AppendUint32(data, bits)
		}
	}
	source := fmt.Sprint(w.shape, w.dtype, crc32.ChecksumIEEE(data))
	return tensor.NewStored(storage.NewMemoryFile(source, data), source, 0, w.dtype, w.shape)
}

func readWeights(t *testing.T, path string) weights {
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	contents, err := safetensors.Read(t.Context(), storage.NewMemoryFile(path, data))
	testkit.Check(t, err)
	all := weights{}
	for _, entry := range contents.Tensors {
		w := weight{entry.Tensor.DType(), entry.Tensor.Shape(), make([]float32, entry.Tensor.Shape().Count())}
		testkit.Check(t, entry.Tensor.Read32(t.Context(), tensor.Run(0, w.shape.Count()), w.values))
		all[entry.Name] = w
	}
	return all
}

// with returns a copy in which the tensors whose names hold any of the parts are changed.
func (all weights) with(change func(weight) weight, parts ...string) weights {
	changed := maps.Clone(all)
	for name, w := range all {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
			changed[name] = change(w)
		}
	}
	return changed
}

// tinyConfig has four query heads in two groups, and four experts.
var tinyConfig = map[string]any{
	"hidden_size": 32.0, "num_attention_heads": 4.0, "num_key_value_heads": 2.0, "head_dim": 8.0, "num_experts": 4.0,
}

// tinyModel has two layers of attention, and in each whatever else is given.
func tinyModel(seed uint64, inLayers map[string]tensor.Shape) weights {
	shapes := map[string]tensor.Shape{
		"self_attn.q_proj.weight": {32, 32}, "self_attn.k_proj.weight": {16, 32}, "self_attn.v_proj.weight": {16, 32},
		"self_attn.o_proj.weight": {32, 32}, "input_layernorm.weight": {32}, "post_attention_layernorm.weight": {32},
	}
	maps.Copy(shapes, inLayers)
	all := weights{"model.embed_tokens.weight": normal(seed, 40, 32), "model.norm.weight": normal(seed+1, 32)}
	for layer := range 2 {
		for _, name := range slices.Sorted(maps.Keys(shapes)) {
			all[fmt.Sprintf("model.layers.%d.%s", layer, name)] = normal(seed+uint64(len(all)), shapes[name]...)
		}
	}
	return all
}

func denseModel(seed uint64) weights {
	return tinyModel(seed, map[string]tensor.Shape{
		"mlp.gate_proj.weight": {48, 32}, "mlp.up_proj.weight": {48, 32}, "mlp.up_proj.bias": {48}, "mlp.down_proj.weight": {32, 48},
	})
}

type compared struct {
	alignment *align.Alignment
	evidence  []Evidence
	verdicts  []Verdict
}

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 1<<30), Backend: placement.On(cpu.New())}
}

// measured has the verdicts of Quick.
func measured(t testing.TB, a, b weights) *compared {
	side := func(all weights) align.Side {
		inventory := model.Inventory{Name: "tiny", Config: tinyConfig}
		for name, w := range all {
			inventory.Entries = append(inventory.Entries, model.Entry{Name: name, Tensor: w.tensor()})
		}
		return align.Side{Graph: adapter.Build(inventory)}
	}
	alignment, err := align.Align(side(a), side(b), align.Options{})
	testkit.Check(t, err)
	c := &compared{alignment: alignment}
	for _, match := range alignment.Matches {
		if !match.Comparable() {
			continue
		}
		e := Evidence{Match: match, Node: match.A}
		after := b[match.A.Name].values
		for i, value := range a[match.A.Name].values {
			e.Pair.Add(float64(value), float64(after[i]))
		}
		c.evidence, c.verdicts = append(c.evidence, e), append(c.verdicts, Quick(e))
	}
	return c
}

func explained(t testing.TB, a, b weights) *compared {
	c := measured(t, a, b)
	var err error
	c.verdicts, err = Explain(t.Context(), newEnv(2), c.evidence, nil)
	testkit.Check(t, err)
	return c
}

func verdictOn(t testing.TB, a, b weight) Verdict {
	return explained(t, weights{"w": a}, weights{"w": b}).verdicts[0]
}

func (c *compared) of(name string) Verdict {
	return c.verdicts[slices.IndexFunc(c.evidence, func(e Evidence) bool { return e.Node.Name == name })]
}

func (c *compared) story() string {
	return strings.Join(Story(c.alignment, c.evidence, c.verdicts), "\n")
}

type failer interface {
	Helper()
	Errorf(format string, values ...any)
}

func wantVerdict(t failer, got Verdict, kind Kind, phrases ...string) {
	t.Helper()
	if got.Kind != kind {
		t.Errorf("the verdict is %s, want %s: %s", got.Kind, kind, got.Evidence)
		return
	}
	wantPhrases(t, got.Evidence, phrases...)
}

func wantPhrases(t failer, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}
