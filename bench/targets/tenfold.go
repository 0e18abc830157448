//go:build unix

package main

import (
	"tensormorph/bench/internal/harness"
)

// These take 2 GiB and 20 GiB, and the halves take that as pairs, so that either fits in a page cache of 23 GiB.
var (
	large     = harness.Llama{Layers: 60, Hidden: 4096, Inner: 11264}
	halfSmall = harness.Llama{Layers: 9, Hidden: 2048, Inner: 5632}
	halfLarge = harness.Llama{Layers: 29, Hidden: 4096, Inner: 11264}
)

func init() {
	register(row{4, "tenfold", "index and diff of 20 GiB in all, against 2 GiB", (*bench).tenfold})
}

func (b *bench) tenfold() error {
	if err := b.grow("index", 1, harness.TinyLlama, large); err != nil {
		return err
	}
	return b.grow("diff", 2, halfSmall, halfLarge)
}

// grow also gives the scan's growth, which passes 10 when the large files do not stay in the page cache.
func (b *bench) grow(command string, sides int, smaller, larger harness.Llama) error {
	var work, scan [2]float64 // seconds for each byte
	for i, model := range []harness.Llama{smaller, larger} {
		err := b.withWritten(model, sides, func(files []string) error {
			measured, err := b.withScan(min(b.runs, 5), command, files)
			if err != nil {
				return err
			}
			size := float64(sides) * harness.SizeOf(files[0])
			work[i] = harness.Median(measured.each(func(p pair) float64 { return p.work.Seconds / size }))
			scan[i] = harness.Median(measured.each(func(p pair) float64 { return p.baseline.Seconds / size }))
			show(command+": GiB read", size/gibibyte)
			show(command+": time ÷ the scan's", measured.each(pair.ratio)...)
			atMost(peakLimit, command+": peak memory, MiB", measured.each(pair.peakMebibytes)...)
			return nil
		})
		if err != nil {
			return err
		}
	}
	atMost(12, command+": times as long for 10 times the bytes", 10*work[1]/work[0])
	show(command+": the same for the scan", 10*scan[1]/scan[0])
	return nil
}
