package kit

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strings"
	"testing"
)

// pack lays numbers out as the specification does, without the kit's help.
func pack(values ...any) []byte {
	var packed []byte
	for _, value := range values {
		packed, _ = binary.Append(packed, binary.LittleEndian, value)
	}
	return packed
}

func packTile(number uint32, values ...float32) []byte {
	return pack([]uint32{number, 1, uint32(len(values)), 0}, []int64{5, 1 << 33, 7, 1 << 34}, values)
}

func measuringServer() *server {
	s := newServer()
	s.register(Plugin{Name: "sample", Version: "1", About: "For tests."},
		Metric{
			ID: "place", Label: "Place", Explanation: "Where.", State: 6,
			Map: func(tile Tile, state []float64) {
				for i, n := range []int64{int64(tile.Rows), int64(tile.Cols), tile.FirstRow, tile.FirstCol, tile.MatrixRows, tile.MatrixCols} {
					state[i] += float64(n)
				}
			},
		},
		Metric{
			ID: "top", Label: "Top", Explanation: "Largest.", State: 1,
			Map:    func(tile Tile, state []float64) { state[0] = float64(tile.Values[2]) },
			Merge:  func(state, other []float64) { state[0] = max(state[0], other[0]) },
			Finish: func(state []float64) float64 { return math.Sqrt(state[0]) },
		},
		Shading{ID: "first", Label: "First", Explanation: "Negates one.", Shade: func(tile Tile) { tile.Values[0] *= -1 }},
	)
	return s
}

func TestRepliesFollowTheSpecification(t *testing.T) {
	const manifest = `{"abi":"tm-plugin/1","about":"For tests.","metrics":[` +
		`{"id":"place","label":"Place","explanation":"Where.","state":6},` +
		`{"id":"top","label":"Top","explanation":"Largest.","state":1}],"name":"sample",` +
		`"shadings":[{"id":"first","label":"First","explanation":"Negates one.","signed":false}],"version":"1"}`
	six := []float64{1, 2, 3, 4, 5, 6}
	place := pack([]float64{1, 2, 5, 1 << 33, 7, 1 << 34})
	// One server answers all, in order, so a failure must leave it fit for the next request.
	s := measuringServer()
	for _, c := range []struct {
		name           string
		method, status uint32
		request, reply []byte
	}{
		{"describe", 1, 0, nil, []byte(manifest)},
		{"map", 2, 0, packTile(0, 1, 2), place},
		{"a state starts as zeros again", 2, 0, packTile(0, 1, 2), place},
		{"a panic", 2, 1, packTile(1, 1, 2), []byte("panic: runtime error: index out of range [2] with length 2")},
		{"the second metric", 2, 0, packTile(1, 1, 2, 3), pack(3.0)},
		{"merge by adding", 3, 0, pack(uint64(0), six, six), pack([]float64{2, 4, 6, 8, 10, 12})},
		{"merge", 3, 0, pack(uint64(1), 2.0, 9.0), pack(9.0)},
		{"finish", 4, 0, pack(uint64(1), 9.0), pack(3.0)},
		{"shade", 5, 0, packTile(0, 1, 2, 3), pack([]float32{-1, 2, 3})},
		{"a trait that it lacks", 6, 2, []byte("{}"), nil},
		{"a later method", 99, 2, nil, nil},
		{"no such metric", 4, 1, pack(uint64(2), 9.0), []byte("number 2 was asked for, of 2")},
		{"too few states", 3, 1, pack(uint64(1), 9.0), []byte("top wants a request of 24 bytes, not 16")},
		{"too few values", 5, 1, packTile(0, 1, 2)[:52], []byte("a tile of 1 × 2 came with 1 values")},
	} {
		var replies bytes.Buffer
		err := s.serve(bytes.NewReader(pack(c.method, uint32(len(c.request)), c.request)), &replies)
		if want := pack(c.status, uint32(len(c.reply)), c.reply); err != nil || !bytes.Equal(replies.Bytes(), want) {
			t.Errorf("%s: %q and %v, want %q", c.name, &replies, err, want)
		}
	}
}

func TestARequestThatIsCutOffEndsTheServer(t *testing.T) {
	whole := pack(uint32(4), uint32(16), uint64(1), 9.0)
	for length := 1; length < len(whole); length++ {
		if measuringServer().serve(bytes.NewReader(whole[:length]), io.Discard) == nil {
			t.Errorf("%d of %d bytes passed for a request", length, len(whole))
		}
	}
}

func TestRegisteringTooLateIsExplained(t *testing.T) {
	reply := newServer().call(methodDescribe, 0)
	if reply[0] != statusFailed || !strings.Contains(string(reply), "from init") {
		t.Errorf("%q", reply)
	}
}
