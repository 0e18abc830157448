// Plain is a plugin around the benchmark's simplest loop.
package main

import (
	"tensormorph/bench/plugin/loops"
	"tensormorph/sdk/plugin/kit"
)

func init() {
	kit.Register(kit.Plugin{Name: "plain", Version: "1"}, kit.Metric{
		ID: "mean_square", Label: "Mean square", State: 2,
		Map:    func(tile kit.Tile, state []float64) { loops.SumSquares(tile.Values, state) },
		Finish: func(state []float64) float64 { return state[1] / state[0] },
	})
}

func main() { kit.Main() }
