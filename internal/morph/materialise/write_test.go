package materialise

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func TestShardsAndIndex(t *testing.T) {
	derived := entry("view", lazy(1), tensor.F32)
	derived.Derived = true
	m := modelOf(entry("h.10", lazy(1), tensor.F32), entry("h.2", lazy(1, 2, 3, 4, 5), tensor.F32), derived,
		entry("h.0", lazy(1), tensor.BF16), entry("h.1", lazy(1, 2), tensor.F32))
	m.Metadata = map[string]string{"lm_head.weight": "h.0"}
	report := mustWrite(t, Job{Model: m, Folder: filepath.Join(t.TempDir(), "new", "out"), ShardSize: 10})

	content := contentOf(t, report.Folder)
	var index struct {
		Metadata  map[string]int
		WeightMap map[string]string `json:"weight_map"`
	}
	testkit.Check(t, json.Unmarshal([]byte(content["model.safetensors.index.json"]), &index))
	want := map[string]string{
		"h.0": "model-00001-of-00003.safetensors", "h.1": "model-00001-of-00003.safetensors",
		"h.2": "model-00002-of-00003.safetensors", "h.10": "model-00003-of-00003.safetensors",
	}
	if !maps.Equal(index.WeightMap, want) || index.Metadata["total_size"] != 34 {
		t.Errorf("the index is %+v", index)
	}
	for name, shard := range want {
		tensors, metadata := readShard(t, filepath.Join(report.Folder, shard))
		if tensors[name] == nil || metadata["format"] != "pt" || metadata["lm_head.weight"] != "h.0" {
			t.Errorf("%s has %v and %v", shard, tensors, metadata)
		}
	}
	var size int64
	for _, file := range content {
		size += int64(len(file))
	}
	if !slices.Equal(report.Files, slices.Sorted(maps.Keys(content))) || report.Bytes != size || Plan(m, 10).Bytes != size {
		t.Errorf("%d bytes were written, %d planned, and the report is %+v", size, Plan(m, 10).Bytes, report)
	}
}

func TestNamesOfOneFile(t *testing.T) {
	m := modelOf(entry("a", lazy(1, 2), tensor.F32), entry("b", lazy(3), tensor.F32))
	if got := mustWrite(t, Job{Model: m, Folder: t.TempDir()}).Files; !slices.Equal(got, []string{"model.safetensors", "model.safetensors.index.json"}) {
		t.Errorf("a model is written as %q", got)
	}
	m.IsAdapter = true
	if got := mustWrite(t, Job{Model: m, Folder: t.TempDir(), ShardSize: 1}).Files; !slices.Equal(got, []string{"adapter_model.safetensors"}) {
		t.Errorf("an adapter is written as %q", got)
	}
}

func TestBytesOfEachType(t *testing.T) {
	square := tensor.Shape{2, 2}
	transposed := func(dtype tensor.DType, words any) tensor.Tensor {
		view, err := tensor.NewView(stored(t, dtype, square, words), square, 0, tensor.Step{Count: 2, Stride: 1}, tensor.Step{Count: 2, Stride: 2})
		testkit.Check(t, err)
		return view
	}
	const odd = 1<<60 + 1
	cases := map[string]struct {
		values tensor.Tensor
		dtype  tensor.DType
		want   any
	}{
		"stored NaNs":  {stored(t, tensor.BF16, square, []uint16{0xFF81, 0x7FFF, 0x8000, 1}), tensor.BF16, []uint16{0xFF81, 0x7FFF, 0x8000, 1}},
		"a scalar":     {stored(t, tensor.I64, nil, []int64{odd}), tensor.I64, []int64{odd}},
		"empty":        {stored(t, tensor.F32, tensor.Shape{3, 0}, []float32{}), tensor.F32, []float32{}},
		"cast":         {stored(t, tensor.F32, square, []float32{1, -2, 1 + 0x1p-8, 1 + 0x3p-8}), tensor.BF16, []uint16{0x3F80, 0xC000, 0x3F80, 0x3F82}},
		"lazy F16":     {lazy(1, -0x1p-24, 65519), tensor.F16, []uint16{0x3C00, 0x8001, 0x7BFF}},
		"lazy F64":     {lazy(0.5, -3), tensor.F64, []float64{0.5, -3}},
		"view of F16":  {transposed(tensor.F16, []uint16{0xFC01, 2, 0x7C00, 0x8000}), tensor.F16, []uint16{0xFC01, 0x7C00, 2, 0x8000}},
		"view of I64":  {transposed(tensor.I64, []int64{odd, -2, -odd, 1<<53 + 1}), tensor.I64, []int64{odd, -odd, -2, 1<<53 + 1}},
		"view of I8":   {transposed(tensor.I8, []int8{1, -2, 3, -128}), tensor.I8, []int8{1, 3, -2, -128}},
		"view of F64":  {transposed(tensor.F64, []float64{0.1, 1e300, 3, 4}), tensor.F64, []float64{0.1, 3, 1e300, 4}},
		"view of bool": {transposed(tensor.Bool, []uint8{1, 0, 1, 1}), tensor.Bool, []uint8{1, 1, 0, 1}},
		"view of C64":  {transposed(tensor.C64, []uint64{1, odd, 3, 4}), tensor.C64, []uint64{1, 3, odd, 4}},
	}
	var tensors []form.Tensor
	for name, c := range cases {
		tensors = append(tensors, entry(name, c.values, c.dtype))
	}
	report := mustWrite(t, Job{Model: modelOf(tensors...), Folder: t.TempDir()})
	written, _ := readShard(t, filepath.Join(report.Folder, "model.safetensors"))
	for name, c := range cases {
		got := written[name]
		if got.DType != c.dtype || !slices.Equal(got.Shape, c.values.Shape()) || !bytes.Equal(got.data, bytesOf(c.want)) {
			t.Errorf("%s is %s %v %x, want %x", name, got.DType, got.Shape, got.data, bytesOf(c.want))
		}
	}
	if len(report.NonFinite) > 0 {
		t.Errorf("copied values are reported: %+v", report.NonFinite)
	}
}

