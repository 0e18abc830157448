package tql

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
)

// What counts as much.
const (
	muchScan = 8 << 30
	muchWork = 20e9
)

type readStep = func(context.Context, []*model.Node) error

// Reader brings what a query needs beyond its Source.
type Reader struct {
	// Allow is asked once, before anything is read, with the most that the query can take. Its error ends the query.
	Allow func(Cost) error
	// Index gives the nodes profiles in the Source, and Fetch brings their values onto this machine.
	Index, Fetch readStep
	Searcher     analysis.Searcher
}

// Cost is what a query must do.
type Cost struct {
	Download int64 // bytes
	Scan     int64 // bytes that are on this machine and not indexed yet
	Work     int64 // multiply-adds
}

// ScansMuch reports whether the query indexes enough to keep the user waiting.
func (c Cost) ScansMuch() bool { return c.Scan > muchScan }

// ComputesMuch reports whether its tensor expressions do.
func (c Cost) ComputesMuch() bool { return c.Work > muchWork }

// String lists what is worth saying, as in "a download of 523 MiB". It is empty if nothing is.
func (c Cost) String() string {
	var parts []string
	if c.Download > 0 {
		parts = append(parts, "a download of "+humanize.IBytes(uint64(c.Download)))
	}
	if c.ScansMuch() {
		parts = append(parts, "a scan of "+humanize.IBytes(uint64(c.Scan)))
	}
	if c.ComputesMuch() {
		parts = append(parts, humanize.Comma(c.Work/1e9)+" billion multiply-adds")
	}
	return strings.Join(parts, " and ")
}

// allow asks once, for the nodes that are about to be read and for all that later steps could index of the rows.
func (r *run) allow(read []*model.Node, rows []row) error {
	if r.allowed {
		return nil
	}
	r.allowed = true
	later := r.indexedPins()
	if r.readsLater() {
		for _, one := range rows {
			for _, member := range append(one.members[:len(one.members):len(one.members)], one) {
				later = append(later, member.node)
			}
		}
	}
	var cost Cost
	counted := map[*model.Node]bool{nil: true}
	for i, node := range slices.Concat(read, later) {
		if counted[node] {
			continue
		}
		counted[node] = true
		isIndexed := r.source.Profile(node) != nil
		if isIndexed && i >= len(read) && !r.searchesLater {
			continue
		}
		price := node.Tensor.Cost()
		cost.Download += price.Remote
		cost.Work += lazy.Work(node.Tensor)
		if !isIndexed && !r.plan.source.sliced {
			cost.Scan += max(0, price.Bytes-price.Remote)
		}
	}
	return r.reader.Allow(cost)
}

// indexedPins lists the tensors whose figures the query takes by name.
func (r *run) indexedPins() []*model.Node {
	var nodes []*model.Node
	for i, pin := range r.plan.Query.pinned {
		if pin.measured {
			nodes = append(nodes, r.pinned[i])
		}
	}
	return nodes
}

func (r *run) readsLater() bool {
	measures := func(e *expression) bool { return e.scansRows }
	return r.searchesLater ||
		slices.ContainsFunc(r.plan.columns, func(one column) bool { return measures(one.expression) }) ||
		slices.ContainsFunc(r.remaining, func(s stage) bool { return slices.ContainsFunc(s.terms, measures) })
}

// indexLacking indexes what the last pass over the rows found lacking.
func (r *run) indexLacking(rows []row) error {
	seen := map[*model.Node]bool{}
	nodes := slices.DeleteFunc(r.lacking, func(node *model.Node) bool {
		defer func() { seen[node] = true }()
		return seen[node]
	})
	r.lacking = nil
	if err := r.allow(nodes, rows); err != nil {
		return err
	}
	return r.reader.Index(r.ctx, nodes)
}
