//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tensormorph/bench/internal/harness"
	"tensormorph/internal/api"
)

// manySmall has as many tensors as harness.Trillion. They are small, so that indexing them takes seconds.
var manySmall = harness.MoE{Layers: 61, Experts: 384, Hidden: 512, Inner: 4}

func init() {
	register(row{8, "reopen", "from launch to the first overview of a finished index, against tmorph opening headers", (*bench).reopen})
}

func (b *bench) reopen() error {
	dense, sparse := filepath.Join(b.folder, "dense"), filepath.Join(b.folder, "sparse")
	if err := harness.TinyLlama.WriteFolder(dense, 0, 3); err != nil {
		return err
	}
	if err := manySmall.WriteSparse(sparse); err != nil {
		return err
	}
	if err := b.reopenOne("2 GiB, 201 tensors", dense); err != nil {
		return err
	}
	return b.reopenOne("70,824 sparse tensors", sparse)
}

func (b *bench) reopenOne(label, model string) error {
	index := b.command("index", model)
	index.Stdout = io.Discard
	if _, err := harness.Measure(index); err != nil {
		return err
	}
	var complete []float64
	measured, err := inTurn(b.runs,
		func() (harness.Cost, error) { return b.openHeaders(model) },
		func() (harness.Cost, error) {
			first, all, err := b.openOverview(model)
			complete = append(complete, 1000*all.Seconds())
			return harness.Cost{Seconds: first.Seconds()}, err
		})
	if err != nil {
		return err
	}
	show(label+": first overview, ms", measured.each(pair.milliseconds)...)
	atMost(2, label+": time ÷ the headers'", measured.each(pair.ratio)...)
	show(label+": every tensor's figures, ms", complete[1:]...)
	return nil
}

// openHeaders is the time from launch to the answer of "open", with no index.
func (b *bench) openHeaders(model string) (harness.Cost, error) {
	bare := *b
	bare.folder = filepath.Join(b.folder, "bare")
	if err := os.RemoveAll(bare.folder); err != nil {
		return harness.Cost{}, err
	}
	start := time.Now()
	server, err := bare.serve()
	if err != nil {
		return harness.Cost{}, err
	}
	defer server.stop()
	err = server.call("open", api.Choice{Ref: model}, nil)
	return harness.Cost{Seconds: time.Since(start).Seconds()}, err
}

// openOverview makes the requests that the workbench needs to show the Outliner and the shaded table of the first
// hundred tensors. Then it waits for the rest of the index's figures, which the totals of the whole model take.
func (b *bench) openOverview(model string) (first, all time.Duration, err error) {
	start := time.Now()
	server, err := b.serve()
	if err != nil {
		return 0, 0, err
	}
	defer server.stop()
	var opened api.Model
	var table api.Table
	call := func(route string, into any) {
		if err == nil {
			err = server.call(route, nil, into)
		}
	}
	err = server.call("open", api.Choice{Ref: model}, &opened)
	routes := "models/" + opened.ID + "/"
	call(routes+"detail?node=/", nil)
	call(routes+"children?node=/", nil)
	call(routes+"table?node=/&limit=100", &table)
	first = time.Since(start)
	if err == nil && slices.ContainsFunc(table.Rows, func(row api.TableRow) bool { return row.Node.Health.Indexed == 0 }) {
		err = fmt.Errorf("the overview of %s came without its figures", model)
	}
	for status := (api.Status{}); err == nil && (len(status.Models) == 0 || status.Models[0].Health.Indexed < opened.Root.Tensors); {
		time.Sleep(time.Millisecond)
		call("status", &status)
	}
	return first, time.Since(start), err
}
