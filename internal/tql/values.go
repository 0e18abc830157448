package tql

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// sourceRows gives the tensors, or the values, with which the pipeline begins.
func (r *run) sourceRows() ([]row, error) {
	if !r.plan.listsValues() {
		return rowsOf(r.plan.found.nodes), nil
	}
	rows, err := r.tensorsToRead()
	if err != nil {
		return nil, err
	}
	return r.valuesOf(rows)
}

// tensorsToRead gives the tensors, or their slices, whose values the query lists or searches.
func (r *run) tensorsToRead() (rows []row, err error) {
	r.remaining, r.searchesLater = r.plan.stages, true
	if rows = rowsOf(r.plan.found.nodes); r.plan.slicesMany {
		if rows, err = r.sliceEach(rows); err != nil {
			return nil, err
		}
	}
	return r.narrow(rows)
}

func (r *run) valuesOf(tensors []row) ([]row, error) {
	if r.plan.search == nil {
		return r.listValues(nodesOf(tensors))
	}
	return r.searchValues(tensors)
}

// narrow drops the tensors of which no value can become a row, judging by their fields alone.
func (r *run) narrow(rows []row) ([]row, error) {
	p := r.plan
	conditions := slices.Clone(p.source.conditions)
	if p.search != nil && p.search.condition != nil {
		conditions = append(conditions, p.search.condition)
	}
	// The most extreme values are chosen before any later stage, so those must not narrow the choice.
	findsAll := p.search != nil && p.search.count == 0 && p.found.origin == nil && !p.slicesMany
	if findsAll && len(p.stages) > 0 && p.stages[0].kind == whereStage {
		conditions = append(conditions, p.stages[0].terms...)
	}
	rows, err := r.where(rows, connect(false, conditions))
	return slices.DeleteFunc(rows, func(one row) bool { return !r.canRead(one.node) }), err
}

func (r *run) listValues(nodes []*model.Node) ([]row, error) {
	if len(nodes) == 0 {
		return nil, nil
	}
	found, needed := analysis.Found{Exact: true}, 0
	for _, node := range nodes {
		if found.Total < MostValues {
			needed++
		}
		found.Total += node.Tensor.Shape().Count()
	}
	if err := r.bring(nodes[:needed], r.reader.Fetch); err != nil {
		return nil, err
	}
	for target, node := range nodes[:needed] {
		shape := node.Tensor.Shape()
		values := make([]float64, min(shape.Count(), int64(MostValues-len(found.Hits))))
		err := r.reader.Searcher.Scheduler.Step(r.ctx, 0, func() error {
			return node.Tensor.Read64(r.ctx, tensor.Run(0, int64(len(values))), values)
		})
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			position := int64(i)
			found.Hits = append(found.Hits, analysis.Hit{
				Target: target, Position: position, Coordinates: shape.Coordinates(position), Value: value,
			})
		}
	}
	return r.rowsOfHits(found, nodes)
}

// bring has the nodes indexed or fetched, once that is allowed.
func (r *run) bring(nodes []*model.Node, step readStep) error {
	r.searchesLater = false
	if err := r.allow(nodes, nil); err != nil {
		return err
	}
	return step(r.ctx, nodes)
}

func (r *run) searchValues(tensors []row) ([]row, error) {
	nodes := slices.DeleteFunc(nodesOf(tensors), r.holdsNothing)
	if err := r.bring(nodes, r.reader.Index); err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, r.holdsNothing)
	if err := r.reader.Fetch(r.ctx, nodes); err != nil {
		return nil, err
	}
	targets := make([]analysis.Target, len(nodes))
	for i, node := range nodes {
		targets[i] = analysis.Target{Tensor: node.Tensor, Layout: node.Layout}
	}
	var found analysis.Found
	var err error
	switch search := r.plan.search; {
	case search.count > 0:
		found.Hits, err = r.reader.Searcher.Extremes(r.ctx, targets, search.ranking, search.count)
		found.Exact = true
	case search.test == nil:
		found, err = r.reader.Searcher.NonFinite(r.ctx, targets, MostValues)
	default:
		found, err = r.passing(nodes, targets)
	}
	if err != nil {
		return nil, err
	}
	return r.rowsOfHits(found, nodes)
}

