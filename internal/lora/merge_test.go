package lora

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func TestMergeAgreesWithTheLibraries(t *testing.T) {
	for _, name := range caseNames(t) {
		t.Run(name, func(t *testing.T) {
			f := load(t, name)
			before := fmt.Sprint(f.base)
			f.check(t)
			expect(t, "the base is as it was", fmt.Sprint(f.base), before)
		})
	}
}

func TestTiesEndWherePEFTEndsThem(t *testing.T) {
	for name, tied := range map[string]bool{
		"embedding": true, "head": true, "both": true, "grown": true, "tokens": true, "savedtied": true,
		"savedhead": false, "savedembedding": false,
	} {
		graph, _ := load(t, "tied-"+name).merge(t)
		head := find(t, graph, "/head/weight")
		expect(t, name+" stays tied", originalOf(head) == find(t, graph, "/embed/token/weight"), tied)
	}
}

func TestAdaptersStack(t *testing.T) {
	// The two change different weights, so each keeps its own result.
	first, second := load(t, "llama-plain"), load(t, "llama-rslora")
	var err error
	second.base, _, err = Merge(first.base, first.adapter)
	testkit.Check(t, err)
	graph, _ := second.merge(t)
	for reference, f := range map[string]*fixture{"/layer/1/attn/q/weight": first, "/layer/1/attn/o/weight": second} {
		expectClose(t, reference, find(t, graph, reference).Tensor, find(t, adapter.Build(f.merged), reference).Tensor)
	}

	// The same adapter with its sign reversed takes the first away again.
	undo := load(t, "llama-plain").withOptions(t, map[string]any{"lora_alpha": -7})
	undo.base, undo.merged = second.base, undo.base
	find(t, undo.check(t), "/layer/0/attn/q/weight/base/lora_a")
}

func TestPlanes(t *testing.T) {
	for _, row := range [][3]string{
		{"llama-plain", "/layer/0/attn/q/weight", "base lora_a lora_b delta"},
		{"gpt2-dora", "/layer/0/attn/o/weight", "base lora_a lora_b magnitude delta"},
		{"llama-tokens", "/embed/token/weight", "base tokens delta"},
		{"oss-stacks", "/layer/0/moe/experts/down/weight", "base lora_a lora_b delta"},
		{"mixtral-stacks", "/layer/0/moe/expert/2/up/weight", "base lora_a lora_b delta"},
	} {
		f := load(t, row[0])
		graph, _ := f.merge(t)
		node := find(t, graph, row[1])
		var roles []string
		node.Walk(func(under *model.Node) bool {
			if under.Kind == model.KindPlane {
				roles = append(roles, under.Label)
			}
			return true
		})
		expect(t, row[0]+" planes", strings.Join(roles, " "), row[2])
		expect(t, row[0]+" type", node.Tensor.DType(), tensor.F32)
		expectClose(t, row[0]+" delta", find(t, graph, row[1]+"/delta").Tensor, f.change(t, row[1]))
	}
}

func TestTermsMakeTheValue(t *testing.T) {
	formulas := map[string]func(terms map[string]float64) float64{
		"base value":    func(v map[string]float64) float64 { return v["base value"] },
		"trained value": func(v map[string]float64) float64 { return v["trained value"] },
		"scale × B·A":   func(v map[string]float64) float64 { return v["scale"] * v["B·A"] },
		"base value + scale × B·A": func(v map[string]float64) float64 {
			return v["base value"] + v["scale"]*v["B·A"]
		},
		"(base value + scale × B·A) × magnitude ÷ norm": func(v map[string]float64) float64 {
			return (v["base value"] + v["scale"]*v["B·A"]) * v["magnitude"] / v["norm"]
		},
	}
	seen := map[string]bool{}
	for _, computed := range computedTensors(t) {
		for position := range computed.Shape().Count() {
			scalar, err := computed.Scalar(t.Context(), position)
			testkit.Check(t, err)
			if scalar.Formula == "" {
				continue
			}
			terms := map[string]float64{}
			for _, term := range scalar.Terms {
				terms[term.Label] = term.Value
			}
			if seen[scalar.Formula] = true; math.Abs(formulas[scalar.Formula](terms)-scalar.Value) > 1e-4 {
				t.Fatalf("the terms do not make the value: %+v", scalar)
			}
		}
	}
	expect(t, "formulas met", len(seen), len(formulas))
}

// computedTensors are the merged tensors of every case and conversion, and their deltas.
func computedTensors(t *testing.T) (all []tensor.Tensor) {
	var fixtures []*fixture
	for _, name := range caseNames(t) {
		fixtures = append(fixtures, load(t, name))
	}
	for _, row := range conversions {
		fixtures = append(fixtures, load(t, row.name).converted(t, row.convert))
	}
	for _, f := range fixtures {
		graph, _ := f.merge(t)
		graph.Root.Walk(func(node *model.Node) bool {
			if node.Values != nil && tensor.PlanesOf(node.Tensor) != nil {
				all = append(all, node.Tensor)
			}
			return true
		})
	}
	return all
}

