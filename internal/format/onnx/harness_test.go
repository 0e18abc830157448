package onnx

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	testkit.Check(t, err)
	if strings.HasSuffix(name, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		testkit.Check(t, err)
		data, err = io.ReadAll(unzipped)
		testkit.Check(t, err)
	}
	return data
}

// sourceOf has types.data beside it, and refuses any path with a slash.
func sourceOf(t testing.TB, file storage.File) format.Source {
	spool := storage.NewSpool("")
	t.Cleanup(func() { _ = spool.Close() })
	beside := func(_ context.Context, relative string) (storage.File, error) {
		switch {
		case relative == "types.data":
			return storage.NewMemoryFile(relative, fixture(t, relative)), nil
		case strings.Contains(relative, "/"):
			return nil, fault.New(relative, "lies outside the model's folder").WithCure("move it")
		}
		return nil, fault.New(relative, "is missing").WithCure("download it").Wrapping(os.ErrNotExist)
	}
	return format.Source{File: file, Beside: beside, Spool: spool}
}

func tryOpen(t testing.TB, data []byte) (*format.Contents, error) {
	return read(t.Context(), sourceOf(t, storage.NewMemoryFile("model.onnx", data)))
}

func open(t testing.TB, data []byte) *format.Contents {
	t.Helper()
	contents, err := tryOpen(t, data)
	testkit.Check(t, err)
	return contents
}

func openSound(t testing.TB, data []byte) *format.Contents {
	t.Helper()
	contents := open(t, data)
	for _, finding := range contents.Findings {
		t.Errorf("unexpected finding: %v", finding.Fault)
	}
	return contents
}

func expectedIn(t testing.TB, name string) []format.Named {
	t.Helper()
	contents, err := safetensors.Read(t.Context(), storage.NewMemoryFile(name, fixture(t, name)))
	testkit.Check(t, err)
	return contents.Tensors
}

func find(t testing.TB, contents *format.Contents, name string) format.Named {
	t.Helper()
	at := slices.IndexFunc(contents.Tensors, func(named format.Named) bool { return named.Name == name })
	if at < 0 {
		t.Fatalf("no tensor is named %q", name)
	}
	return contents.Tensors[at]
}

func wantValues(t testing.TB, named format.Named, want ...float64) {
	t.Helper()
	if got := tensortest.Float64s(t, named.Tensor); !slices.Equal(got, want) {
		t.Errorf("%s holds %v, want %v", named.Name, got, want)
	}
}

func noteOf(named format.Named, label string) string {
	for _, note := range named.Notes {
		if note.Label == label {
			return note.Text
		}
	}
	return ""
}

// The functions below write what onnx's own writer would not.

func message(t tag, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendVarint(nil, uint64(t)), slices.Concat(parts...))
}

func text(t tag, value string) []byte { return message(t, []byte(value)) }

func numbers(t tag, values ...int64) (fields []byte) {
	for _, value := range values {
		fields = protowire.AppendVarint(protowire.AppendVarint(fields, uint64(t)), uint64(value))
	}
	return fields
}

func floats(values ...float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}

func modelOf(graphFields ...[]byte) []byte {
	return append(numbers(modelIRVersion, 10), message(modelGraph, graphFields...)...)
}

func header(name string, dataType int64, shape ...int64) []byte {
	return slices.Concat(numbers(tensorDims, shape...), numbers(tensorType, dataType), text(tensorName, name))
}

func initializer(fields ...[]byte) []byte { return message(graphInitializer, fields...) }

// zeros is an initializer of F32, or of U8 if its name is that of codes.
func zeros(name string, shape ...int64) []byte {
	count := tensor.Shape(shape).Count()
	if quantiserSuffix.MatchString(name) {
		return initializer(header(name, 2, shape...), message(tensorRaw, make([]byte, count)))
	}
	return initializer(header(name, typeFloat, shape...), message(tensorRaw, make([]byte, 4*count)))
}

// operator takes its inputs and outputs separated by commas.
func operator(op, name, inputs, outputs string, more ...[]byte) []byte {
	fields := slices.Concat(text(nodeType, op), text(nodeName, name))
	for input := range strings.SplitSeq(inputs, ",") {
		fields = append(fields, text(nodeInput, input)...)
	}
	for output := range strings.SplitSeq(outputs, ",") {
		fields = append(fields, text(nodeOutput, output)...)
	}
	return message(graphNode, fields, slices.Concat(more...))
}

func integer(name string, value int64) []byte {
	return message(nodeAttribute, text(attributeName, name), numbers(attributeInt, value))
}
