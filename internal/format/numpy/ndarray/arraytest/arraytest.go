// Package arraytest holds what the tests of the NumPy and PyTorch readers share.
package arraytest

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// Array is what a format's own library read. It has nil Values if it is only to be listed.
type Array struct {
	Shape  tensor.Shape
	Values []float64
}

// Expected returns the arrays of each fixture, by name.
func Expected(t testing.TB) (files map[string]map[string]Array) {
	t.Helper()
	testkit.Check(t, json.Unmarshal(Fixture(t, "expected.json"), &files))
	return files
}

// Fixture returns a file of the testdata folder.
func Fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	testkit.Check(t, err)
	return data
}

// Read lists a file, with a spool that lasts as long as the test.
func Read(t testing.TB, container format.Container, file storage.File) (*format.Contents, error) {
	t.Helper()
	spool := storage.NewSpool("")
	t.Cleanup(func() { _ = spool.Close() })
	return container.Read(t.Context(), format.Source{File: file, Spool: spool})
}

// Open is Read for a file that must open.
func Open(t testing.TB, container format.Container, file storage.File) *format.Contents {
	t.Helper()
	contents, err := Read(t, container, file)
	testkit.Check(t, err)
	return contents
}

// Find ends the test if there is no such tensor.
func Find(t testing.TB, contents *format.Contents, name string) format.Named {
	t.Helper()
	at := slices.IndexFunc(contents.Tensors, func(named format.Named) bool { return named.Name == name })
	if at < 0 {
		t.Fatalf("no tensor is called %q", name)
	}
	return contents.Tensors[at]
}

// Compare checks that contents has the arrays and no others.
func Compare(t testing.TB, contents *format.Contents, want map[string]Array) {
	t.Helper()
	if len(contents.Tensors) != len(want) {
		t.Errorf("%d tensors, want %d", len(contents.Tensors), len(want))
	}
	for name, array := range want {
		CompareOne(t, Find(t, contents, name), array)
	}
}

// CompareOne checks a tensor's shape, and its values both whole and one by one.
func CompareOne(t testing.TB, got format.Named, want Array) {
	t.Helper()
	if !slices.Equal(got.Tensor.Shape(), want.Shape) {
		t.Fatalf("%s has the shape %v, want %v", got.Name, got.Tensor.Shape(), want.Shape)
	}
	if want.Values == nil {
		testkit.WantError(t, tensor.WhyUnreadable(got.Tensor), got.Name)
		return
	}
	// Magnitudes are the only values that are rounded.
	tolerance := 0.0
	if _, computed := got.Tensor.(*tensor.Computed); computed {
		tolerance = 1e-7
	} else if got.Tensor.DType() == tensor.C64 {
		tolerance = 1e-15
	}
	values := make([]float64, len(want.Values))
	testkit.Check(t, got.Tensor.Read64(t.Context(), tensor.Run(0, want.Shape.Count()), values))
	for position, value := range want.Values {
		scalar, err := got.Tensor.Scalar(t.Context(), int64(position))
		testkit.Check(t, err)
		if scalar.Value != values[position] || !(math.Abs(scalar.Value-value) <= tolerance*math.Abs(value)) {
			t.Fatalf("%s[%d] is %v, and %v alone, want %v", got.Name, position, values[position], scalar.Value, value)
		}
	}
}

// CheckRegions is the property that any region equals the same cells of the whole.
func CheckRegions(t *testing.T, contents *format.Contents) {
	t.Helper()
	readable := slices.DeleteFunc(slices.Clone(contents.Tensors), func(named format.Named) bool {
		return named.Tensor.Shape().Count() == 0 || tensor.WhyUnreadable(named.Tensor) != nil
	})
	rapid.Check(t, func(r *rapid.T) {
		named := readable[rapid.IntRange(0, len(readable)-1).Draw(r, "tensor")]
		count := named.Tensor.Shape().Count()
		region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(r, "start")}
		region.Cols = rapid.Int64Range(1, count-region.Start).Draw(r, "cols")
		region.Stride = rapid.Int64Range(region.Cols, count).Draw(r, "stride")
		region.Rows = rapid.Int64Range(1, (count-region.Start-region.Cols)/region.Stride+1).Draw(r, "rows")
		whole, part := make([]float32, count), make([]float32, region.Count())
		if err := errors.Join(
			named.Tensor.Read32(t.Context(), tensor.Run(0, count), whole), named.Tensor.Read32(t.Context(), region, part),
		); err != nil {
			r.Fatal(err)
		}
		for row := range region.Rows {
			if !slices.Equal(part[row*region.Cols:][:region.Cols], whole[region.Start+row*region.Stride:][:region.Cols]) {
				r.Fatalf("%s: row %d of %+v differs from the whole", named.Name, row, region)
			}
		}
	})
}
