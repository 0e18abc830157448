//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tensormorph/bench/internal/harness"
)

const (
	peakLimit = 256 // MiB
	// noise moves each value of a model's twin by 1% of σ, as a fine-tune might.
	noise = 0.0002
)

// twoGibibytes is a model of about that size in each type.
var twoGibibytes = []harness.Llama{
	{Layers: 22, Hidden: 2048, Inner: 5632, DType: "BF16"},
	{Layers: 22, Hidden: 2048, Inner: 5632, DType: "F16"},
	{Layers: 9, Hidden: 2048, Inner: 5632, DType: "F32"},
}

func init() {
	register(row{1, "index", "tmorph index with an empty cache, against a bare scan of the warm file", (*bench).index})
	register(row{2, "torch", "tmorph index against torch scripts, whose imports are not timed", (*bench).torch})
	register(row{3, "diff", "tmorph diff with an empty cache, against a bare scan of both files", (*bench).diff})
}

// byKernels picks the limit for the kernels that this processor runs.
func byKernels(withAVX512, otherwise float64) float64 {
	if strings.Contains(kernels(), "AVX-512") {
		return withAVX512
	}
	return otherwise
}

func (b *bench) index() error {
	return b.forEachModel(twoGibibytes, 1, func(label string, files []string) error {
		if err := b.againstScan(byKernels(2, 2.5), label, "index", files); err != nil {
			return err
		}
		atMost(1, label+": the index, % of the file", 100*harness.SizeOf(b.cache())/harness.SizeOf(files[0]))
		return nil
	})
}

func (b *bench) diff() error {
	return b.forEachModel(twoGibibytes, 2, func(label string, files []string) error {
		return b.againstScan(byKernels(1.3, 1.6), label, "diff", files)
	})
}

func (b *bench) torch() error {
	return b.forEachModel(twoGibibytes[:1], 1, func(label string, files []string) error {
		against := func(method string) (pairs, error) {
			return inTurn(min(b.runs, 3),
				func() (harness.Cost, error) { return b.script("torch_stats.py", method, files[0]) },
				func() (harness.Cost, error) { return b.afresh("index", files[0]) })
		}
		chunks, err := against("chunks")
		if err != nil {
			return err
		}
		atLeast(5, label+": times as fast as torch in chunks", chunks.each(pair.speedUp)...)
		patterns, err := against("patterns")
		if err != nil {
			return err
		}
		show(label+": times as fast as counting bit patterns", patterns.each(pair.speedUp)...)
		return nil
	})
}

func (b *bench) againstScan(limit float64, label, command string, files []string) error {
	measured, err := b.withScan(b.runs, command, files)
	if err != nil {
		return err
	}
	var size float64
	for _, file := range files {
		size += harness.SizeOf(file) / gibibyte
	}
	atMost(limit, label+": time ÷ the scan's", measured.each(pair.ratio)...)
	show(label+": scan, GiB/s", measured.each(func(p pair) float64 { return size / p.baseline.Seconds })...)
	show(label+": "+command+", GiB/s", measured.each(func(p pair) float64 { return size / p.work.Seconds })...)
	atMost(peakLimit, label+": peak memory, MiB", measured.each(pair.peakMebibytes)...)
	return nil
}

func (b *bench) withScan(runs int, command string, files []string) (pairs, error) {
	return inTurn(runs,
		func() (harness.Cost, error) { return harness.Measure(exec.Command(b.scan, files...)) },
		func() (harness.Cost, error) { return b.afresh(append([]string{command}, files...)...) })
}

// forEachModel visits the user's files, or else each of the models in turn: alone, or with its twin if sides is 2.
func (b *bench) forEachModel(models []harness.Llama, sides int, visit func(label string, files []string) error) error {
	if b.model != "" {
		if sides == 2 && b.other == "" {
			return errors.New("-model needs -other here")
		}
		return visit(fmt.Sprintf("%.0f MiB", harness.SizeOf(b.model)/mebibyte), []string{b.model, b.other}[:sides])
	}
	for _, model := range models {
		if err := b.withWritten(model, sides, func(files []string) error { return visit(model.DType, files) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) withWritten(model harness.Llama, sides int, use func(files []string) error) error {
	files := make([]string, sides)
	for side := range files {
		files[side] = filepath.Join(b.folder, fmt.Sprintf("side-%d.safetensors", side))
		defer os.Remove(files[side])
		if err := model.WriteWeights(files[side], float64(side)*noise, 3); err != nil {
			return err
		}
	}
	return use(files)
}
