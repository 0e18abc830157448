// Filter times TQL filters over a model of many indexed tensors against parsing that model's header, in one run.
// It exits 1 if a filter takes longer.
//
//	go run ./bench/filter [-tensors 100000] [-runs 9]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"tensormorph/bench/internal/harness"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

var filters = []string{
	`layer.type == "attention" and tensor.absmax > 10`,
	`tensor.absmax / tensor.rms > 2.5 or tensor.nan_count > 0`,
	`tensor.name like "*.up_proj.*" and layer.index in 10..20 and tensor.kurtosis > 3`,
	`tensor.rms > 0`,
}

var errSlower = errors.New("a filter took longer than parsing the header")

func main() {
	tensors, runs := flag.Int("tensors", 100_000, "tensors in the model"), flag.Int("runs", 9, "rounds of timing")
	flag.Parse()
	if err := run(context.Background(), *tensors, max(*runs, 1)); err != nil {
		fmt.Fprintln(os.Stderr, "filter:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, tensors, runs int) error {
	folder, err := os.MkdirTemp("", "tmorph-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "model.safetensors")
	if err := os.WriteFile(path, mixtureOfExperts(tensors), 0o600); err != nil {
		return err
	}
	w := workspace.New(workspace.Settings{CacheDir: filepath.Join(folder, "cache")}, nil)
	defer w.Close()
	m, err := w.Open(ctx, path)
	if err != nil {
		return err
	}
	if err := m.Index(ctx, m.Graph.Tensors()); err != nil {
		return err
	}
	return compare(ctx, m, path, runs)
}

// mixtureOfExperts has Qwen-MoE's names, 256 experts to a layer, and tiny tensors.
func mixtureOfExperts(count int) []byte {
	var names []string
	for layer := 0; len(names) < count; layer++ {
		for _, role := range []string{"q", "k", "v", "o"} {
			names = append(names, fmt.Sprintf("model.layers.%d.self_attn.%s_proj.weight", layer, role))
		}
		for expert := range 256 {
			for _, role := range []string{"gate", "up", "down"} {
				names = append(names, fmt.Sprintf("model.layers.%d.mlp.experts.%d.%s_proj.weight", layer, expert, role))
			}
		}
	}
	tensors := make([]testkit.Tensor, count)
	for i := range tensors {
		values := testkit.Normal(uint64(i), 16)
		if i%7 == 0 {
			values[0] = 20
		}
		tensors[i] = testkit.F32(names[i], []int64{4, 4}, values...)
	}
	return testkit.Safetensors(tensors...)
}

func compare(ctx context.Context, m *workspace.Model, path string, runs int) error {
	fmt.Printf("%d indexed tensors, %d rounds: median milliseconds, and filter ÷ parse (lowest to highest)\n",
		m.Graph.Root.Tensors, runs)
	fmt.Printf("%7s %7s  %-20s %8s\n", "parse", "filter", "ratio", "matches")
	var outcome error
	for _, filter := range filters {
		var parsing, filtering, ratios []float64
		var matches int
		for round := range runs {
			parsed, err := timed(func() error { return parseHeader(ctx, path) })
			if err != nil {
				return err
			}
			// The comment makes each text new, so that no answer is remembered.
			filtered, err := timed(func() error {
				state, err := m.FilterState(ctx, fmt.Sprintf("%s # %d", filter, round), m.Graph.Root)
				if matches = state.Matches; state.Problem != nil || state.Undecided > 0 {
					return fmt.Errorf("%s was not decided: %+v", filter, state)
				}
				return err
			})
			if err != nil {
				return err
			}
			parsing, filtering, ratios = append(parsing, parsed), append(filtering, filtered), append(ratios, filtered/parsed)
		}
		fmt.Printf("%7.1f %7.1f  %.2f (%.2f to %.2f)  %8d  %s\n",
			harness.Median(parsing), harness.Median(filtering), harness.Median(ratios), slices.Min(ratios), slices.Max(ratios), matches, filter)
		if harness.Median(ratios) >= 1 {
			outcome = errSlower
		}
	}
	return outcome
}

// parseHeader is the container's reader alone, without the building of the graph.
func parseHeader(ctx context.Context, path string) error {
	file, err := storage.OpenLocal(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = safetensors.Read(ctx, file)
	return err
}

func timed(work func() error) (milliseconds float64, err error) {
	runtime.GC()
	start := time.Now()
	err = work()
	return time.Since(start).Seconds() * 1000, err
}
