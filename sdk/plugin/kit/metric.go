package kit

import (
	"encoding/binary"
	"fmt"
)

// Tile is a block of one of a tensor's matrices. It is valid only during the call that is given it.
type Tile struct {
	// Values holds Rows × Cols values, row by row, NaN and Inf included.
	Values     []float32
	Rows, Cols int
	// FirstRow and FirstCol place the tile in its matrix.
	FirstRow, FirstCol     int64
	MatrixRows, MatrixCols int64
}

// Bits is Values as their IEEE 754 encodings. In WebAssembly it is much faster than math.Float32bits.
func (t Tile) Bits() []uint32 { return view[uint32](t.Values) }

// Metric is a figure of a tensor, computed a tile at a time. Tiles go to several instances of the plugin, so all
// that a figure depends on must be in its state, and nothing in a global variable.
type Metric struct {
	// ID is the figure's name in queries and JSON: lower-case letters, digits and underscores.
	ID          string `json:"id"`
	Label       string `json:"label"`
	Unit        string `json:"unit,omitempty"`
	Explanation string `json:"explanation"`
	// Companion is the id of the figure that this one is best read beside.
	Companion string `json:"companion,omitempty"`
	// State is how many numbers sum up a part of a tensor.
	State int `json:"state"`

	// Map sums up a tile in state, which starts as zeros.
	Map func(tile Tile, state []float64) `json:"-"`
	// Merge changes state to cover other's part too. It must be associative. If it is nil, states are added.
	Merge func(state, other []float64) `json:"-"`
	// Finish turns the whole tensor's state into the figure. NaN means undefined.
	Finish func(state []float64) float64 `json:"-"`
}

// Shading is a way to colour a heatmap.
type Shading struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Explanation string `json:"explanation"`
	// Signed asks for a diverging colour map.
	Signed bool `json:"signed"`

	// Shade replaces each of the tile's values with the number to draw.
	Shade func(tile Tile) `json:"-"`
}

const (
	tileHeaderSize  = 48
	stateHeaderSize = 8
)

func (m Metric) install(s *server) {
	metrics := enlist(s, "metrics", m)
	s.handlers[methodMap] = numbered(metrics, Metric.mapTile)
	s.handlers[methodMerge] = numbered(metrics, Metric.merge)
	s.handlers[methodFinish] = numbered(metrics, Metric.finish)
}

func (shading Shading) install(s *server) {
	s.handlers[methodShade] = numbered(enlist(s, "shadings", shading), Shading.shade)
}

// numbered hands a request to the entry of the list whose number it begins with.
func numbered[T any](list []T, handle func(T, []byte) ([]byte, error)) handler {
	return func(request []byte) ([]byte, error) {
		if len(request) < stateHeaderSize {
			return nil, fmt.Errorf("a request of %d bytes is too short", len(request))
		}
		number := binary.LittleEndian.Uint32(request)
		if number >= uint32(len(list)) {
			return nil, fmt.Errorf("number %d was asked for, of %d", number, len(list))
		}
		return handle(list[number], request)
	}
}

func (m Metric) mapTile(request []byte) ([]byte, error) {
	tile, err := readTile(request)
	if err != nil {
		return nil, err
	}
	state := make([]float64, m.State)
	m.Map(tile, state)
	return view[byte](state), nil
}

func (m Metric) merge(request []byte) ([]byte, error) {
	states, err := m.readStates(request, 2)
	if err != nil {
		return nil, err
	}
	state, other := states[:m.State:m.State], states[m.State:]
	if m.Merge != nil {
		m.Merge(state, other)
		return view[byte](state), nil
	}
	for i := range state {
		state[i] += other[i]
	}
	return view[byte](state), nil
}

func (m Metric) finish(request []byte) ([]byte, error) {
	state, err := m.readStates(request, 1)
	if err != nil {
		return nil, err
	}
	return view[byte]([]float64{m.Finish(state)}), nil
}

func (m Metric) readStates(request []byte, count int) ([]float64, error) {
	if want := stateHeaderSize + 8*count*m.State; len(request) != want {
		return nil, fmt.Errorf("%s wants a request of %d bytes, not %d", m.ID, want, len(request))
	}
	return view[float64](request[stateHeaderSize:]), nil
}

func (shading Shading) shade(request []byte) ([]byte, error) {
	tile, err := readTile(request)
	if err != nil {
		return nil, err
	}
	shading.Shade(tile)
	return view[byte](tile.Values), nil
}

func readTile(request []byte) (Tile, error) {
	if len(request) < tileHeaderSize {
		return Tile{}, fmt.Errorf("a request of %d bytes is too short for a tile", len(request))
	}
	le := binary.LittleEndian
	tile := Tile{
		Rows:       int(le.Uint32(request[4:])),
		Cols:       int(le.Uint32(request[8:])),
		FirstRow:   int64(le.Uint64(request[16:])),
		FirstCol:   int64(le.Uint64(request[24:])),
		MatrixRows: int64(le.Uint64(request[32:])),
		MatrixCols: int64(le.Uint64(request[40:])),
		Values:     view[float32](request[tileHeaderSize:]),
	}
	if len(tile.Values) != tile.Rows*tile.Cols {
		return Tile{}, fmt.Errorf("a tile of %d × %d came with %d values", tile.Rows, tile.Cols, len(tile.Values))
	}
	return tile, nil
}
