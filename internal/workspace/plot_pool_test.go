package workspace_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestAGroupIsCountedAsOne(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("layers.0.down", []int64{2, 2}, 9, 1, float32(math.NaN()), 5),
		testkit.F32("layers.0.none", []int64{0, 2}),
		testkit.F32("layers.0.up", []int64{2}, 3, -7),
		testkit.F32("layers.1.down", []int64{2, 2}, 20, 30, 40, 50),
	)
	for _, want := range []struct {
		group, filter    string
		finite, under6   int64
		min, median, max float64
	}{
		{"/layer/0", "", 5, 3, -7, 3, 9},
		{"/", "", 9, 3, -7, 9, 50},
		{"/", `name like "*down"`, 7, 2, 1, 20, 50},
	} {
		group := node(t, m, want.group)
		got, err := m.Histogram(t.Context(), group, api.HistogramRequest{Filter: want.filter})
		testkit.Check(t, err)
		if got.Finite != want.finite || got.NonFinite != 1 ||
			got.Min != want.min || got.Quantiles[3].Value != want.median || got.Max != want.max {
			t.Errorf("got %+v, want %+v", got, want)
		}
		count, err := m.CountBetween(t.Context(), group, api.CountRequest{Filter: want.filter, High: 6, Magnitudes: true})
		if err != nil || count != want.under6 {
			t.Errorf("%+v: %d magnitudes up to 6, error %v", want, count, err)
		}
	}
}

func TestAGroupOfPackedTensorsHasTheExtremesOfItsIndex(t *testing.T) {
	m := newMachine(t).open("demo:q4")
	layer := node(t, m, "/layer/1")
	testkit.Check(t, m.Fetch(t.Context(), layer))
	got, err := m.Histogram(t.Context(), layer, api.HistogramRequest{})
	testkit.Check(t, err)
	want := m.Subject(layer).Profile
	if got.Finite != want.Finite || got.Zero != want.Zero || got.Min != want.Min || got.Max != want.Max {
		t.Errorf("%d values from %v to %v, want %+v", got.Finite, got.Min, got.Max, want)
	}
}

func TestALargeGroupStatesItsCostFirst(t *testing.T) {
	const header = `{"layers.0.w": {"dtype": "U8", "shape": [16385, 16384], "data_offsets": [0, 268451840]}}`
	start := testkit.WithHeader(header, nil)
	path := filepath.Join(testkit.Folder(t, map[string][]byte{weightsFile: start}), weightsFile)
	testkit.Check(t, os.Truncate(path, int64(len(start))+16385*16384))
	m := newMachine(t).open(path)
	got, err := m.Histogram(t.Context(), m.Graph.Root, api.HistogramRequest{})
	if err != nil || got.Finite != 0 || got.Pool.Cost != "a few reads of 256 MiB" {
		t.Errorf("%+v of %+v, error %v", got, got.Pool, err)
	}
}

func TestAGroupFetchesNothing(t *testing.T) {
	machine := newMachine(t)
	machine.hub.Repo("org/layers").Commit(map[string][]byte{weightsFile: testkit.Safetensors(
		normalMatrix("layers.0.w", 1, 300, 300), normalMatrix("layers.1.w", 2, 300, 300),
	)})
	m := machine.open("org/layers")
	if _, err := m.Histogram(t.Context(), m.Graph.Root, api.HistogramRequest{}); !errors.Is(err, workspace.ErrRemote) {
		t.Errorf("the histogram of a remote model gives %v", err)
	}
}