func TestPiecesFallIntoPlaceOnAnyNumberOfThreads(t *testing.T) {
	const count = 1031 * 1033
	want := make([]float32, count)
	for i := range want {
		want[i] = float32(i)
	}
	valueAt := func(position int64) float32 { return want[position] }
	m := modelOf(entry("rows", tensor.NewComputed(lazyRecipe(tensor.Shape{1031, 1033}, valueAt)), tensor.F32),
		entry("copied", stored(t, tensor.F32, tensor.Shape{count}, want), tensor.F32))
	wantBytes := bytesOf(want)
	for _, workers := range []int{1, 5} {
		report, err := Write(t.Context(), newEnv(workers), Job{Model: m, Folder: t.TempDir()})
		testkit.Check(t, err)
		written, _ := readShard(t, filepath.Join(report.Folder, "model.safetensors"))
		if !bytes.Equal(written["rows"].data, wantBytes) || !bytes.Equal(written["copied"].data, wantBytes) {
			t.Errorf("the values differ on %d threads", workers)
		}
	}
}

func TestNewNonFiniteValuesAreReported(t *testing.T) {
	mixed := entry("mixed", lazy(nan, 1, nan, inf, -inf, 7e4, 65519), tensor.F16)
	mixed.Origins = []form.Origin{{Values: lazy(nan, 0, 0, 0, 0, 0, 0)}, {Values: lazy(0, 0, 0, inf, 0, 0, 0)}}
	inherited := entry("inherited", lazy(nan), tensor.F32)
	inherited.Origins = []form.Origin{{Values: lazy(inf)}}
	large := tensor.NewComputed(lazyRecipe(tensor.Shape{2, pieceValues}, func(position int64) float32 {
		if position%pieceValues == 9 {
			return math.MaxFloat32
		}
		return 0
	}))
	report := mustWrite(t, Job{Folder: t.TempDir(), Model: modelOf(mixed, inherited, entry("large", large, tensor.BF16))})
	want := []NonFinite{
		{Name: "large", DType: tensor.BF16, Overflow: 2, First: []int64{0, 9}},
		{Name: "mixed", DType: tensor.F16, NaN: 1, Inf: 1, Overflow: 1, First: []int64{2}},
	}
	if !reflect.DeepEqual(report.NonFinite, want) {
		t.Fatalf("found %+v, want %+v", report.NonFinite, want)
	}
	testkit.WantError(t, report.Notices()[0], "large: 2 values overflowed BF16 to Inf, first at [0, 9]")
	testkit.WantError(t, report.Notices()[1], "1 value became NaN", "replace_nonfinite")

	notices := Report{NonFinite: slices.Repeat(want, 20)}.Notices()
	testkit.WantError(t, notices[len(notices)-1], "30 more tensors")
}

func TestJobsThatCannotBeWritten(t *testing.T) {
	damage := errors.New("a: damaged; download it again")
	one := modelOf(entry("a", lazy(1), tensor.F32))
	for phrase, job := range map[string]Job{
		"no tensors":            {Model: modelOf()},
		"damaged":               {Model: modelOf(entry("a", tensor.NewUnreadable(tensor.F32, nil, 4, damage), tensor.F32))},
		"written as F8_E4M3":    {Model: modelOf(entry("a", lazy(1), tensor.F8E4M3))},
		"outside the output":    {Model: one, Files: map[string][]byte{"../config.json": nil}},
		"the name of a shard":   {Model: one, Files: map[string][]byte{"model.safetensors": nil}},
		"not enough free space": {Model: modelOf(entry("a", tensor.NewComputed(lazyRecipe(tensor.Shape{tensor.LargestCount}, nil)), tensor.F64))},
	} {
		parent := t.TempDir()
		job.Folder = filepath.Join(parent, "out")
		_, err := Write(t.Context(), newEnv(2), job)
		testkit.WantError(t, err, phrase)
		wantContent(t, parent, nil)
	}
}
