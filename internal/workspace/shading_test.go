package workspace_test

import (
	"encoding/binary"
	"math"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestSharePatchesAreKeptApartByTheirRange(t *testing.T) {
	m := newMachine(t).openTensors(testkit.F32("w", []int64{1, 5}, -3, 0, 2, 9, float32(math.NaN())))
	w, whole := node(t, m, "w"), workspace.PatchPlace{ColLevel: 3}
	if mean := decodePatch(t, m, "w", whole).blocks[0].Mean; mean != 2 {
		t.Errorf("the mean is %v", mean)
	}
	for _, c := range []struct {
		low, high  float64
		magnitudes bool
		want       float32
	}{{0, 0, false, 0.25}, {0, 3, false, 0.5}, {0, 3, true, 0.75}, {10, 11, false, 0}} {
		data, err := m.SharePatch(t.Context(), w, whole, c.low, c.high, c.magnitudes)
		testkit.Check(t, err)
		var got struct {
			Header                        patchHeader
			RMS, Mean, Extreme, NonFinite float32
		}
		_, err = binary.Decode(data, binary.LittleEndian, &got)
		testkit.Check(t, err)
		if got.Mean != c.want || got.NonFinite != 1 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	for _, low := range []float64{2, math.NaN()} {
		if _, err := m.SharePatch(t.Context(), w, whole, low, 1, false); err == nil {
			t.Errorf("a range from %v to 1 was taken", low)
		}
	}
}
