//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tensormorph/bench/internal/harness"
)

// hashing is what tmorph reports of reading its inputs for their pins.
type hashing struct{ Bytes, Seconds float64 }

func (b *bench) output() string { return filepath.Join(b.scratch, "output") }

func (b *bench) weights(model string) string {
	return filepath.Join(b.models, model, "model.safetensors")
}

// settle gives every run the same start: no output, no cached pass, an idle disk, and the method's inputs warm.
func (b *bench) settle(method string) error {
	err := errors.Join(os.RemoveAll(b.output()), os.RemoveAll(filepath.Join(b.scratch, "cache", "analysis-results")))
	syscall.Sync()
	for _, model := range []string{"base", "a", "b"} {
		if strings.Contains(merges[method], "./"+model) {
			err = errors.Join(err, copyPlainly(io.Discard, b.weights(model)))
		}
	}
	return err
}

// copyPlainly hides the files' types, so that no file system can share blocks in the place of writing them.
func copyPlainly(to io.Writer, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, 1<<20))
	return err
}

func (b *bench) runCopy(method string) (harness.Cost, error) {
	if err := b.settle(method); err != nil {
		return harness.Cost{}, err
	}
	start := time.Now()
	file, err := os.Create(b.output())
	if err != nil {
		return harness.Cost{}, err
	}
	err = errors.Join(copyPlainly(file, b.weights("a")), file.Sync(), file.Close())
	return harness.Cost{Seconds: time.Since(start).Seconds()}, err
}

func (b *bench) runTmorph(method string) (harness.Cost, error) {
	if err := b.settle(method); err != nil {
		return harness.Cost{}, err
	}
	cost, hashed, err := b.tmorph(method, b.output())
	if err == nil && hashed.Bytes > 0 {
		err = errors.New("tmorph hashed its inputs again")
	}
	return cost, errors.Join(err, b.checkOutput())
}

func (b *bench) tmorph(method, output string) (harness.Cost, hashing, error) {
	var printed bytes.Buffer
	command := exec.Command(filepath.Join(b.scratch, "tmorph"), "morph", method+".yml", "-o", output, "--json")
	command.Dir, command.Stdout = b.models, &printed
	command.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "TMORPH_CACHE="+filepath.Join(b.scratch, "cache"))
	cost, err := harness.Measure(command)
	if err != nil {
		return cost, hashing{}, err
	}
	var outcome struct{ Hashing hashing }
	err = json.Unmarshal(printed.Bytes(), &outcome)
	return cost, outcome.Hashing, err
}

func (b *bench) runMergekit(method, options string) (harness.Cost, error) {
	if err := b.settle(method); err != nil {
		return harness.Cost{}, err
	}
	// The models have no tokenizer.
	cost, err := b.mergekitYAML(append(strings.Fields(options), "--no-copy-tokenizer", method+".yml", b.output())...)
	return cost, errors.Join(err, b.checkOutput())
}

func (b *bench) mergekitYAML(args ...string) (harness.Cost, error) {
	command := exec.Command(b.mergekit, args...)
	// An installation may have no bytecode, and be unable to save any, which would slow every start severalfold.
	bytecode := "PYTHONPYCACHEPREFIX=" + filepath.Join(filepath.Dir(b.models), "bytecode")
	command.Dir, command.Env = b.models, append(os.Environ(), "HF_HUB_OFFLINE=1", "PYTHONDONTWRITEBYTECODE=", bytecode)
	return harness.Measure(command)
}

// checkOutput keeps a run that wrote less, or another type, out of the figures.
func (b *bench) checkOutput() error {
	if ratio := harness.SizeOf(b.output()) / harness.SizeOf(b.weights("a")); ratio < 0.999 || ratio > 1.001 {
		return errors.New("the output does not have the size of an input")
	}
	return nil
}
