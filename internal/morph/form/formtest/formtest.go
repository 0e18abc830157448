// Package formtest opens models for the tests of a morph's packages. No part of the program imports it.
package formtest

import (
	"encoding/json"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// Open gives a local model as an input of the given name, with its notices.
func Open(t testing.TB, name, ref string) (*form.Model, []error) {
	t.Helper()
	return OpenWith(t, checkpoint.Opener{}, name, ref)
}

// OpenWith is Open for an opener that knows a Hub.
func OpenWith(t testing.TB, opener checkpoint.Opener, name, ref string) (*form.Model, []error) {
	t.Helper()
	opener.Scheduler = schedule.New(2, 64<<20)
	c, err := opener.Open(t.Context(), ref)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = c.Close() })
	m, notices, err := form.Of(name, c)
	testkit.Check(t, err)
	return m, notices
}

// Values reads a whole tensor.
func Values(t testing.TB, of tensor.Tensor) []float32 {
	t.Helper()
	testkit.Check(t, tensor.Prepare(t.Context(), of))
	return tensortest.Float32s(t, of)
}

// Written is one of the files that would be written beside the model, and "" if it is absent.
func Written(t testing.TB, m *form.Model, name string) string {
	t.Helper()
	files, err := m.Companions(t.Context())
	testkit.Check(t, err)
	return string(files[name])
}

// JSON encodes a value on one line.
func JSON(t testing.TB, value any) []byte {
	t.Helper()
	encoded, err := json.Marshal(value)
	testkit.Check(t, err)
	return encoded
}
