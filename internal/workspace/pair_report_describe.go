package workspace

import (
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/compare"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/lineup"
	"tensormorph/internal/model"
	"tensormorph/internal/report"
)

// describe has a tensor for each of the chosen nodes, in their order.
func (d *differ) describe() *report.Diff {
	alignment := d.pair.Alignment
	diff := &report.Diff{
		A: d.pair.a.reportedSide(), B: d.pair.b.reportedSide(),
		Counts: map[align.Status]int{report.Comparable: 0}, Verdicts: d.verdictsAmong(d.nodes), Total: d.figuresOf(d.nodes...),
		Config: reportedDifferences(alignment.Config), Metadata: reportedDifferences(alignment.Metadata),
		Proposals: []report.Proposal{}, Tensors: make([]report.Tensor, len(d.nodes)),
		Scope: d.scope(), HeadersOnly: d.Depth == HeadersOnly,
	}
	for _, status := range align.Statuses {
		diff.Counts[status] = 0
	}
	for i, node := range d.nodes {
		diff.Tensors[i] = d.reportedTensor(node)
		diff.Counts[diff.Tensors[i].Status]++
		if diff.Tensors[i].Comparable {
			diff.Counts[report.Comparable]++
		}
	}
	for _, proposal := range alignment.Proposals {
		diff.Proposals = append(diff.Proposals, report.Proposal{Override: proposal.Override(), Reason: proposal.Reason})
	}
	d.tell(diff)
	d.addLayersAndRoles(diff)
	if diff.Total.Quant != nil {
		diff.Schemes = d.schemes()
	}
	return diff
}

func (d *differ) tell(diff *report.Diff) {
	var evidence []verdict.Evidence
	var verdicts []verdict.Verdict
	for _, node := range d.stored {
		if d.sumsOf(node) != nil && !isCaptured(node) {
			evidence, verdicts = append(evidence, d.evidenceFor(node)), append(verdicts, d.verdictFor(node))
		}
	}
	diff.Story = append([]string{}, verdict.Story(d.pair.Alignment, evidence, verdicts)...)
	diff.Unrelated = verdict.NotVersions(d.pair.Alignment, evidence, verdicts) != ""
	if !diff.Unrelated && diff.Total.Quant != nil {
		diff.Story = append(diff.Story, d.quantisationStory()...)
	}
}

func (d *differ) schemes() (schemes []report.Scheme) {
	quantised := d.quantisedAmong(d.nodes)
	for _, one := range d.QuantisationByType(quantised) {
		members := slices.DeleteFunc(slices.Clone(quantised), func(node *model.Node) bool { return d.quantisedType(node) != one.Type })
		schemes = append(schemes, report.Scheme{Type: one.Type, Tensors: one.Tensors, Figures: d.figuresOf(members...)})
	}
	return schemes
}

func (d *differ) verdictsAmong(nodes []*model.Node) map[verdict.Kind]int {
	counts := map[verdict.Kind]int{}
	for _, node := range nodes {
		if d.sumsOf(node) != nil && !isCaptured(node) {
			counts[d.verdictFor(node).Kind]++
		}
	}
	return counts
}

func (m *Model) reportedSide() report.Side {
	origin, root := m.Origin(), m.Graph.Root
	side := report.Side{
		Model: origin.Model, Commit: origin.Commit, Format: m.Format, Label: m.Label,
		Parameters: root.Parameters, Bytes: root.Bytes, BitsPerWeight: m.bitsPerWeight(),
	}
	var most int64
	for _, share := range m.TypeShares() {
		if share.Bytes > most {
			side.DType, most = share.DType, share.Bytes
		}
	}
	return side
}

func reportedDifferences(differences []align.Difference) []report.Difference {
	reported := make([]report.Difference, len(differences))
	for i, one := range differences {
		reported[i] = report.Difference{Key: one.Key, A: one.A, B: one.B}
	}
	return reported
}

func (d *differ) reportedTensor(node *model.Node) report.Tensor {
	match, judged := d.pair.MatchOf(node), d.verdictFor(node)
	reported := report.Tensor{
		Path: node.Path, Address: node.Address, Buffer: node.Buffer,
		Status: match.Status, Comparable: d.isComparable(node), How: match.How(),
		Verdict: judged.Kind, Evidence: judged.Evidence, Provisional: judged.Provisional, Rank: judged.Rank,
		Figures: d.figuresOf(node), IsMatrix: node.HasMatrices(), IsCapture: isCaptured(node),
	}
	if match.A != nil {
		side := sideOfMatch(node, compare.PlaneA, []*model.Node{match.A})
		reported.NameA, reported.DTypeA, reported.ShapeA = new(match.NameA()), &side.DType, side.Shape
	}
	if len(match.B) > 0 {
		side := sideOfMatch(node, compare.PlaneB, match.B)
		reported.NameB, reported.DTypeB, reported.ShapeB = new(match.NameB()), &side.DType, side.Shape
	}
	if names := match.NamesB(); len(names) > 1 {
		reported.NamesB = names
	}
	if moved := judged.Permutation; moved != nil {
		reported.Permutation = &report.Permutation{Unit: moved.Unit, From: moved.From, Harmless: moved.Harmless, LeftBehind: moved.LeftBehind}
	}
	return reported
}

func (d *differ) addLayersAndRoles(diff *report.Diff) {
	weights := slices.DeleteFunc(slices.Clone(d.nodes), func(node *model.Node) bool { return !node.IsWeight() })
	grid, _ := lineup.GridOverLayers(weights)
	diff.Layers = make([]report.Layer, len(grid.Columns))
	for i, column := range grid.Columns {
		var members []*model.Node
		for _, role := range grid.Roles {
			members = append(members, grid.Tiles[lineup.Tile{Column: column, Role: role}]...)
		}
		address := column.LayerAddress()
		diff.Layers[i] = report.Layer{Path: lineup.Dotted(address), Address: address, Figures: d.figuresOf(members...)}
	}
	for _, name := range grid.Roles {
		role := report.Role{Name: name, ByLayer: make([]report.Figures, len(grid.Columns))}
		var members []*model.Node
		for i, column := range grid.Columns {
			if tile := grid.Tiles[lineup.Tile{Column: column, Role: name}]; len(tile) > 0 {
				role.ByLayer[i], members = d.figuresOf(tile...), append(members, tile...)
			}
		}
		role.Figures, role.Verdicts = d.figuresOf(members...), d.verdictsAmong(members)
		if len(grid.Columns) > 1 && role.Figures.Pair != nil && slices.ContainsFunc(members, (*model.Node).HasMatrices) {
			diff.Roles = append(diff.Roles, role)
		}
	}
}
