//go:build unix

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"time"

	"tensormorph/internal/api"
)

const (
	frameMilliseconds = 1000.0 / 60
	// pointerPause lies between two requests. Without it they would keep the indexing off the cores.
	pointerPause = 3 * time.Millisecond
	// One launch gives at most mostRounds of each kind of request, and launches are repeated for roundsPerRun a run.
	mostRounds, roundsPerRun = 100, 25
	// coarseLevel is that of a matrix of 4096 × 4096 values that fills a window.
	coarseLevel = 2
	coarseSide  = api.PatchSide << coarseLevel
)

func init() {
	register(row{7, "latency", "requests to tmorph open while it indexes, against the same once it is idle", (*bench).latency})
}

// requestKinds each make a request within a square of coarseSide values.
var requestKinds = []struct {
	label string
	path  func(at square) string
}{
	{"scalar", func(at square) string { return fmt.Sprintf("scalar?node=%s&row=%d&col=%d", at.node, at.row, at.col) }},
	{"tile of 256 × 256 values", func(at square) string { return at.patch(0) }},
	{"tile of 1024 × 1024 values", func(at square) string { return at.patch(coarseLevel) }},
}

// square is a place in a tensor. Each is visited once in a launch, so no tile comes from a cache.
type square struct {
	node     string
	row, col int64
}

func (s square) patch(level int) string {
	side := int64(api.PatchSide) << level
	return fmt.Sprintf("patch?node=%s&rowLevel=%d&colLevel=%[2]d&y=%d&x=%d", s.node, level, s.row/side, s.col/side)
}

// round is the milliseconds that each kind of request took.
type round []float64

func (b *bench) latency() error {
	return b.forEachModel(twoGibibytes[:1], 1, func(label string, files []string) error {
		// This warms the page cache.
		if _, err := b.afresh("index", files[0]); err != nil {
			return err
		}
		var busy, idle []round
		for len(busy) < b.runs*roundsPerRun {
			whileBusy, whileIdle, err := b.launchAndAsk(files[0])
			if err != nil {
				return err
			}
			busy, idle = append(busy, whileBusy...), append(idle, whileIdle...)
		}
		fmt.Printf("  %s: %d requests of each kind while it indexes, and as many after\n", label, len(busy))
		for i, kind := range requestKinds {
			show(kind.label+": idle p95, ms", p95(idle, i))
			atMost(max(3*p95(idle, i), frameMilliseconds), kind.label+": p95 while indexing, ms", p95(busy, i))
		}
		return nil
	})
}

func p95(rounds []round, kind int) float64 {
	times := make([]float64, len(rounds))
	for i, measured := range rounds {
		times[i] = measured[kind]
	}
	slices.Sort(times)
	return times[(95*len(times)+99)/100-1]
}

// launchAndAsk starts a workbench with an empty cache. A round counts as busy only if the indexing outlasts it.
func (b *bench) launchAndAsk(file string) (busy, idle []round, err error) {
	if err := os.RemoveAll(b.cache()); err != nil {
		return nil, nil, err
	}
	v := visit{}
	if v.server, err = b.serve(); err != nil {
		return nil, nil, err
	}
	defer v.server.stop()
	if err := v.open(file); err != nil {
		return nil, nil, err
	}
	for isIndexing := true; isIndexing; {
		var measured round
		if len(busy) < min(mostRounds, len(v.squares)-1) {
			measured, err = v.nextRound()
		}
		time.Sleep(pointerPause)
		if err == nil {
			isIndexing, err = v.isIndexing()
		}
		if err != nil {
			return nil, nil, err
		}
		if isIndexing && measured != nil {
			busy = append(busy, measured)
		}
	}
	if len(busy) == 0 {
		return nil, nil, errors.New("the model is too small: it was indexed before a request could be timed")
	}
	for range busy {
		measured, err := v.nextRound()
		if err != nil {
			return nil, nil, err
		}
		idle = append(idle, measured)
	}
	return busy, idle, nil
}

// visit is one launch of the workbench, with one open model.
type visit struct {
	server  *liveServer
	routes  string
	squares []square // those not yet asked about
}

func (v *visit) open(file string) error {
	var opened api.Model
	if err := v.server.call("open", map[string]string{"ref": file}, &opened); err != nil {
		return err
	}
	v.routes = "models/" + opened.ID + "/"
	var table api.Table
	if err := v.server.call(v.routes+"table?limit=200", nil, &table); err != nil {
		return err
	}
	for _, listed := range table.Rows {
		if shape := listed.Node.Shape; len(shape) == 2 {
			across := shape[1] / coarseSide
			for i := range shape[0] / coarseSide * across {
				at := square{url.QueryEscape(listed.Node.Name), i / across * coarseSide, i % across * coarseSide}
				v.squares = append(v.squares, at)
			}
		}
	}
	rand.Shuffle(len(v.squares), func(i, j int) { v.squares[i], v.squares[j] = v.squares[j], v.squares[i] })
	return nil
}

func (v *visit) nextRound() (round, error) {
	var measured round
	at := v.squares[0]
	v.squares = v.squares[1:]
	for _, kind := range requestKinds {
		time.Sleep(pointerPause)
		start := time.Now()
		if err := v.server.call(v.routes+kind.path(at), nil, nil); err != nil {
			return nil, err
		}
		measured = append(measured, 1000*time.Since(start).Seconds())
	}
	return measured, nil
}

func (v *visit) isIndexing() (bool, error) {
	var status api.Status
	if err := v.server.call("status", nil, &status); err != nil {
		return false, err
	}
	opened := status.Models[0]
	if opened.Problem != nil {
		return false, errors.New(opened.Problem.Cause)
	}
	return opened.Health.Indexed+opened.Health.Unreadable < opened.Tensors, nil
}