func TestAnyRegionEqualsTheSameCellsOfTheWhole(t *testing.T) {
	all := computedTensors(t)
	rapid.Check(t, func(r *rapid.T) {
		for range 20 {
			computed := all[rapid.IntRange(0, len(all)-1).Draw(r, "tensor")]
			count := computed.Shape().Count()
			region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(r, "start")}
			region.Cols = rapid.Int64Range(1, count-region.Start).Draw(r, "cols")
			region.Stride = rapid.Int64Range(region.Cols, region.Cols+8).Draw(r, "stride")
			region.Rows = rapid.Int64Range(1, 1+(count-region.Start-region.Cols)/region.Stride).Draw(r, "rows")
			got, whole := make([]float32, region.Count()), tensortest.Float32s(t, computed)
			testkit.Check(t, computed.Read32(t.Context(), region, got))
			for row := range region.Rows {
				if !slices.Equal(got[row*region.Cols:][:region.Cols], whole[region.Start+row*region.Stride:][:region.Cols]) {
					r.Fatalf("row %d of %+v differs", row, region)
				}
			}
		}
	})
}

func TestIdentityFollowsTheValues(t *testing.T) {
	identity := func(options map[string]any) tensor.Identity {
		graph, _ := load(t, "llama-plain").withOptions(t, options).merge(t)
		return find(t, graph, "/layer/0/attn/q/weight").Tensor.Identity()
	}
	expect(t, "with another dropout", identity(map[string]any{"lora_dropout": 0.5}) == identity(nil), true)
	expect(t, "with another alpha", identity(map[string]any{"lora_alpha": 1}) == identity(nil), false)
	expect(t, "with rslora", identity(map[string]any{"use_rslora": true}) == identity(nil), false)
}

// counted counts the values that are read, and fails once the context has ended.
type counted struct {
	tensor.Tensor
	values atomic.Int64
}

func (c *counted) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	c.values.Add(region.Count())
	return errors.Join(ctx.Err(), c.Tensor.Read32(ctx, region, dst))
}

// wide merges one change of the given rank into a random matrix.
func wide(t testing.TB, outs, ins, rank int64, withDoRA bool) (merged tensor.Tensor, base *counted) {
	random := func(name string, shape ...int64) format.Named {
		values := testkit.Normal(uint64(len(name)), tensor.Shape(shape).Count())
		return format.Named{Name: name, Tensor: stored(t, shape, values)}
	}
	weight := random("fc.weight", outs, ins)
	base = &counted{Tensor: weight.Tensor}
	weight.Tensor = base
	lora := Adapter{
		Tensors: []format.Named{random("fc.lora_A.weight", rank, ins), random("fc.lora_B.default.weight", outs, rank)},
		Config:  fmt.Appendf(nil, `{"peft_type": "LORA", "r": %d, "use_dora": %t}`, rank, withDoRA),
	}
	if withDoRA {
		lora.Tensors = append(lora.Tensors, random("fc.lora_magnitude_vector", outs))
	}
	inventory, _, err := Merge(model.Inventory{Entries: []format.Named{weight}}, lora)
	testkit.Check(t, err)
	return inventory.Entries[0].Tensor, base
}

func TestARegionReadsOnlyItselfOfTheBase(t *testing.T) {
	merged, base := wide(t, 200, 300, 4, false)
	expect(t, "values read to merge", base.values.Load(), 0)
	box := tensor.Box{Row: 70, Col: 9, Rows: 5, Cols: 7}
	testkit.Check(t, merged.Read32(t.Context(), box.Within(300), make([]float32, box.Count())))
	expect(t, "values read for a box", base.values.Load(), box.Count())
}

func TestDoRAMeasuresEachRowOnce(t *testing.T) {
	const outs, ins = 2*outsAtOnce + 3, insAtOnce + 5
	merged, base := wide(t, outs, ins, 2, true)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	expect(t, "a cancelled read fails", merged.Read32(ended, tensor.Run(0, 1), make([]float32, 1)) != nil, true)
	base.values.Store(0)

	var readers sync.WaitGroup
	for col := range int64(4) {
		readers.Go(func() {
			column := tensor.Box{Col: col, Rows: outs, Cols: 1}.Within(ins)
			if err := merged.Read32(t.Context(), column, make([]float32, outs)); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	expect(t, "values read", base.values.Load(), outs*ins+4*outs)

	values, magnitudes := tensortest.Float32s(t, merged), tensortest.Float32s(t, tensor.PlanesOf(merged)[3].Tensor)
	for row, magnitude := range magnitudes {
		var norm float64
		for _, value := range values[row*ins:][:ins] {
			norm = math.Hypot(norm, float64(value))
		}
		if math.Abs(norm/math.Abs(float64(magnitude))-1) > 1e-6 {
			t.Fatalf("row %d has the norm %v, and the magnitude %v", row, norm, magnitude)
		}
	}
}

func BenchmarkMerged(b *testing.B) {
	const outs, ins = 128, 4096
	for _, rank := range []int64{8, 64} {
		merged, _ := wide(b, outs, ins, rank, false)
		dst := make([]float32, outs*ins)
		b.Run(fmt.Sprintf("rank=%d", rank), func(b *testing.B) {
			b.SetBytes(4 * outs * ins)
			for b.Loop() {
				testkit.Check(b, merged.Read32(b.Context(), tensor.Run(0, outs*ins), dst))
			}
		})
	}
}
