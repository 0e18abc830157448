package plugintest

import (
	"encoding/binary"
	"testing"

	"tensormorph/internal/plugin"
)

// Statistic is a plugin with one metric, and perhaps a shading, as functions of numbers rather than of bytes.
type Statistic struct {
	plugin.Metric
	Map    func(tile plugin.Tile) []float64
	Merge  func(a, b []float64) []float64
	Finish func(state []float64) float64
	// Shade, if set, is the shading whose id is the metric's with _shade after it.
	Shade func(tile plugin.Tile) []float32
}

// Mean is the metric "average", of all values. Its shading takes from each value the first of its tile.
func Mean() Statistic {
	return Statistic{
		Metric: plugin.Metric{ID: "average", Label: "Average", Explanation: "The mean again.", Companion: "mean", State: 2},
		Map: func(tile plugin.Tile) []float64 {
			sum := 0.0
			for _, value := range tile.Values {
				sum += float64(value)
			}
			return []float64{sum, float64(len(tile.Values))}
		},
		Merge:  func(a, b []float64) []float64 { return []float64{a[0] + b[0], a[1] + b[1]} },
		Finish: func(state []float64) float64 { return state[0] / state[1] },
		Shade: func(tile plugin.Tile) (shaded []float32) {
			for _, value := range tile.Values {
				shaded = append(shaded, value-tile.Values[0])
			}
			return shaded
		},
	}
}

// Plugin is named after the metric.
func (s Statistic) Plugin(t testing.TB) *plugin.Plugin {
	t.Helper()
	manifest := plugin.Manifest{Name: s.ID, Metrics: []plugin.Metric{s.Metric}}
	if s.Shade != nil {
		manifest.Shadings = []plugin.Shading{{ID: s.ID + "_shade", Label: "Shade"}}
	}
	const stateHeader = 8
	return New(t, manifest, func(method plugin.Method, request []byte) ([]byte, error) {
		switch method {
		case plugin.Map:
			return binary.Append(nil, binary.LittleEndian, s.Map(tileIn(request)))
		case plugin.Merge:
			states := numbersIn[float64](request[stateHeader:])
			return binary.Append(nil, binary.LittleEndian, s.Merge(states[:s.State], states[s.State:]))
		case plugin.Finish:
			return binary.Append(nil, binary.LittleEndian, s.Finish(numbersIn[float64](request[stateHeader:])))
		case plugin.Shade:
			return binary.Append(nil, binary.LittleEndian, s.Shade(tileIn(request)))
		}
		return nil, plugin.ErrNoMethod
	})
}

func tileIn(request []byte) plugin.Tile {
	words, longs := numbersIn[uint32](request[:16]), numbersIn[int64](request[16:48])
	return plugin.Tile{
		Rows: int(words[1]), Cols: int(words[2]), FirstRow: longs[0], FirstCol: longs[1],
		MatrixRows: longs[2], MatrixCols: longs[3], Values: numbersIn[float32](request[48:]),
	}
}

func numbersIn[T uint32 | int64 | float32 | float64](data []byte) []T {
	numbers := make([]T, len(data)/binary.Size(T(0)))
	_, _ = binary.Decode(data, binary.LittleEndian, numbers) // they were counted to fit
	return numbers
}
