package workspace_test

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func thumbnailStates(t *testing.T, m *workspace.Model, mayRead bool, addresses ...string) []string {
	t.Helper()
	var queries []api.ThumbnailQuery
	for _, address := range addresses {
		queries = append(queries, api.ThumbnailQuery{Address: address, MayRead: mayRead})
	}
	thumbnails, err := m.Thumbnails(t.Context(), queries)
	testkit.Check(t, err)
	var states []string
	for _, thumbnail := range thumbnails {
		states = append(states, thumbnail.State)
		if (thumbnail.Patch != "") != (thumbnail.State == "ready") || thumbnail.Anatomy == nil {
			t.Errorf("an overview is %+v", thumbnail)
		}
	}
	return states
}

// thumbnailBlocks gives the RMS, mean, extreme and non-finite count of each block, row after row.
func thumbnailBlocks(t *testing.T, thumbnail api.Thumbnail) [][4]float32 {
	t.Helper()
	data, err := base64.StdEncoding.DecodeString(thumbnail.Patch)
	testkit.Check(t, err)
	blocks := make([][4]float32, binary.LittleEndian.Uint32(data)*binary.LittleEndian.Uint32(data[4:]))
	_, err = binary.Decode(data[16:], binary.LittleEndian, blocks)
	testkit.Check(t, err)
	return blocks
}

func TestThumbnailsKeepABandAnOutlierAndANaN(t *testing.T) {
	// One row more than 16 tiles, so that the overview's blocks are two tiles high and the last is cut short.
	const rows, cols = 2049, 4
	values := slices.Repeat([]float32{1}, rows*cols)
	copy(values[256*cols:], slices.Repeat([]float32{-2}, 256*cols))
	values[600*cols] = float32(math.NaN())
	copy(values[2048*cols:], []float32{0, 0, 0, -50})
	m := newMachine(t).openTensors(testkit.F32("w", []int64{rows, cols}, values...))

	thumbnails, err := m.Thumbnails(t.Context(), []api.ThumbnailQuery{
		{Address: "w", MayRead: true},
		{Address: `=model["w"] * 2`, MayRead: true, Key: &api.PatchKey{Y: 8}},
	})
	testkit.Check(t, err)
	overview := slices.Repeat([][4]float32{{1, 1, 1, 0}}, 9)
	overview[1], overview[2], overview[8] = [4]float32{2, -2, -2, 0}, [4]float32{1, 1, 1, 1}, [4]float32{25, -12.5, -50, 0}
	if got := thumbnailBlocks(t, thumbnails[0]); !slices.Equal(got, overview) {
		t.Errorf("the overview at %+v is %v", thumbnails[0].Key, got)
	}
	if got := thumbnailBlocks(t, thumbnails[1]); !slices.Equal(got, [][4]float32{{}, {}, {}, {100, -100, -100, 0}}) {
		t.Errorf("the last row is %v", got)
	}
}

func TestThumbnailsReadOnlyWhatTheyMay(t *testing.T) {
	m := newMachine(t).openTensors(
		normalMatrix("a", 1, 8, 8), normalMatrix("b", 2, 8, 8), testkit.F32("none", []int64{0, 3}), testkit.F32("one", nil, 7),
	)
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "a")))
	if got := thumbnailStates(t, m, false, "a", "b", "none"); !slices.Equal(got, []string{"ready", "unindexed", "empty"}) {
		t.Errorf("without reading: %v", got)
	}
	if got := thumbnailStates(t, m, true, "b", "none", "one"); !slices.Equal(got, []string{"ready", "empty", "ready"}) {
		t.Errorf("with reading: %v", got)
	}
}

func TestThumbnailsNeverDownload(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m := machine.open(ref)
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
	machine.hub.ClearLog()
	got := thumbnailStates(t, m, true, "a", "b", `=model["b"] - model["c"]`)
	if !slices.Equal(got, []string{"remote", "ready", "remote"}) || len(machine.hub.Requests()) > 0 {
		t.Errorf("%v, after %v", got, machine.hub.Requests())
	}
}

func TestThumbnailsRefuseWhatIsNoPatch(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("a", 1, 8, 8))
	for phrase, queries := range map[string][]api.ThumbnailQuery{
		"outside the shape":    {{Address: "a", MayRead: true, Key: &api.PatchKey{X: 1}}},
		"no values of its own": {{Address: "/"}},
		"too many":             make([]api.ThumbnailQuery, api.MostThumbnails+1),
	} {
		_, err := m.Thumbnails(t.Context(), queries)
		testkit.WantError(t, err, phrase)
	}
}