// holdsNothing reports whether a tensor's profile already rules out every value of it.
func (r *run) holdsNothing(node *model.Node) bool {
	profile, search := r.source.Profile(node), r.plan.search
	switch {
	case profile == nil:
		return false
	case search.count > 0:
		return profile.Finite == 0
	case search.test == nil:
		return profile.NaN+profile.Inf == 0
	}
	return !r.testOf(node).mayHold(&profile.Summary)
}

func (r *run) testOf(node *model.Node) valueTest {
	r.row = row{node: node}
	// What is lacking here cannot change the outcome, or narrow would have had it indexed.
	defer func() { r.lacking, r.unmeasured = nil, nil }()
	return r.plan.search.test(&r.frame)
}

// passing searches tensor by tensor, since each has its own test.
func (r *run) passing(nodes []*model.Node, targets []analysis.Target) (analysis.Found, error) {
	all := analysis.Found{Exact: true}
	for i, node := range nodes {
		if len(all.Hits) == MostValues {
			all.Exact = false
			break
		}
		test := r.testOf(node)
		predicate := analysis.Predicate{Passes: test.passes, MayHold: test.mayHold}
		found, err := r.reader.Searcher.Where(r.ctx, targets[i:i+1], predicate, MostValues-len(all.Hits))
		if err != nil {
			return all, err
		}
		for _, one := range found.Hits {
			one.Target = i
			all.Hits = append(all.Hits, one)
		}
		all.Total, all.Exact = all.Total+found.Total, all.Exact && found.Exact
	}
	return all, nil
}

// rowsOfHits places each value in the tensor that a slice or a transpose was taken of.
func (r *run) rowsOfHits(found analysis.Found, nodes []*model.Node) ([]row, error) {
	if err := r.noteCut(found); err != nil {
		return nil, err
	}
	rows, hits := make([]row, len(found.Hits)), make([]hit, len(found.Hits))
	for i, one := range found.Hits {
		node := nodes[one.Target]
		value, err := r.exactValue(node.Tensor, one)
		if err != nil {
			return nil, err
		}
		hits[i] = hit{index: one.Coordinates, value: value}
		if place := r.placeOf(node); place.origin != nil {
			node, hits[i].index = place.origin, place.locate(one.Coordinates)
		}
		rows[i] = row{node: node, hit: &hits[i]}
	}
	return rows, nil
}

// noteCut refuses to filter, sort or add up a list that is cut short, since the answer would be wrong.
func (r *run) noteCut(found analysis.Found) error {
	if found.Exact && found.Total <= int64(len(found.Hits)) {
		return nil
	}
	r.wasCut = true
	kept := humanize.Comma(int64(len(found.Hits)))
	if slices.ContainsFunc(r.plan.stages, func(later stage) bool { return later.kind != topStage }) {
		return fault.New("", "there are more than %s values, and the later stages would see only those", kept).
			WithCure("narrow the search or the slice, or use largest(N) or a figure such as zero_count")
	}
	if found.Exact {
		r.notes = append(r.notes, fmt.Sprintf("Only the first %s of %s values are listed.", kept, humanize.Comma(found.Total)))
	} else {
		r.notes = append(r.notes, "The search stopped at the first "+kept+" values.")
	}
	return nil
}

// exactValue reads again an integer that float64 may have rounded.
func (r *run) exactValue(of tensor.Tensor, found analysis.Hit) (Value, error) {
	if !of.DType().IsInteger() || math.Abs(found.Value) < exactLimit {
		return NumberValue(found.Value), nil
	}
	scalar, err := of.Scalar(r.ctx, found.Position)
	if of.DType() == tensor.I64 {
		return integerValue(big.NewInt(int64(scalar.Bits))), err
	}
	return integerValue(new(big.Int).SetUint64(scalar.Bits)), err
}
