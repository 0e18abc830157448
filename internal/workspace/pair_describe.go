package workspace

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/compare"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/trace/diverge"
)

// Comparison is what the headers say of a pair, and what is known so far of its values. It reads nothing.
// The model must be a comparison.
func (m *Model) Comparison() api.Comparison {
	alignment := m.pair.Alignment
	evidence, verdicts := m.Evidence()
	described := api.Comparison{
		A: m.pair.a.asChoice(), B: m.pair.b.asChoice(),
		Counts: statusTallies(alignment), Methods: methodsOf(alignment), Measured: len(evidence), Verdicts: verdictTallies(verdicts),
		Story:     append([]string{}, verdict.Findings(alignment, evidence, verdicts)...),
		Unrelated: verdict.NotVersions(alignment, evidence, verdicts),
		Proposals: []api.ProposedMatch{},
		Config:    differencesOf(alignment.Config), Metadata: differencesOf(alignment.Metadata),
		Mapping: m.mapping(), GrownVocabulary: alignment.GrownVocabulary,
	}
	if m.comparesRuns() {
		// Their story is the Divergence.
		described.Story, described.Unrelated, described.Measured = []string{}, "", m.known.healthOf(m.Graph.Root).Measured
	} else if described.Unrelated == "" {
		// The workbench folds a long story, and these must stay in sight.
		const opening = 2
		described.Story = slices.Insert(described.Story, min(opening, len(described.Story)), m.quantisationStory()...)
	}
	for _, match := range alignment.Matches {
		if match.Comparable() {
			described.Comparable++
		}
	}
	for _, one := range evidence {
		if m.known.awaitsExplanation(one.Node) {
			described.Unexplained++
		}
	}
	for _, proposal := range alignment.Proposals {
		accepted := overrideOf(proposal.Override())
		described.Proposals = append(described.Proposals, api.ProposedMatch{Override: accepted, Reason: proposal.Reason})
	}
	return described
}

// DescribeComparison is Comparison for a model that may not be one.
func (m *Model) DescribeComparison() (api.Comparison, error) {
	if err := m.requirePair(); err != nil {
		return api.Comparison{}, err
	}
	return m.Comparison(), nil
}

func statusTallies(alignment *align.Alignment) []api.Tally {
	counts := map[align.Status]int{}
	for _, match := range alignment.Matches {
		counts[match.Status]++
	}
	tallies := make([]api.Tally, len(align.Statuses))
	for i, status := range align.Statuses {
		tallies[i] = api.Tally{ID: string(status), Label: status.Label(), Explanation: status.Explanation(), Count: counts[status]}
	}
	return tallies
}

func methodsOf(alignment *align.Alignment) []api.MatchMethod {
	counts := map[string]int{}
	for _, match := range alignment.Matches {
		if match.A != nil && len(match.B) > 0 {
			withoutRemark := align.Match{Method: match.Method, Undone: match.Undone}
			counts[withoutRemark.How()]++
		}
	}
	methods := []api.MatchMethod{}
	for how, count := range counts {
		methods = append(methods, api.MatchMethod{How: how, Count: count})
	}
	slices.SortFunc(methods, func(a, b api.MatchMethod) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.How, b.How)) })
	return methods
}

func verdictTallies(verdicts []verdict.Verdict) []api.Tally {
	counts, provisional := map[verdict.Kind]int{}, map[verdict.Kind]int{}
	for _, one := range verdicts {
		counts[one.Kind]++
		if one.Provisional {
			provisional[one.Kind]++
		}
	}
	tallies := []api.Tally{}
	for _, kind := range verdict.Kinds {
		if counts[kind] > 0 {
			tallies = append(tallies, api.Tally{
				ID: string(kind), Label: kind.Label(), Explanation: kind.Explanation(), Count: counts[kind], Provisional: provisional[kind],
			})
		}
	}
	return tallies
}

func differencesOf(differences []align.Difference) []api.Difference {
	described := make([]api.Difference, len(differences))
	for i, difference := range differences {
		described[i] = api.Difference{Key: difference.Key, A: textOfSetting(difference.A), B: textOfSetting(difference.B)}
	}
	return described
}

