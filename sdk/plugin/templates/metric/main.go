// A Tensormorph plugin that adds a figure. This is the only file to edit.
package main

import (
	"math"

	"tensormorph/sdk/plugin/kit"
)

func init() {
	kit.Register(
		kit.Plugin{Name: "my-plugin", Version: "0.1.0", About: "Measures how many of a tensor's values are positive."},
		kit.Metric{
			ID:          "my_plugin", // queries and JSON call it plugin.my_plugin
			Label:       "Share positive",
			Explanation: "The share of the finite values that lie above zero.",
			Companion:   "mean", // the figure to read beside it
			State:       stateSize,
			Map:         mapTile,
			Merge:       merge,
			Finish:      finish,
		},
		// More metrics may follow, and a kit.Shading.
	)
}

// The state is the few numbers that sum up a part of a tensor.
const (
	count = iota
	total
	stateSize
)

// mapTile sums up one tile. The state starts as zeros.
func mapTile(tile kit.Tile, state []float64) {
	for _, value := range tile.Values {
		x := float64(value)
		if math.IsNaN(x) || math.IsInf(x, 0) {
			continue // as every built-in figure does
		}
		state[count]++
		if x > 0 {
			state[total]++
		}
	}
}

// merge makes state cover other's part too. It must not matter how the parts are grouped: keep sums, counts and
// extremes here, and leave ratios to finish.
func merge(state, other []float64) {
	state[count] += other[count]
	state[total] += other[total]
}

// finish turns the whole tensor's state into the figure. NaN, as from 0 ÷ 0, means undefined.
func finish(state []float64) float64 {
	return state[total] / state[count]
}

// main runs only in a native build.
func main() { kit.Main() }
