// Package testkit holds what the tests of several packages share. No part of the program imports it.
package testkit

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Tensor is the content of one entry of a safetensors file.
type Tensor struct {
	Name, DType string
	Shape       []int64
	Data        []byte
}

// F32 returns a tensor of the given values.
func F32(name string, shape []int64, values ...float32) Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return Tensor{Name: name, DType: "F32", Shape: shape, Data: data}
}

// Normal returns count values from the standard normal distribution, the same for the same seed.
func Normal(seed uint64, count int64) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

// Safetensors encodes a valid file, with the data in the order given.
func Safetensors(tensors ...Tensor) []byte {
	header := map[string]any{}
	var data []byte
	for _, one := range tensors {
		header[one.Name] = map[string]any{
			"dtype":        one.DType,
			"shape":        append([]int64{}, one.Shape...),
			"data_offsets": []int{len(data), len(data) + len(one.Data)},
		}
		data = append(data, one.Data...)
	}
	encoded, _ := json.Marshal(header)
	return WithHeader(string(encoded), data)
}

// WithHeader encodes a safetensors file with any header at all.
func WithHeader(header string, data []byte) []byte {
	file := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	return append(append(file, header...), data...)
}

// Folder writes files, by relative path, into a new folder that lasts as long as the test.
func Folder(t testing.TB, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		Write(t, filepath.Join(folder, name), content)
	}
	return folder
}

// Unzip unpacks an archive into a new folder that lasts as long as the test.
func Unzip(t testing.TB, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	Check(t, err)
	defer archive.Close()
	folder := t.TempDir()
	Check(t, os.CopyFS(folder, archive))
	return folder
}

// Write creates or replaces a file, and the folders above it.
func Write(t testing.TB, path string, content []byte) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, content, 0o644))
}

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks that err is one line with a cause, a cure, and all of the given phrases.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	if line := err.Error(); strings.Contains(line, "\n") || !strings.Contains(line, "; ") {
		t.Errorf("not one line with a cause and a cure: %q", line)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q lacks %q", err, phrase)
		}
	}
}