// textOfSetting writes any value but a string as JSON. It is nil for one that is absent.
func textOfSetting(value any) *string {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return &value
	}
	encoded, _ := json.Marshal(value)
	return new(string(encoded))
}

// matchOf is nil but for a tensor of a comparison, or a part of one.
func (m *Model) matchOf(node *model.Node) *api.Match {
	if m.pair == nil || m.pair.MatchOf(node) == nil {
		return nil
	}
	match := m.pair.MatchOf(node)
	described := &api.Match{
		Status: string(match.Status), StatusLabel: match.Status.Label(), How: match.How(), Comparable: m.isComparable(node),
	}
	if m.isLightPair(node) {
		described.StatusLabel = statisticsOnly
		described.How += "; " + diverge.ByStatistics(m.pair.a.Run().CaptureOf(match.A), m.pair.b.Run().CaptureOf(match.B[0]))
	}
	if match.A != nil {
		described.A = sideOfMatch(node, compare.PlaneA, []*model.Node{match.A})
	}
	if len(match.B) > 0 {
		described.B = sideOfMatch(node, compare.PlaneB, match.B)
	}
	if found, known := m.Verdict(node); known {
		described.Verdict = &api.Verdict{
			ID: string(found.Kind), Label: found.Kind.Label(), Evidence: found.Evidence, Provisional: found.Provisional,
		}
		if found.Kind == verdict.LowRank {
			described.Verdict.Rank = found.Rank
		}
	}
	return described
}

// sideOfMatch gives the shape as it is stored, unless several tensors were joined or the node is only a part.
func sideOfMatch(node *model.Node, role string, stored []*model.Node) *api.MatchSide {
	side := &api.MatchSide{DType: string(stored[0].Tensor.DType()), Shape: shapeOf(stored[0])}
	for _, one := range stored {
		side.Names = append(side.Names, cmp.Or(one.Name, one.StoredTensor().Name, one.Path))
	}
	side.Names = slices.Compact(side.Names)
	if plane := compare.PlaneOf(node, role); plane != nil {
		side.Reference = plane.Address
		if len(stored) > 1 || node.Kind == model.KindPart {
			side.Shape = shapeOf(plane)
		}
	}
	return side
}

// absent stands for a fact or a key that one side lacks.
const absent = "–"

// factsOfChanges lists only the keys on which the sides differ.
func factsOfChanges(differences []align.Difference) facts {
	list := facts{}
	for _, one := range differencesOf(differences) {
		list.add(one.Key, "%s → %s", *cmp.Or(one.A, new(absent)), *cmp.Or(one.B, new(absent)))
	}
	return list
}

// factsOfPair shows each fact once where the sides agree, and otherwise how it changed.
func (m *Model) factsOfPair() facts {
	ofA, ofB := m.pair.a.factsOfSide(), m.pair.b.factsOfSide()
	valueIn := func(list facts, label string) string {
		if place := slices.IndexFunc(list, func(fact api.Fact) bool { return fact.Label == label }); place >= 0 {
			return list[place].Value
		}
		return absent
	}
	var merged facts
	for _, fact := range slices.Concat(ofA, ofB) {
		if valueIn(merged, fact.Label) == absent {
			merged.add(fact.Label, "%s", changeOf(valueIn(ofA, fact.Label), valueIn(ofB, fact.Label)))
		}
	}
	return merged
}

// factsOfSide adds the sizes, which the pair's own totals do not tell apart.
func (m *Model) factsOfSide() facts {
	list := m.facts()
	list.addCount("Parameters", m.Graph.Root.Parameters)
	list.addCount("Tensors", int64(m.Graph.Root.Tensors))
	list.add("Bytes", "%s", humanize.IBytes(uint64(m.Graph.Root.Bytes)))
	if bits := m.bitsPerWeight(); bits.Defined {
		list.add("Bits per weight", "%s", bits.Text(metric.Bits))
	}
	return list
}
