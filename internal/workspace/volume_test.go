package workspace_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

func wholeLattice(shape ...int64) api.LatticeRequest {
	spans := make([]api.LatticeSpan, len(shape))
	for axis, length := range shape {
		spans[axis] = api.LatticeSpan{Length: length, Step: 1}
	}
	return api.LatticeRequest{Shape: shape, Lattices: [][]api.LatticeSpan{spans}}
}

func TestLatticesCutAnExpressionAcrossItsRows(t *testing.T) {
	m := newMachine(t).openTensors(testkit.F32("w", []int64{2, 4}, 1, -2, 3, 4, 5, 6, -7, 8))
	// The transpose is 1 5, -2 6, 3 -7, 4 8: two heads of two rows, each of which merges.
	request := wholeLattice(2, 2, 2)
	request.Lattices[0][1].Step = 2
	patch, err := m.Lattices(t.Context(), node(t, m, `=model["w"].T`), request)
	testkit.Check(t, err)
	var extremes []float32
	for block := range slices.Chunk(patch[16:], 16) {
		extremes = append(extremes, math.Float32frombits(binary.LittleEndian.Uint32(block[8:])))
	}
	if want := []float32{-2, 6, 4, 8}; !slices.Equal(extremes, want) {
		t.Errorf("extremes %v, want %v", extremes, want)
	}
}

func TestLatticesNeverDownload(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m := machine.open(ref)
	machine.hub.ClearLog()
	_, err := m.Lattices(t.Context(), node(t, m, "a"), api.LatticeRequest{
		Shape: []int64{node(t, m, "a").Tensor.Shape().Count()}, Lattices: [][]api.LatticeSpan{{{Length: 1, Step: 1}}},
	})
	if err == nil || len(machine.hub.Requests()) > 0 {
		t.Errorf("%v, after %v", err, machine.hub.Requests())
	}
}

func TestLatticesRefuseWhatTheTensorLacks(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("a", 1, 600, 500))
	beyond := wholeLattice(600, 500)
	beyond.Lattices[0][1].Start = 1
	for phrase, request := range map[string]api.LatticeRequest{
		"cannot be seen as": wholeLattice(600, 499),
		"outside the shape": beyond,
		"more than":         wholeLattice(600, 500),
	} {
		_, err := m.Lattices(t.Context(), node(t, m, "a"), request)
		testkit.WantError(t, err, phrase)
	}
}
