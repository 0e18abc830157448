//go:build unix

// Morph times `tmorph morph` against mergekit and against a plain copy of one input, and reports their peak memory.
//
//	go run ./bench/morph [-mergekit PATH] [-runs 5] [-models FOLDER] [-layers 22] [-width 1]
//
// It writes three BF16 models of 2 GiB: a base and two fine-tunes. -layers and -width make them larger, to show that
// memory stays flat. Every run finds its inputs in the page cache, and no pass cached. tmorph and the copy wait for
// the disk. mergekit does not, and is not charged for it.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tensormorph/bench/internal/harness"
)

// merges are mergekit configurations, which both programs read. They name the models from the models' folder.
var merges = map[string]string{
	"linear": `
merge_method: linear
models:
  - {model: ./a, parameters: {weight: 0.6}}
  - {model: ./b, parameters: {weight: 0.4}}
dtype: bfloat16`,
	"slerp": `
merge_method: slerp
base_model: ./a
models: [{model: ./a}, {model: ./b}]
parameters: {t: 0.4}
dtype: bfloat16`,
	"ties": `
merge_method: ties
base_model: ./base
models:
  - {model: ./a, parameters: {weight: 0.6, density: 0.5}}
  - {model: ./b, parameters: {weight: 0.4, density: 0.5}}
dtype: bfloat16`,
}

var (
	runs         = flag.Int("runs", 5, "runs of tmorph and of the copy, for each method")
	methods      = flag.String("methods", "linear,slerp,ties", "the merges to time")
	mergekit     = flag.String("mergekit", "", "the `path` of mergekit-yaml; without it, only tmorph and the copy are timed")
	mergekitRuns = flag.Int("mergekit-runs", 1, "runs of mergekit with and without its options, for each method")
	tuning       = flag.String("mergekit-options", "--async-write --out-shard-size 200M --lazy-unpickle", "its fastest options")
	models       = flag.String("models", "", "a `folder` that keeps the models for later runs, and takes the output")
	layers       = flag.Int64("layers", harness.TinyLlama.Layers, "the models' layers")
	width        = flag.Int64("width", 1, "a factor for the models' hidden and inner sizes")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "morph:", err)
		os.Exit(2)
	}
}

func run() error {
	if min(int64(*runs), int64(*mergekitRuns), *layers, *width) < 1 {
		return errors.New("every count must be at least 1")
	}
	b, err := newBench()
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.prepare(); err != nil {
		return err
	}
	if err := b.reportFixedCosts(); err != nil {
		return err
	}
	for method := range strings.SplitSeq(*methods, ",") {
		if merges[method] == "" {
			return fmt.Errorf("no merge is called %q", method)
		}
		if err := b.compare(method); err != nil {
			return err
		}
	}
	return nil
}

// bench has absolute paths.
type bench struct {
	models, scratch, mergekit string
	// startUp is the seconds that mergekit takes before it reads its configuration.
	startUp float64
}

func newBench() (b *bench, err error) {
	b = &bench{}
	if *mergekit != "" {
		found, err := exec.LookPath(*mergekit)
		if err != nil {
			return nil, err
		}
		if b.mergekit, err = filepath.Abs(found); err != nil {
			return nil, err
		}
	}
	parent, err := filepath.Abs(cmp.Or(*models, os.TempDir()))
	if err := errors.Join(err, os.MkdirAll(parent, 0o755)); err != nil {
		return nil, err
	}
	b.scratch, err = os.MkdirTemp(parent, "tmorph-bench-")
	if *models == "" {
		parent = b.scratch
	}
	b.models = filepath.Join(parent, fmt.Sprintf("layers-%d-width-%d", *layers, *width))
	return b, err
}

// prepare builds tmorph, and writes the models that are not there yet, and the configurations.
func (b *bench) prepare() error {
	if _, err := harness.Measure(exec.Command("go", "build", "-o", b.scratch, "tensormorph/cmd/tmorph")); err != nil {
		return err
	}
	llama := harness.Llama{Layers: *layers, Hidden: *width * harness.TinyLlama.Hidden, Inner: *width * harness.TinyLlama.Inner}
	for i, name := range []string{"base", "a", "b"} {
		folder, step := filepath.Join(b.models, name), 1e-3
		if name == "base" {
			step = 0
		}
		if _, err := os.Stat(filepath.Join(folder, "config.json")); err == nil {
			continue
		}
		if err := llama.WriteFolder(folder, step, uint64(i)); err != nil {
			return err
		}
	}
	for method, configuration := range merges {
		if err := os.WriteFile(filepath.Join(b.models, method+".yml"), []byte(configuration+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}
