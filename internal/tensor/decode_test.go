package tensor_test

import (
	"encoding/binary"
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// sample is one tensor of testdata/dtypes.safetensors, with what NumPy and ml_dtypes make of it.
type sample struct {
	Shape   tensor.Shape
	Offsets [2]int64 `json:"data_offsets"`
	Bits    []string
	Values  []string
	data    []byte
}

func (s sample) value(position int64) float64 {
	return testkit.Must(strconv.ParseFloat(s.Values[position], 64))
}

// forEachSample runs test on every dtype of safetensors.
func forEachSample(t *testing.T, test func(t *testing.T, dtype tensor.DType, s sample)) {
	file := testkit.Must(os.ReadFile("../../testdata/dtypes.safetensors"))
	headerEnd := 8 + binary.LittleEndian.Uint64(file)
	header := parseSamples(t, file[8:headerEnd])
	for dtype, s := range parseSamples(t, testkit.Must(os.ReadFile("../../testdata/dtypes.json"))) {
		offsets := header[dtype].Offsets
		s.data = file[headerEnd:][offsets[0]:offsets[1]]
		t.Run(string(dtype), func(t *testing.T) { test(t, dtype, s) })
	}
}

func parseSamples(t *testing.T, text []byte) map[tensor.DType]sample {
	var samples map[tensor.DType]sample
	if err := json.Unmarshal(text, &samples); err != nil || len(samples) != 22 {
		t.Fatalf("the fixture lists %d dtypes, want 22 (error: %v)", len(samples), err)
	}
	return samples
}

// onDisk stores the sample at the very end of a real file, after offset bytes of filler.
func onDisk(t *testing.T, dtype tensor.DType, s sample, offset int64) (*tensor.Stored, string) {
	path := filepath.Join(t.TempDir(), "sample.bin")
	content := append(slices.Repeat([]byte{0xA5}, int(offset)), s.data...)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	file := testkit.Must(storage.OpenLocal(path))
	t.Cleanup(func() { _ = file.Close() })
	return tensor.NewStored(file, file.Identity(), offset, dtype, s.Shape), path
}

func TestReadsAgreeWithNumPy(t *testing.T) {
	forEachSample(t, func(t *testing.T, dtype tensor.DType, s sample) {
		if decodable := s.Values != nil; dtype.Decodable() != decodable {
			t.Fatalf("Decodable() = %v, want %v", dtype.Decodable(), decodable)
		}
		if !dtype.Decodable() {
			return
		}
		rng := rand.New(rand.NewPCG(1, 1))
		for _, offset := range []int64{0, 1, 6, 4093} {
			stored, _ := onDisk(t, dtype, s, offset)
			checkRead(t, stored, tensor.Run(0, s.Shape.Count()), s.value)
			for range 20 {
				checkRead(t, stored, randomRegion(rng, s.Shape.Count()), s.value)
			}
		}
	})
}

func TestDecodeAgreesWithNumPy(t *testing.T) {
	forEachSample(t, func(t *testing.T, dtype tensor.DType, s sample) {
		if !dtype.Decodable() {
			return
		}
		values := make([]float64, s.Shape.Count())
		tensor.Decode(dtype, s.data, values)
		for position, value := range values {
			if !same(value, s.value(int64(position))) {
				t.Errorf("code %s is %v, want %s", s.Bits[position], value, s.Values[position])
			}
		}
	})
}

func TestScalarGivesValueBitsAndPlace(t *testing.T) {
	forEachSample(t, func(t *testing.T, dtype tensor.DType, s sample) {
		if !dtype.Decodable() {
			return
		}
		const offset = 5
		stored, path := onDisk(t, dtype, s, offset)
		for position := range s.Shape.Count() {
			got := testkit.Must(stored.Scalar(t.Context(), position))
			if !same(got.Value, s.value(position)) || strconv.FormatUint(got.Bits, 16) != s.Bits[position] {
				t.Errorf("got %+v, want %s with bits %s", got, s.Values[position], s.Bits[position])
			}
			want := offset + position*int64(len(s.data))/s.Shape.Count()
			if got.File != path || got.Offset != want {
				t.Errorf("position %d lies at %s:%d, want %s:%d", position, got.File, got.Offset, path, want)
			}
		}
	})
}

func TestTraitsAgreeWithTheValues(t *testing.T) {
	forEachSample(t, func(t *testing.T, dtype tensor.DType, s sample) {
		if want := 8 * len(s.data) / int(s.Shape.Count()); dtype.Bits() != want {
			t.Errorf("Bits() = %d, want %d", dtype.Bits(), want)
		}
		if !dtype.Decodable() {
			return
		}
		integers, fits := true, true
		for position, text := range s.Values {
			_, isInteger := new(big.Int).SetString(text, 10)
			value := s.value(int64(position))
			integers = integers && isInteger
			fits = fits && same(float64(float32(value)), value)
		}
		if dtype.IsInteger() != integers || dtype.FitsFloat32() != fits {
			t.Errorf("IsInteger() = %v and FitsFloat32() = %v, want %v and %v",
				dtype.IsInteger(), dtype.FitsFloat32(), integers, fits)
		}
	})
}

func TestUnknownTypeIsNotDecodable(t *testing.T) {
	for _, dtype := range []tensor.DType{"Q4_K", "f32", ""} {
		if dtype.Decodable() || dtype.Bits() != 0 {
			t.Errorf("%q: Decodable() = %v and Bits() = %d", dtype, dtype.Decodable(), dtype.Bits())
		}
	}
}
