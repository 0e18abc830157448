package plugin_test

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
)

var tile = plugin.Tile{Rows: 2, Cols: 2, MatrixRows: 2, MatrixCols: 2, Values: []float32{1, 2, 3, 4.5}}

func mapTile(ctx context.Context, p *plugin.Plugin) (state []float64, err error) {
	err = p.Call(ctx, plugin.Map, tile.Request(0), func(reply []byte) error {
		for word := range slices.Chunk(reply, 8) {
			state = append(state, math.Float64frombits(binary.LittleEndian.Uint64(word)))
		}
		return nil
	})
	return state, err
}

func wantSum(t *testing.T, p *plugin.Plugin) {
	t.Helper()
	if state, err := mapTile(t.Context(), p); err != nil || !slices.Equal(state, []float64{10.5}) {
		t.Fatalf("%s gave %v, %v", p.Manifest.Name, state, err)
	}
}

func deadlineOf(words string) time.Duration {
	if strings.Contains(words, plugintest.Brief.String()) {
		return plugintest.Brief
	}
	return plugintest.Ample
}

func TestAFaultInACallStopsOnlyThatPlugin(t *testing.T) {
	t.Parallel()
	other := plugintest.LoadFaulty(t, "sound", plugin.Options{})
	for fault, words := range map[string]string{
		"loops":       "it did not answer map within 200ms",
		"recurses":    "it did not answer map within 200ms",
		"traps":       `in map, it trapped (unreachable) after printing "out of \x1b[2J cheese"`,
		"exits":       "in map, it exited with the code 7",
		"eats_memory": "in map, it needed more than its 256 MiB of memory",
		"eats_tables": "in map, it made its sandbox use more than 1024 MiB",
		"bad_room":    "in map, it reserved room outside its memory",
		"bad_pointer": "in map, it pointed to a reply outside its memory",
		"bad_length":  "in map, it pointed to a reply outside its memory",
		"huge_reply":  "in map, it announced a reply of 4294967280 bytes",
		"bad_status":  "in map, it replied with the status 4294967295",
	} {
		t.Run(fault, func(t *testing.T) {
			t.Parallel()
			if fault == "eats_tables" {
				testkit.WithoutRaceDetector(t) // the detector would shadow the table
			}
			var told []error
			p := plugintest.LoadFaulty(t, fault, plugin.Options{
				Deadline: deadlineOf(words),
				Notify:   func(err error) { told = append(told, err) },
			})
			for range 2 {
				_, err := mapTile(t.Context(), p)
				testkit.WantPhrases(t, err, "plugin "+fault+": "+words)
				if !errors.Is(err, plugin.ErrStopped) || !errors.Is(err, p.Problem()) || len(told) != 1 {
					t.Fatalf("got %v, with the problem %v, told as %v", err, p.Problem(), told)
				}
			}
			wantSum(t, other)
		})
	}
}

func TestAFileThatCannotStartIsRefused(t *testing.T) {
	t.Parallel()
	sound, err := os.ReadFile(plugintest.Faulty("sound"))
	if err != nil {
		t.Fatal(err)
	}
	written := func(content string) string {
		path := filepath.Join(t.TempDir(), "plugin.wasm")
		testkit.Write(t, path, []byte(content))
		return path
	}
	for path, words := range map[string]string{
		plugintest.Faulty("loops_at_start"):   "it did not start within 200ms",
		plugintest.Faulty("traps_at_start"):   "it did not start: it trapped (unreachable)",
		plugintest.Faulty("abi_2"):            "it was made for tm-plugin/2, and this tmorph speaks tm-plugin/1",
		plugintest.Faulty("manifest_2"):       "it was made for tm-plugin/2, and this tmorph speaks tm-plugin/1",
		plugintest.Faulty("bad_manifest"):     "its manifest is not the JSON of tm-plugin/1",
		written("#!/bin/sh\n"):                "this is not a WebAssembly module",
		written(string(sound[:len(sound)-9])): "it is not valid WebAssembly",
		written("\x00asm\x01\x00\x00\x00"):    "it is no plugin, for it does not export tm_abi",
		t.TempDir():                           "this is not a plugin",
	} {
		_, err := plugin.Load(t.Context(), path, plugin.Options{Deadline: deadlineOf(words)})
		testkit.WantPhrases(t, err, path+": "+words)
	}
}

