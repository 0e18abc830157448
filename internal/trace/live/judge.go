package live

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tql"
	"tensormorph/internal/trace"
)

// judge returns the pause that a check calls for, or nil, and counts the hits.
func (d *Debugger) judge(ctx context.Context, p *probe, check Check) (*api.LivePause, error) {
	armed := slices.DeleteFunc(d.armedFor(p), func(b *breakpoint) bool {
		step, hasHit := p.spent[b.ID]
		return hasHit && step == check.Step
	})
	if len(armed) == 0 && !p.isWantedAt(check.Step) {
		return nil, nil
	}
	if err := check.keepStatistics(); err != nil {
		return nil, err
	}
	seen := place(p.placer, check)
	var pause *api.LivePause
	for _, b := range armed {
		hit, err := seen.meet(ctx, b)
		if err != nil {
			return nil, err
		}
		if hit == nil {
			continue
		}
		b.Hits++
		// A NaN, or a huge value, passes to all that follows it, and only its first module is news.
		if b.query.NeedsIndex() {
			p.spent[b.ID] = check.Step
		}
		if pause == nil {
			pause = hit
		}
	}
	if pause == nil && p.isWantedAt(check.Step) {
		pause = seen.pauseAt(seen.foremost())
	}
	return pause, nil
}

// keepStatistics drops the offsets, whose bytes may not have come yet, and checks the rest.
func (c Check) keepStatistics() error {
	for i := range c.Captures {
		capture := &c.Captures[i]
		capture.Values, capture.Tiles, capture.Channels = 0, 0, 0
	}
	if err := (&tmrun.Step{Captures: c.Captures}).Check(storage.Span{}); err != nil {
		return fault.New("", "a check is not sound: %v", err).WithCure("describe its captures as a STEP does")
	}
	return nil
}

// sighting is a check's captures in their places in the model.
type sighting struct {
	Check
	source tql.Source
	// nodes has one for each capture.
	nodes []*model.Node
}

func place(placer *trace.Placer, check Check) *sighting {
	graph := placer.Graph(check.Step, check.Captures)
	profile := func(node *model.Node) *stats.Profile {
		return &stats.Profile{Summary: check.Captures[node.Capture.Order].Summary(), LacksOctaves: true}
	}
	seen := &sighting{Check: check, source: tql.Source{Graph: graph, Profile: profile}}
	seen.nodes = make([]*model.Node, len(check.Captures))
	for _, node := range graph.Tensors() {
		seen.nodes[node.Capture.Order] = node
	}
	return seen
}

// meet returns a pause at the first capture that meets a breakpoint, or nil.
func (s *sighting) meet(ctx context.Context, b *breakpoint) (*api.LivePause, error) {
	plan, err := b.query.Bind(s.source)
	if err != nil {
		return nil, err
	}
	matches, err := plan.Filter(ctx)
	if err != nil {
		return nil, err
	}
	for i, node := range s.nodes {
		if slices.Contains(matches.Nodes, node) && b.concerns(&s.Captures[i]) {
			pause := s.pauseAt(node)
			pause.Condition = b.Condition
			pause.Readings, err = readings(ctx, plan, node)
			return pause, err
		}
	}
	return nil, nil
}

// concerns puts the blame on the module that makes a value, not on those that are given it. A breakpoint that names
// run.kind has chosen for itself.
func (b *breakpoint) concerns(capture *tmrun.Capture) bool {
	return !isMasked(capture) && (capture.Kind != tmrun.Input || b.query.Shows("run.kind"))
}

// foremost is what the module has returned, if it has returned anything.
func (s *sighting) foremost() *model.Node {
	output := slices.IndexFunc(s.Captures, func(c tmrun.Capture) bool { return c.Kind == tmrun.Output })
	return s.nodes[max(output, 0)]
}

func (s *sighting) pauseAt(node *model.Node) *api.LivePause {
	return &api.LivePause{Step: s.Step, Module: s.Module, Capture: node.Name, Readings: []api.LiveReading{}}
}

// readings gives the fields that a condition names, as they are for one node that meets it.
func readings(ctx context.Context, plan *tql.Plan, node *model.Node) ([]api.LiveReading, error) {
	nothing := func(context.Context, []*model.Node) error { return nil }
	result, err := plan.Run(ctx, &tql.Reader{Allow: func(tql.Cost) error { return nil }, Index: nothing, Fetch: nothing})
	if err != nil {
		return nil, err
	}
	found := []api.LiveReading{}
	for _, row := range result.Rows {
		if row.Node != node {
			continue
		}
		for i, value := range result.Texts(row) {
			if field := result.Columns[i].ID; field != "name" && field != "dtype" && field != "shape" {
				found = append(found, api.LiveReading{Field: field, Value: value})
			}
		}
	}
	return found, nil
}
