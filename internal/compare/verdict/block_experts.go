package verdict

import (
	"context"
	"maps"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

func (b *block) experts(ctx context.Context) error {
	var router []track
	byName := map[string][]*member{}
	for _, m := range b.members {
		if m.expert != model.Unnumbered {
			byName[m.name()] = append(byName[m.name()], m)
		} else if m.role == "router" {
			router = append(router, track{m, m.outputs()})
		}
	}
	var rosters [][]*member
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if roster := byName[name]; isRoster(roster) {
			rosters = append(rosters, roster)
		}
	}
	from, err := b.leadExperts(ctx, rosters)
	if from == nil && err == nil {
		from, err = b.lead(ctx, router)
	}
	if from == nil {
		return err
	}
	outcomes, err := b.follow(ctx, router, from)
	if err != nil {
		return err
	}
	for _, roster := range rosters {
		if len(roster) != len(from) {
			continue
		}
		for _, target := range movedIn(from) {
			left, err := b.substitute(ctx, roster[target], roster[from[target]])
			if err != nil {
				return err
			}
			outcomes = append(outcomes, outcome{roster[target], left})
		}
	}
	b.record("expert", from, outcomes, "router", "up", "down")
	return nil
}

// isRoster sorts one role's sheets by expert, and reports whether each expert has one, all of one shape.
func isRoster(members []*member) bool {
	slices.SortFunc(members, func(a, b *member) int { return a.expert - b.expert })
	for i, m := range members {
		if m.expert != i || m.a.Whole() != members[0].a.Whole() {
			return false
		}
	}
	return true
}

// leadExperts lets a corner of each expert stand for it.
func (b *block) leadExperts(ctx context.Context, rosters [][]*member) ([]int, error) {
	const cornerSide = 32
	for _, roster := range rosters {
		if first := roster[0]; !first.isSuspect || first.isVector() {
			continue
		}
		corner := tensor.Box{Rows: min(cornerSide, roster[0].length(rows)), Cols: min(cornerSide, roster[0].length(columns))}
		width := int(corner.Count())
		corners := sketches{compute.NewMatrix[float32](len(roster), width), compute.NewMatrix[float32](len(roster), width)}
		for i, m := range roster {
			err := b.engine.Scheduler.Step(ctx, pieceMemory, func() error {
				return m.lend(ctx, corner, func(p *piece) {
					for j := range width {
						corners.a.Row(i)[j], corners.b.Row(i)[j] = float32(p.a[j]), float32(p.b[j])
					}
				})
			})
			if err != nil {
				return nil, err
			}
		}
		if from, err := findOrder(ctx, b.engine, corners); from != nil || err != nil {
			return from, err
		}
	}
	return nil, nil
}

// substitute compares all of an expert of B with the expert of A that it is taken to be.
func (b *block) substitute(ctx context.Context, target, source *member) (residue, error) {
	own, err := takeCensus(ctx, b.engine, &target.sheet)
	if err != nil {
		return residue{}, err
	}
	moved, err := takeCensus(ctx, b.engine, &sheet{a: source.a, b: target.b})
	return residue{ofA: moved.SumAA, ofChange: own.SumDD, left: moved.SumDD}, err
}
