package onnx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func TestValuesAgreeWithONNX(t *testing.T) {
	for name, tolerance := range map[string]float64{"types": 1e-15, "packed": 2e-7} {
		contents := openSound(t, fixture(t, name+".onnx"))
		for _, want := range expectedIn(t, name+".safetensors") {
			t.Run(want.Name, func(t *testing.T) {
				got := find(t, contents, want.Name).Tensor
				if !slices.Equal(got.Shape(), want.Tensor.Shape()) {
					t.Fatalf("the shape is %v, want %v", got.Shape(), want.Tensor.Shape())
				}
				values := tensortest.Float64s(t, got)
				for i, value := range tensortest.Float64s(t, want.Tensor) {
					if !(math.Abs(values[i]-value) <= tolerance*math.Abs(value)) {
						t.Fatalf("value %d is %v, want %v", i, values[i], value)
					}
				}
			})
		}
	}
}

func TestAnyRegionEqualsTheWhole(t *testing.T) {
	all := slices.Concat(open(t, fixture(t, "types.onnx")).Tensors, open(t, fixture(t, "packed.onnx")).Tensors)
	all = append(all, find(t, open(t, longSparse()), "long"))
	all = slices.DeleteFunc(all, func(named format.Named) bool {
		return tensor.WhyUnreadable(named.Tensor) != nil || named.Tensor.Shape().Count() == 0
	})
	wholes := map[string][]float64{}
	for _, named := range all {
		wholes[named.Name] = tensortest.Float64s(t, named.Tensor)
	}
	rapid.Check(t, func(r *rapid.T) {
		for _, named := range all {
			whole := wholes[named.Name]
			count := int64(len(whole))
			region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(r, "start")}
			region.Cols = rapid.Int64Range(1, count-region.Start).Draw(r, "cols")
			region.Stride = region.Cols + rapid.Int64Range(0, 20).Draw(r, "gap")
			if shape := named.Tensor.Shape(); len(shape) > 0 && rapid.Bool().Draw(r, "box") {
				region.Stride = shape[len(shape)-1]
				region.Cols = min(region.Cols, region.Stride-region.Start%region.Stride)
			}
			region.Rows = rapid.Int64Range(1, min(8, 1+(count-region.Start-region.Cols)/region.Stride)).Draw(r, "rows")
			got := make([]float64, region.Count())
			testkit.Check(t, named.Tensor.Read64(t.Context(), region, got))
			for row := range region.Rows {
				if !slices.Equal(got[row*region.Cols:][:region.Cols], whole[region.Start+row*region.Stride:][:region.Cols]) {
					r.Fatalf("%s: row %d of %+v differs from the whole", named.Name, row, region)
				}
			}
		}
	})
}

func sparseOf(name string, shape []int64, values []float32, indices ...int64) []byte {
	return modelOf(message(graphSparse,
		message(sparseValues, header(name, typeFloat, int64(len(values))), message(tensorRaw, floats(values...))),
		message(sparseIndices, header("", typeInt64, int64(len(indices))), numbers(tensorInt64s, indices...)),
		numbers(sparseDims, shape...)))
}

// longSparse has i + 1 at position 2i, and more of them than are read at once.
func longSparse() []byte {
	values, indices := make([]float32, indicesAtOnce+500), make([]int64, indicesAtOnce+500)
	for i := range values {
		values[i], indices[i] = float32(i+1), int64(2*i)
	}
	return sparseOf("long", []int64{100, 99}, values, indices...)
}

func TestSparseTensors(t *testing.T) {
	for position, value := range tensortest.Float64s(t, find(t, openSound(t, longSparse()), "long").Tensor) {
		want := 0.0
		if position%2 == 0 && position/2 < indicesAtOnce+500 {
			want = float64(position/2 + 1)
		}
		if value != want {
			t.Fatalf("value %d is %v, want %v", position, value, want)
		}
	}
	for _, indices := range [][]int64{{3, 1}, {1, 1}, {1, 6}, {-1, 2}} {
		damaged := find(t, open(t, sparseOf("w", []int64{2, 3}, []float32{1, 2}, indices...)), "w")
		testkit.WantError(t, damaged.Tensor.Read32(t.Context(), tensor.Run(0, 1), make([]float32, 1)), "out of order or outside")
	}
}

func TestTensorsHaveIdentitiesOfTheirOwn(t *testing.T) {
	seen, sources := map[tensor.Identity]string{}, map[string]bool{}
	for _, named := range open(t, fixture(t, "types.onnx")).Tensors {
		if tensor.WhyUnreadable(named.Tensor) != nil {
			continue
		}
		identity := named.Tensor.Identity()
		if other, taken := seen[identity]; taken {
			t.Errorf("%s and %s have one identity", other, named.Name)
		}
		seen[identity], sources[identity.Source] = named.Name, true
	}
	if len(sources) != 2 {
		t.Errorf("%d sources, want one for each file", len(sources))
	}
}

func TestUndecodedTypesAreListedWithTheReason(t *testing.T) {
	contents := openSound(t, slices.Concat(fixture(t, "types.onnx"), modelOf(initializer(header("new", 99, 4)))))
	for name, reason := range map[string]string{
		"raw.STRING": "strings", "strings": "strings", "typed.COMPLEX128": "C128", "new": "type 99 is unknown",
	} {
		testkit.WantError(t, tensor.WhyUnreadable(find(t, contents, name).Tensor), reason)
	}
	if got := find(t, contents, "raw.COMPLEX128").Tensor; got.Cost().Bytes != 15*16 || got.Shape().Count() != 15 {
		t.Errorf("C128 has the shape %v and costs %v", got.Shape(), got.Cost())
	}
}

