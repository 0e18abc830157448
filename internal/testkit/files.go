// Package testkit holds what the tests of several packages share. No part of the program imports it.
package testkit

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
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

// Noise returns random bytes, the same for the same seed.
func Noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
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
