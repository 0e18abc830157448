package export_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/export"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

var scheduler = schedule.New(2, 64<<20)

func open(t *testing.T, ref string) *model.Graph {
	t.Helper()
	opened, err := checkpoint.Opener{Scheduler: scheduler}.Open(t.Context(), ref)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return opened.Graph
}

func written(t *testing.T, format export.Format, stored bool, items ...export.Item) []byte {
	t.Helper()
	file, err := export.Plan(format, items, stored)
	testkit.Check(t, err)
	var out bytes.Buffer
	testkit.Check(t, file.Write(t.Context(), scheduler, &out, func(int64) {}))
	if size, exact := file.Size(); exact && size != int64(out.Len()) {
		t.Errorf("announced %d bytes and wrote %d", size, out.Len())
	}
	return out.Bytes()
}

func reversed(t *testing.T, values tensor.Tensor) tensor.Tensor {
	t.Helper()
	turned, err := lazy.Slice(values, lazy.Index{Step: new(int64(-1))})
	testkit.Check(t, err)
	return turned
}

func withOneNaN(npy []byte) []byte {
	const headerBytes, numpysNaN = 128, 0x7fc00000
	for word := range slices.Chunk(npy[headerBytes:], 4) {
		if value := math.Float32frombits(binary.LittleEndian.Uint32(word)); math.IsNaN(float64(value)) {
			binary.LittleEndian.PutUint32(word, numpysNaN)
		}
	}
	return npy
}

func TestNPYIsWhatNumPySaves(t *testing.T) {
	var recorded map[string]struct {
		Values, Reversed, Stored string
		Widened                  bool
	}
	testkit.ReadJSON(t, "testdata/numpy.json", &recorded)
	graph := open(t, "../../testdata/dtypes.safetensors")
	for dtype, want := range recorded {
		node, _ := graph.Find(dtype)
		check := func(what string, values tensor.Tensor, stored bool, digest string) {
			got := written(t, export.NPY, stored, export.Item{Tensor: values})
			if want.Widened && !stored {
				got = withOneNaN(got)
			}
			if fmt.Sprintf("%x", sha256.Sum256(got)) != digest {
				t.Errorf("%s, %s: differs from NumPy's file: %q", dtype, what, got[:80])
			}
		}
		check("values", node.Tensor, false, want.Values)
		check("reversed", reversed(t, node.Tensor), false, want.Reversed)
		check("stored", node.Tensor, true, want.Stored)
	}
}

func reopened(t *testing.T, content []byte) *model.Graph {
	t.Helper()
	return open(t, testkit.Folder(t, map[string][]byte{"model.safetensors": content}))
}

func valuesOf(t *testing.T, values tensor.Tensor) string {
	t.Helper()
	return fmt.Sprint(values.Shape(), tensortest.Float64s(t, values))
}

func TestSafetensorsKeepsTheTypeOfASlice(t *testing.T) {
	var items []export.Item
	for _, node := range open(t, "../../testdata/dtypes.safetensors").Tensors() {
		if node.Tensor.DType().Bits() >= 8 {
			items = append(items, export.Item{Name: `"` + node.Name + "\n", Tensor: reversed(t, node.Tensor)})
		}
	}
	graph := reopened(t, written(t, export.Safetensors, false, items...))
	for _, item := range items {
		node, found := graph.Find(item.Name)
		if !found || node.Tensor.DType() != item.Tensor.DType() || valuesOf(t, node.Tensor) != valuesOf(t, item.Tensor) {
			t.Errorf("%q did not come back as it was", item.Name)
		}
	}
}

func TestAPackedTensorIsItsValuesOrItsPlanes(t *testing.T) {
	node, _ := open(t, "demo:q4").Find("layer.0.attn.q_proj.weight")
	item := export.Item{Name: "w", Tensor: node.Tensor}
	plain, _ := reopened(t, written(t, export.Safetensors, false, item)).Find("w")
	if plain.Tensor.DType() != tensor.F32 || valuesOf(t, plain.Tensor) != valuesOf(t, node.Tensor) {
		t.Errorf("the values came back as others, in %s", plain.Tensor.DType())
	}
	stored := written(t, export.Safetensors, true, item)
	if data := int64(len(stored)) - 8 - int64(binary.LittleEndian.Uint64(stored)); data != node.Bytes {
		t.Errorf("the planes take %d bytes, not %d", data, node.Bytes)
	}
	_, err := export.Plan(export.NPY, []export.Item{item}, true)
	testkit.WantError(t, err, "3 tensors", ".safetensors")
}

func TestCSVReadsBackExactly(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows, cols := rapid.Int64Range(1, 6).Draw(r, "rows"), rapid.Int64Range(1, 6).Draw(r, "cols")
		values := rapid.SliceOfN(rapid.Float32(), int(rows*cols), int(rows*cols)).Draw(r, "values")
		file := storage.NewMemoryFile("w", testkit.F32("w", nil, values...).Data)
		matrix := tensor.NewStored(file, "w", 0, tensor.F32, tensor.Shape{rows, cols})
		var read []float32
		for line := range strings.Lines(string(written(t, export.CSV, false, export.Item{Tensor: matrix}))) {
			fields := strings.Split(strings.TrimSuffix(line, "\n"), ",")
			if len(fields) != int(cols) {
				r.Fatalf("a line of %d columns reads %q", cols, line)
			}
			for _, field := range fields {
				value, err := strconv.ParseFloat(field, 32)
				testkit.Check(t, err)
				read = append(read, float32(value))
			}
		}
		if !slices.Equal(read, values) {
			r.Fatalf("read %v", read)
		}
	})
}

func TestPiecesFollowInOrder(t *testing.T) {
	const count = 1_300_001
	data := testkit.F32("w", nil, testkit.Normal(1, count)...).Data
	vector := tensor.NewStored(storage.NewMemoryFile("w", data), "w", 0, tensor.F32, tensor.Shape{count})
	if !bytes.HasSuffix(written(t, export.NPY, false, export.Item{Tensor: reversed(t, reversed(t, vector))}), data) {
		t.Error("the values are not those of the tensor")
	}
}