func TestMetadataAndOperators(t *testing.T) {
	contents := open(t, fixture(t, "types.onnx"))
	want := map[string]string{
		"producer_name": "types", "producer_version": "1.0", "ir_version": "14",
		"opset_import": "ai.onnx 25, local 1", "licence": "none",
	}
	if !maps.Equal(contents.Metadata, want) {
		t.Errorf("the metadata is %v", contents.Metadata)
	}
	graph := contents.Operators
	choice, call := graph.Steps[len(graph.Steps)-2], graph.Steps[len(graph.Steps)-1]
	got := fmt.Sprint(graph.Name, graph.Inputs, graph.Outputs, choice.Type, choice.Subgraphs[1].Steps[0].Inputs,
		call.Domain, call.Subgraphs[0].Steps[1].Inputs)
	if got != "types[flag] [out]If[inner#2 raw.FLOAT]local[x in_function]" {
		t.Errorf("the graph reads %s", got)
	}
	if got := noteOf(find(t, contents, "raw.FLOAT"), "Used by"); got != "Add no_add, Add yes_add" {
		t.Errorf("the outer tensor is used by %q", got)
	}
}

func TestFieldsComeInAnyOrderAndInPieces(t *testing.T) {
	oneFloat := func(value float32) []byte { return append([]byte{byte(tensorFloats)}, floats(value)...) }
	unknown := slices.Concat(numbers(99<<3|varintField, 5), text(98<<3|bytesField, "new"))
	data := slices.Concat(
		message(modelGraph,
			initializer(oneFloat(1), text(tensorName, "floats"), message(tensorFloats.packed(), floats(2, 3)), unknown,
				oneFloat(4), numbers(tensorType, typeFloat), message(tensorDims.packed(), []byte{2, 2})),
			initializer(numbers(tensorInt32s, -1), message(tensorInt32s.packed(), []byte{5, 6}), header("shorts", 5, 4),
				numbers(tensorInt32s, -300))),
		unknown,
		message(modelGraph, message(graphNode,
			message(nodeAttribute, message(attributeInts.packed(), []byte{7, 0x80, 1}), text(attributeName, "value_ints")),
			text(nodeOutput, "list"), text(nodeType, "Constant"))),
		numbers(modelIRVersion, 9))
	contents := openSound(t, data)
	wantValues(t, find(t, contents, "floats"), 1, 2, 3, 4)
	wantValues(t, find(t, contents, "shorts"), -1, 5, 6, -300)
	wantValues(t, find(t, contents, "list"), 7, 128)
}

func TestRecognise(t *testing.T) {
	longText := text(modelDocString, strings.Repeat("a", 2*format.HeadSize))
	for name, data := range map[string][]byte{
		"types":             fixture(t, "types.onnx"),
		"traced":            fixture(t, "exports/bert.traced.onnx.gz"),
		"a long doc string": slices.Concat(numbers(modelIRVersion, 7), longText, message(modelGraph)),
		"the graph first":   message(modelGraph, zeros("w", 2)),
	} {
		if !recognise(data[:min(len(data), format.HeadSize)]) {
			t.Errorf("%s is not recognised", name)
		}
	}
	for name, data := range map[string][]byte{
		"nothing":       nil,
		"safetensors":   fixture(t, "types.safetensors"),
		"a bare tensor": slices.Concat(header("w", typeFloat, 1), message(tensorRaw, floats(1))),
		"a SavedModel":  slices.Concat(numbers(modelIRVersion, 1), message(modelProducerName, make([]byte, 1<<16))),
		"text":          []byte(":) this is no model"),
	} {
		if recognise(data[:min(len(data), format.HeadSize)]) {
			t.Errorf("%s is taken for ONNX", name)
		}
	}
}

// countingFile fails from its read number failAt on, unless that is 0.
type countingFile struct {
	storage.File
	reads, bytes, failAt int
}

var errNetwork = errors.New("the network is down")

func (f *countingFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if f.reads, f.bytes = f.reads+1, f.bytes+len(p); f.failAt > 0 && f.reads >= f.failAt {
		return errNetwork
	}
	return f.File.ReadAt(ctx, p, offset)
}

func TestListingPassesOverTheValues(t *testing.T) {
	const each, count = 1 << 20, 4
	var graph []byte
	for i := range count {
		graph = slices.Concat(graph, zeros(fmt.Sprint("raw", i), each/4), zeros(fmt.Sprint("bias", i), 64),
			initializer(message(tensorInt32s.packed(), make([]byte, each)), header(fmt.Sprint("varints", i), 3, each)),
			initializer(message(tensorFloats.packed(), make([]byte, each)), header(fmt.Sprint("floats", i), typeFloat, each/4)))
	}
	file := &countingFile{File: storage.NewMemoryFile("large.onnx", modelOf(graph))}
	contents, err := read(t.Context(), sourceOf(t, file))
	testkit.Check(t, err)
	if len(contents.Tensors) != 4*count || file.reads > 3*count+1 || file.bytes > int(file.Size())/100 {
		t.Errorf("%d tensors took %d reads of %d bytes", len(contents.Tensors), file.reads, file.bytes)
	}
	if values := tensortest.Float64s(t, find(t, contents, "varints1").Tensor); len(values) != each || slices.Max(values) != 0 {
		t.Error("the varints are not all zeros")
	}

	file.reads, file.failAt = 0, 3
	if _, err := read(t.Context(), sourceOf(t, file)); !errors.Is(err, errNetwork) {
		t.Errorf("a failed read gives %v, and it is no damage", err)
	}
}
