package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
)

// vitals are what a process holds. Files is 0 on a system that does not list them.
type vitals struct{ Heap, Goroutines, Files, Models int }

func measureSelf() vitals {
	// The collector closes a file that was lost, so the count comes first.
	files, _ := os.ReadDir("/dev/fd")
	// Pooled buffers outlive one collection.
	runtime.GC()
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return vitals{Heap: int(live[0].Value.Uint64()), Goroutines: runtime.NumGoroutine(), Files: len(files)}
}

// fewestSamples is what it takes to tell growth from the filling of caches.
const fewestSamples = 9

// growthIn compares the least of the last third of a run with that of the middle third, since a leak raises the floor
// and a request in flight does not. The first third is for filling the caches.
func growthIn(samples []vitals) error {
	if len(samples) < fewestSamples {
		return nil
	}
	third := len(samples) / 3
	middle, last := samples[len(samples)-2*third:len(samples)-third], samples[len(samples)-third:]
	var err error
	for _, resource := range []struct {
		name string
		of   func(vitals) int
		// noise is about what the models that come and go hold.
		noise int
	}{
		{"bytes of live heap", func(v vitals) int { return v.Heap }, 4 << 20},
		{"goroutines", func(v vitals) int { return v.Goroutines }, 20},
		{"open files", func(v vitals) int { return v.Files }, 20},
		{"open models", func(v vitals) int { return v.Models }, 8},
	} {
		if before, after := least(middle, resource.of), least(last, resource.of); after > before+before/10+resource.noise {
			err = errors.Join(err, fmt.Errorf("the server has grown from %d to %d %s", before, after, resource.name))
		}
	}
	return err
}

func least(samples []vitals, of func(vitals) int) int {
	var values []int
	for _, sample := range samples {
		values = append(values, of(sample))
	}
	return slices.Min(values)
}
