package adapter

import (
	"cmp"
	"testing"

	"tensormorph/internal/testkit/surface"
)

func TestSurfaceOfAddresses(t *testing.T) {
	var lines []string
	for word, r := range roles {
		lines = append(lines, "role "+word+", in a path "+r.path)
	}
	for kind, capture := range captureKinds {
		lines = append(lines, "capture "+cmp.Or(capture.word, kind))
	}
	surface.Check(t, "address", lines)
}
