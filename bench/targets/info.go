//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"

	"tensormorph/bench/internal/harness"
)

func init() {
	register(row{5, "info", "1.04 trillion parameters in 70,824 tensors and 62 sparse files, which hold zeros", (*bench).info})
}

// info times the whole process against that of the script, and then against only its work. Both list to the null device.
func (b *bench) info() error {
	model := filepath.Join(b.folder, "model")
	if err := harness.Trillion.WriteSparse(model); err != nil {
		return err
	}
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer nowhere.Close()
	for _, arguments := range [][]string{{"info"}, {"info", "--json"}} {
		list := func() (harness.Cost, error) {
			command := b.command(append(arguments, model)...)
			command.Stdout = nowhere
			return harness.Measure(command)
		}
		whole, err := inTurn(b.runs, func() (harness.Cost, error) { return harness.Measure(b.scriptCommand("list_names.py", model)) }, list)
		if err != nil {
			return err
		}
		measured, err := inTurn(b.runs, func() (harness.Cost, error) { return b.script("list_names.py", model) }, list)
		if err != nil {
			return err
		}
		label := strings.Join(arguments, " ")
		show(label+": ms", measured.each(pair.milliseconds)...)
		atMost(1, label+": time ÷ safetensors'", whole.each(pair.ratio)...)
		atMost(1, label+": the same, Python's start excluded", measured.each(pair.ratio)...)
		atMost(peakLimit, label+": peak memory, MiB", measured.each(pair.peakMebibytes)...)
	}
	return nil
}

func (p pair) milliseconds() float64 { return 1000 * p.work.Seconds }
