package tql

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// What counts as much.
const (
	muchScan = 8 << 30
	muchWork = 100e9
)

type readStep = func(context.Context, []*model.Node) error

// Reader brings what a query needs beyond its Source.
type Reader struct {
	// Allow is asked before anything is read, with the most that the query can take. Its error ends the query. If that
	// cost was not worth stating, it is asked once more before any measurement.
	Allow func(Cost) error
	// Index gives the nodes profiles in the Source, and Fetch brings their values onto this machine and makes them
	// ready to be read.
	Index, Fetch readStep
	// Measure gives the nodes of a comparison their sums, and Explain settles their verdicts.
	Measure, Explain readStep
	Searcher         analysis.Searcher
}

// Cost is what a query must do.
type Cost struct {
	Download int64   // bytes
	Scan     int64   // bytes that are on this machine and not indexed yet
	Work     float64 // multiply-adds
}

// ScansMuch reports whether the query indexes enough to keep the user waiting.
func (c Cost) ScansMuch() bool { return c.Scan > muchScan }

// ComputesMuch reports whether its tensor expressions and analyses do.
func (c Cost) ComputesMuch() bool { return c.Work > muchWork }

// String lists what is worth saying, as in "a download of 523 MiB". It is empty if nothing is.
func (c Cost) String() string { return c.words(c.ComputesMuch()) }

// InFull is String with the computation however small it is.
func (c Cost) InFull() string { return c.words(true) }

func (c Cost) words(withWork bool) string {
	var parts []string
	if c.Download > 0 {
		parts = append(parts, "a download of "+humanize.IBytes(uint64(c.Download)))
	}
	isOnlyScan := c.Scan > 0 && c.Work == 0
	if c.ScansMuch() || (withWork && isOnlyScan) {
		parts = append(parts, "a scan of "+humanize.IBytes(uint64(c.Scan)))
	}
	switch {
	case !withWork, isOnlyScan:
	case c.Work >= 1e9:
		parts = append(parts, humanize.Commaf(math.Round(c.Work/1e9))+" billion multiply-adds")
	default:
		parts = append(parts, humanize.Commaf(math.Ceil(c.Work/1e6))+" million multiply-adds")
	}
	return strings.Join(parts, " and ")
}

// allow asks once: for the nodes that are about to be read, and for all that later steps could read of the rows.
func (r *run) allow(now []*model.Node, rows []row) error {
	if r.allowed {
		return nil
	}
	r.allowed = true
	if r.searchesLater {
		now = slices.Concat(now, nodesOf(rows))
	}
	var cost Cost
	counted := map[*model.Node]bool{}
	for _, node := range slices.Concat(now, r.indexedLater(rows)) {
		if counted[node] {
			continue
		}
		counted[node] = true
		price := node.Tensor.Cost()
		cost.Download += price.Remote
		cost.Work += float64(lazy.Work(node.Tensor)) + tensor.PendingWork(node.Tensor)
		if r.source.Profile(node) == nil && (r.plan.search != nil || !r.plan.source.sliced) {
			cost.Scan += max(0, price.Bytes-price.Remote)
		}
	}
	// While there is nothing to say, measurements wait to be costed until the index has narrowed the rows.
	if r.analysisAllowed = cost.String() != ""; r.analysisAllowed {
		cost = r.withNeeds(cost, r.possibleNeeds(slices.Concat(rows, rowsOf(now))), counted)
	}
	return r.reader.Allow(cost)
}

// allowAnalysis asks once for all the measurements that may be taken of the rows.
func (r *run) allowAnalysis(rows []row) error {
	if err := r.allow(nil, rows); err != nil || r.analysisAllowed {
		return err
	}
	r.analysisAllowed = true
	return r.reader.Allow(r.withNeeds(Cost{}, r.possibleNeeds(rows), map[*model.Node]bool{}))
}

// withNeeds adds measurements, and the reading of those of their nodes that are not counted yet.
func (r *run) withNeeds(c Cost, needs []need, counted map[*model.Node]bool) Cost {
	passes := r.costOfPasses(needs)
	c.Scan, c.Work = c.Scan+passes.Scan, c.Work+passes.Work
	for _, one := range needs {
		c.Work += one.work(one.node)
		c.Download += one.furtherDownload()
		if !counted[one.node] {
			counted[one.node] = true
			c.Download += one.node.Tensor.Cost().Remote
			c.Work += tensor.PendingWork(one.node.Tensor)
			if price := one.node.Tensor.Cost(); one.scans {
				c.Scan, c.Work = c.Scan+price.Bytes-price.Remote, c.Work+float64(lazy.Work(one.node.Tensor))
			}
		}
	}
	return c
}

// indexedLater lists the nodes that the remaining stages and the columns could need indexed.
func (r *run) indexedLater(rows []row) []*model.Node {
	var nodes []*model.Node
	for i, pin := range r.plan.Query.pinned {
		if pin.measured {
			nodes = append(nodes, r.pinned[i])
		}
	}
	scans := func(e *expression) bool { return e.scansRows }
	if slices.ContainsFunc(r.plan.columns, func(one column) bool { return one.scansRows }) ||
		slices.ContainsFunc(r.remaining, func(s stage) bool { return slices.ContainsFunc(s.terms, scans) }) {
		if origin := r.plan.found.origin; origin != nil && r.plan.listsValues() {
			rows = []row{{node: origin}}
		}
		for _, node := range nodesOf(rows) {
			nodes = append(nodes, cmp.Or(r.places[node].origin, node))
		}
	}
	return slices.DeleteFunc(nodes, func(node *model.Node) bool { return r.source.Profile(node) != nil })
}

// nodesOf takes the members of a group in its place.
func nodesOf(rows []row) []*model.Node {
	nodes := make([]*model.Node, 0, len(rows))
	for _, one := range rows {
		if one.members == nil && one.node != nil {
			nodes = append(nodes, one.node)
		}
		nodes = append(nodes, nodesOf(one.members)...)
	}
	return nodes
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