func TestAFloodOfOutputIsNeitherKeptNorMixedIntoReplies(t *testing.T) {
	wantSum(t, plugintest.LoadFaulty(t, "floods", plugin.Options{})) // it prints 1 GiB, more than its sandbox could hold
}

func TestAModuleSeesNothingOfTheMachine(t *testing.T) {
	t.Setenv("HF_TOKEN", "not for plugins")
	seen, err := mapTile(t.Context(), plugintest.LoadFaulty(t, "looks_around", plugin.Options{CacheDir: t.TempDir()}))
	if err != nil {
		t.Fatal(err)
	}
	if counts := seen[:5]; slices.Max(counts) > 0 {
		t.Errorf("it counts %v variables, arguments, descriptors, files and bytes of input", counts)
	}
	if clock := time.Unix(int64(seen[5]), 0); time.Since(clock) < 24*time.Hour {
		t.Errorf("it knows that it is %v", clock)
	}
}

func TestALoopHoldsUpNothingAndItsCancellationIsNoFault(t *testing.T) {
	looping, other := plugintest.LoadFaulty(t, "loops", plugin.Options{}), plugintest.LoadFaulty(t, "sound", plugin.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error)
	go func() {
		_, err := mapTile(ctx, looping)
		outcome <- err
	}()
	time.Sleep(20 * time.Millisecond)
	runtime.GC()
	wantSum(t, other)
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) || looping.Problem() != nil {
		t.Fatalf("got %v, with the problem %v", err, looping.Problem())
	}
	if err := looping.Call(t.Context(), plugin.Describe, nil, func([]byte) error { return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedCacheIsCompiledAgain(t *testing.T) {
	t.Parallel()
	options := plugin.Options{CacheDir: t.TempDir()}
	plugintest.LoadFaulty(t, "sound", options)
	sums, _ := filepath.Glob(filepath.Join(options.CacheDir, "*", "*", "*.sum"))
	if len(sums) != 1 {
		t.Fatalf("the cache has the checksums %v", sums)
	}
	path := strings.TrimSuffix(sums[0], ".sum")
	first, _ := os.Stat(path)
	plugintest.LoadFaulty(t, "sound", options)
	if second, _ := os.Stat(path); !os.SameFile(first, second) || !first.ModTime().Equal(second.ModTime()) {
		t.Fatal("a sound cache was not used")
	}

	// After the magic, the version and a count come the functions' places, which wazero itself would believe.
	sound, _ := os.ReadFile(path)
	damaged := slices.Clone(sound)
	damaged[7+int(damaged[6])+4] ^= 0x40
	testkit.Write(t, path, damaged)
	wantSum(t, plugintest.LoadFaulty(t, "sound", options))
	if now, _ := os.ReadFile(path); !slices.Equal(now, sound) {
		t.Error("the damaged file was not replaced")
	}

	wantSum(t, plugintest.LoadFaulty(t, "sound", plugin.Options{CacheDir: path})) // no folder can be made there
}

func TestATileLargerThanThePipeArrivesWhole(t *testing.T) {
	const count = 200_001
	large := plugin.Tile{Rows: 1, Cols: count, Values: make([]float32, count)}
	for i := range large.Values {
		large.Values[i] = float32(i)
	}
	want := binary.LittleEndian.AppendUint64(nil, math.Float64bits(count*(count-1)/2))
	testkit.Check(t, plugintest.LoadFaulty(t, "sound", plugin.Options{}).Call(t.Context(), plugin.Map, large.Request(0), func(reply []byte) error {
		if !slices.Equal(reply, want) {
			t.Errorf("the sum is %x, want %x", reply, want)
		}
		return nil
	}))
}
