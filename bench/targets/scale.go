//go:build unix

package main

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"tensormorph/bench/internal/harness"
	"tensormorph/internal/api"
)

// These have 49,923 and 500,163 tensors, in 65 files each.
var scaleModels = [2]harness.MoE{
	{Layers: 64, Experts: 257, Hidden: 1024, Inner: 256},
	{Layers: 64, Experts: 2602, Hidden: 1024, Inner: 256},
}

const typedSearch = "layer 33 expert 199 down"

var scaleQueries = []string{
	`tensor.name like "*.experts.7.*" and tensor.parameters > 1000`,
	`top 10 by tensor.parameters`,
	`group by layer.index select count(), sum(tensor.bytes)`,
}

func init() {
	register(row{6, "scale", "500,163 tensors against 49,923, in sparse files, which hold zeros", (*bench).scale})
}

// scaleTimes are in seconds.
type scaleTimes struct{ open, firstKey, search, query float64 }

func (b *bench) scale() error {
	var folders [2]string
	for i, model := range scaleModels {
		folders[i] = filepath.Join(b.folder, fmt.Sprint("model", i))
		if err := model.WriteSparse(folders[i]); err != nil {
			return err
		}
	}
	runs := make([][2]scaleTimes, max(b.runs, 1)+1)
	for run := range runs {
		for i, folder := range folders {
			var err error
			if runs[run][i], err = b.useAtScale(folder); err != nil {
				return err
			}
		}
	}
	report := func(label string, of func(scaleTimes) float64) {
		var measured pairs
		for _, run := range runs[1:] {
			measured = append(measured, pair{harness.Cost{Seconds: of(run[0])}, harness.Cost{Seconds: of(run[1])}})
		}
		show(label+": ms at 500,000", measured.each(pair.milliseconds)...)
		atMost(12, label+": times as long as at 50,000", measured.each(pair.ratio)...)
	}
	report("open", func(t scaleTimes) float64 { return t.open })
	report("first key of a search", func(t scaleTimes) float64 { return t.firstKey })
	report("each later key", func(t scaleTimes) float64 { return t.search })
	report("each query", func(t scaleTimes) float64 { return t.query })
	return nil
}

// useAtScale opens a model in a new workbench, and stops its indexing, whose hundreds of GiB of zeros are beside the point.
func (b *bench) useAtScale(folder string) (times scaleTimes, err error) {
	server, err := b.serve()
	if err != nil {
		return times, err
	}
	defer server.stop()
	timed := func(route string, body, into any) float64 {
		start := time.Now()
		if err == nil {
			err = server.call(route, body, into)
		}
		return time.Since(start).Seconds()
	}
	var opened api.Model
	times.open = timed("open", api.Choice{Ref: folder}, &opened)
	if err == nil {
		err = server.stopIndexing()
	}
	routes := "models/" + opened.ID + "/"
	times.firstKey = timed(routes+"search?q="+typedSearch[:1], nil, nil)
	for end := 2; end <= len(typedSearch); end++ {
		times.search += timed(routes+"search?q="+url.QueryEscape(typedSearch[:end]), nil, nil) / float64(len(typedSearch)-1)
	}
	for _, text := range scaleQueries {
		var result api.QueryResult
		times.query += timed(routes+"query", api.QueryRequest{Text: text, Limit: 100}, &result) / float64(len(scaleQueries))
		if err == nil && result.Total == 0 {
			err = fmt.Errorf("%s gave no rows: %+v", text, result.Problem)
		}
	}
	return times, err
}

// stopIndexing cancels the job that opening a model begins, and waits for its end.
func (s *liveServer) stopIndexing() error {
	for ; ; time.Sleep(10 * time.Millisecond) {
		var shown api.Performance
		if err := s.call("performance", nil, &shown); err != nil {
			return err
		}
		for _, job := range shown.Jobs {
			if !strings.HasPrefix(job.Name, "Indexing") {
				continue
			}
			if !job.IsRunning {
				return nil
			}
			if err := s.call(fmt.Sprint("performance/cancel?id=", job.ID), struct{}{}, nil); err != nil {
				return err
			}
		}
	}
}
