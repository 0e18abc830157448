// Package fuzzkit holds what every fuzz target asks of a parser. Go's fuzzer itself fails an input that panics or
// takes ten seconds. No part of the program imports this package.
package fuzzkit

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// An input may cost some fixed buffers, and for each of its bytes twice what deflate can make of one.
const (
	fixedBytes   = 64 << 20
	bytesPerByte = 2 << 10
)

// LimitMemory fails the test if, by its end, it has allocated out of proportion to an input of so many bytes.
func LimitMemory(t *testing.T, inputBytes int) {
	before := testkit.Allocated()
	t.Cleanup(func() {
		if spent := testkit.Allocated() - before; spent > fixedBytes+bytesPerByte*uint64(inputBytes) {
			t.Errorf("%d bytes of input made it allocate %d MiB", inputBytes, spent>>20)
		}
	})
}

// Refused reports whether there is an error. It ends the test unless that is a fault with a cause and a cure.
func Refused(t testing.TB, err error) bool {
	t.Helper()
	if err == nil {
		return false
	}
	refusal, isFault := errors.AsType[*fault.Error](err)
	if !isFault || refusal.Cause == "" || refusal.Cure == "" {
		t.Fatalf("not a fault with a cause and a cure: %T %q", err, err)
	}
	if strings.Contains(refusal.Cause, "runtime error: ") {
		t.Fatalf("a panic was passed off as a fault: %q", err)
	}
	return true
}

// ReadEnds reads the first and the last values of a tensor, however large it claims to be. It may refuse with a fault.
func ReadEnds(t testing.TB, values tensor.Tensor) {
	t.Helper()
	if !values.Shape().Countable() {
		t.Fatalf("the shape %v cannot be counted", values.Shape())
	}
	count := values.Shape().Count()
	if count == 0 {
		return
	}
	length := min(count, 256)
	err := values.Read32(t.Context(), tensor.Run(0, length), make([]float32, length))
	if err == nil {
		err = values.Read64(t.Context(), tensor.Run(count-length, length), make([]float64, length))
	}
	if Refused(t, err) {
		// This is the file's own cure, so no reader has noticed.
		if fault.From(err).Cure == "check the path and its disk" {
			t.Fatalf("a tensor reaches beyond its file: %v", err)
		}
		return
	}
	_, err = values.Scalar(t.Context(), count-1)
	testkit.Check(t, err)
}

// Seeds returns the contents of the files that match a pattern, of which there must be one.
func Seeds(t testing.TB, pattern string) (contents [][]byte) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testkit.Check(t, err)
		contents = append(contents, content)
	}
	return contents
}
