//go:build unix

// Plugin times metrics in the sandbox against the same loops in plain Go, in one run and one tile at a time. The
// sandbox's time includes handing each tile over and getting its state back. It exits 1 if a ratio is above 5.
//
//	go run ./bench/plugin [-tile 262144] [-runs 15]
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"tensormorph/bench/internal/harness"
	"tensormorph/bench/plugin/loops"
	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
)

const (
	values    = 1 << 23
	mostRatio = 5
)

type contest struct {
	name, source string
	loop         func(values []float32, state []float64)
}

var contests = []contest{
	{"exponent entropy (the example)", "tensormorph/sdk/plugin/examples/floats", loops.CountExponents},
	{"mean square", "tensormorph/bench/plugin/plain", loops.SumSquares},
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == plugin.SandboxCommand {
		os.Exit(plugin.ServeSandbox())
	}
	tile, runs := flag.Int("tile", 1<<18, "values in a tile, by default as the engine sends them"), flag.Int("runs", 15, "rounds of timing")
	flag.Parse()
	tiles := slices.Collect(slices.Chunk(testkit.Normal(1, values), max(*tile, 1)))
	fmt.Printf("%-32s %12s %12s   %s\n", "Millions of values a second", "plain Go", "sandbox", "ratio of times: median (range)")
	var err error
	for _, c := range contests {
		err = errors.Join(err, c.run(context.Background(), tiles, max(*runs, 1)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "plugin:", err)
		os.Exit(1)
	}
}

func (c contest) load(ctx context.Context) (*plugin.Plugin, error) {
	folder, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	module := filepath.Join(folder, "metric.wasm")
	build := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-o", module, c.source)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if _, err := harness.Measure(build); err != nil {
		return nil, err
	}
	return plugin.Load(ctx, module, plugin.Options{})
}

func (c contest) run(ctx context.Context, tiles [][]float32, runs int) error {
	p, err := c.load(ctx)
	if err != nil {
		return err
	}
	defer p.Close()
	var plain, sandboxed, ratios []float64
	for range runs {
		start := time.Now()
		want := c.inGo(tiles, p.Manifest.Metrics[0].State)
		between := time.Now()
		got, err := inSandbox(ctx, p, tiles)
		if err != nil {
			return err
		}
		goTime, sandboxTime := between.Sub(start).Seconds(), time.Since(between).Seconds()
		// Some processors fuse a product and a sum, which WebAssembly never does.
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }) {
			return fmt.Errorf("%s: the two loops give different states", c.name)
		}
		plain, sandboxed = append(plain, values/1e6/goTime), append(sandboxed, values/1e6/sandboxTime)
		ratios = append(ratios, sandboxTime/goTime)
	}
	fmt.Printf("%-32s %12.0f %12.0f %s\n", c.name, harness.Median(plain), harness.Median(sandboxed), harness.Spread(ratios))
	if harness.Median(ratios) > mostRatio {
		return fmt.Errorf("%s takes more than %d times as long in the sandbox", c.name, mostRatio)
	}
	return nil
}

// inGo returns the tiles' states, one after another.
func (c contest) inGo(tiles [][]float32, stateSize int) []float64 {
	states := make([]float64, len(tiles)*stateSize)
	for i, tile := range tiles {
		c.loop(tile, states[i*stateSize:][:stateSize])
	}
	return states
}

func inSandbox(ctx context.Context, p *plugin.Plugin, tiles [][]float32) (states []float64, err error) {
	keep := func(reply []byte) error {
		for word := range slices.Chunk(reply, 8) {
			states = append(states, math.Float64frombits(binary.LittleEndian.Uint64(word)))
		}
		return nil
	}
	for _, row := range tiles {
		tile := plugin.Tile{Rows: 1, Cols: len(row), MatrixRows: 1, MatrixCols: int64(len(row)), Values: row}
		if err := p.Call(ctx, plugin.Map, tile.Request(0), keep); err != nil {
			return nil, err
		}
	}
	return states, nil
}
