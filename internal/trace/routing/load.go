package routing

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/digest"
)

// Share is some tokens, with the sum of their finite gate weights.
type Share struct {
	Tokens int64
	Weight float64
}

func (s *Share) add(other Share) {
	s.Tokens += other.Tokens
	s.Weight += other.Weight
}

func (c Choice) share() Share {
	if !stats.IsFinite(c.Weight) {
		return Share{Tokens: 1}
	}
	return Share{1, c.Weight}
}

// Load is what one router sent to each expert, up to the last that it used. Padding is left out.
type Load struct {
	Tokens  int64
	Experts []Share
}

func (l *Load) add(expert int, share Share) {
	if missing := expert + 1 - len(l.Experts); missing > 0 {
		l.Experts = append(l.Experts, make([]Share, missing)...)
	}
	l.Experts[expert].add(share)
}

func (l *Load) count(decisions *Decisions) {
	for row := range decisions.Rows {
		if decisions.isPadding(row) {
			continue
		}
		l.Tokens++
		for _, choice := range decisions.Of(row) {
			l.add(choice.Expert, choice.share())
		}
	}
}

type loadBlock struct{ ByModule map[string]*Load }

func (b *loadBlock) of(module string) *Load {
	if b.ByModule == nil {
		b.ByModule = map[string]*Load{}
	}
	if b.ByModule[module] == nil {
		b.ByModule[module] = &Load{}
	}
	return b.ByModule[module]
}

func addLoads(ctx context.Context, block *loadBlock, step *tmrun.Recorded) error {
	all, err := DecisionsOf(ctx, step, nil)
	for _, decisions := range all {
		block.of(decisions.Module).count(&decisions)
	}
	return err
}

// Loads adds up the steps, for each module that routes.
func Loads(ctx context.Context, env *analysis.Env, read digest.Source, steps []int64) (map[string]*Load, error) {
	var whole loadBlock
	reduction := digest.Reduction[loadBlock]{Label: "Routing", Key: "loads 1", Add: addLoads}
	err := digest.Each(ctx, env, read, steps, reduction, func(block *loadBlock) {
		for module, load := range block.ByModule {
			sum := whole.of(module)
			sum.Tokens += load.Tokens
			for expert, share := range load.Experts {
				sum.add(expert, share)
			}
		}
	})
	return whole.ByModule, err
}

// Visitor is a token that went to an expert, and how often it was routed in all.
type Visitor struct {
	Text string
	Share
	Routed int64
}

type visitorBlock struct {
	Routed   map[string]int64
	ByExpert map[int]map[string]Share
}

func (b *visitorBlock) add(decisions *Decisions) {
	if b.Routed == nil {
		b.Routed, b.ByExpert = map[string]int64{}, map[int]map[string]Share{}
	}
	for row := range decisions.Rows {
		text, found := decisions.textOf(row)
		if !found || decisions.isPadding(row) {
			continue
		}
		b.Routed[text]++
		for _, choice := range decisions.Of(row) {
			if b.ByExpert[choice.Expert] == nil {
				b.ByExpert[choice.Expert] = map[string]Share{}
			}
			addTo(b.ByExpert[choice.Expert], text, choice.share())
		}
	}
}

func addTo(shares map[string]Share, text string, share Share) {
	sum := shares[text]
	sum.add(share)
	shares[text] = sum
}

// Visitors lists the tokens that went to one expert of a module, the most frequent first.
func Visitors(
	ctx context.Context, env *analysis.Env, read digest.Source, steps []int64, module string, expert int,
) ([]Visitor, error) {
	add := func(ctx context.Context, block *visitorBlock, step *tmrun.Recorded) error {
		all, err := DecisionsOf(ctx, step, func(name string) bool { return name == module })
		for i := range all {
			block.add(&all[i])
		}
		return err
	}
	routed, shares := map[string]int64{}, map[string]Share{}
	reduction := digest.Reduction[visitorBlock]{Label: "Routed tokens", Key: "visitors 1 " + module, Add: add}
	err := digest.Each(ctx, env, read, steps, reduction, func(block *visitorBlock) {
		for text, count := range block.Routed {
			routed[text] += count
		}
		for text, share := range block.ByExpert[expert] {
			addTo(shares, text, share)
		}
	})
	visitors := make([]Visitor, 0, len(shares))
	for text, share := range shares {
		visitors = append(visitors, Visitor{text, share, routed[text]})
	}
	slices.SortFunc(visitors, func(a, b Visitor) int {
		return cmp.Or(cmp.Compare(b.Tokens, a.Tokens), cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Text, b.Text))
	})
	return visitors, err
}

// StepOfToken finds the step that was given the token at a position: the last of the steps, or for a token of its KV
// cache an earlier one. It finds none if that step was not recorded.
func StepOfToken(ctx context.Context, probe trace.RuntimeProbe, steps []int64, position int64) (step int64, found bool, err error) {
	var later *tmrun.Tokens
	for place, number := range slices.Backward(steps) {
		tokens, err := probe.Tokens(ctx, number)
		if err != nil || tokens == nil || len(tokens.IDs) == 0 {
			return 0, false, err
		}
		end := tokens.Past + int64(len(tokens.IDs[0]))
		// Each step between the two added a token at least. If there is no room for those, this is another generation.
		isOther := later != nil && end+(steps[place+1]-number-1) > later.Past
		if isOther || position >= end {
			break
		}
		if position >= tokens.Past {
			return number, true, nil
		}
		later = tokens
	}
	return 0, false, nil
}
