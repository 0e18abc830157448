package verdict

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// sheetKey names a sheet by its tensor and its number in sheetsOf.
type sheetKey struct {
	tensor *model.Node
	number int
}

type member struct {
	sheet
	place
	key sheetKey
	// isSuspect says that its tensor's sums allow for a permutation.
	isSuspect bool
}

func (m *member) name() string {
	if m.leaf == "" || m.leaf == "weight" {
		return m.role
	}
	return m.role + " " + m.leaf
}

// block is the tensors that must move together if experts, heads or neurons are to move harmlessly.
type block struct {
	engine  linalg.Engine
	members []*member
	found   map[sheetKey]Verdict
}

// track is one side of a member whose lines belong to the units.
type track struct {
	*member
	side side
}

// outcome says how well a member follows an order.
type outcome struct {
	*member
	residue
}

// findMovedUnits gives a verdict for each sheet of a block that a permutation of its units explains.
func findMovedUnits(ctx context.Context, engine linalg.Engine, tensors []*Evidence) (map[sheetKey]Verdict, error) {
	var ofExperts stats.Pair
	for _, e := range tensors {
		if placeOf(e.Node).isOfExperts() {
			ofExperts.Merge(&e.Pair)
		}
	}
	b := &block{engine: engine, found: map[sheetKey]Verdict{}}
	groups := map[string][]*member{}
	for _, e := range tensors {
		isSuspect := mayBeReordered(&e.Pair) || placeOf(e.Node).isOfExperts() && mayBeReordered(&ofExperts)
		for i, s := range sheetsOf(e) {
			m := &member{sheet: s, place: placeOf(s.node), key: sheetKey{e.Node, i}, isSuspect: isSuspect}
			b.members, groups[m.group] = append(b.members, m), append(groups[m.group], m)
		}
	}
	if err := b.experts(ctx); err != nil {
		return nil, err
	}
	if err := b.heads(ctx); err != nil {
		return nil, err
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		if err := b.neurons(ctx, groups[group]); err != nil {
			return nil, err
		}
	}
	return b.found, nil
}

// lead gives the order of the first matrix that has one.
func (b *block) lead(ctx context.Context, tracks []track) ([]int, error) {
	for _, t := range tracks {
		_, isJudged := b.found[t.key]
		if isJudged || !t.isSuspect || t.length(t.side.other()) < fewestForPattern || t.length(t.side) > mostLines {
			continue
		}
		lines, err := sketchLines(ctx, b.engine, &t.sheet, t.side)
		if err != nil {
			return nil, err
		}
		if from, err := findOrder(ctx, b.engine, lines); from != nil || err != nil {
			return from, err
		}
	}
	return nil, nil
}

// follow holds each track to an order of units, which are equal runs of its lines.
func (b *block) follow(ctx context.Context, tracks []track, from []int) ([]outcome, error) {
	var outcomes []outcome
	for _, t := range tracks {
		count := int(t.length(t.side))
		if count%len(from) != 0 || count > mostLines {
			outcomes = append(outcomes, outcome{t.member, residue{left: 1}})
			continue
		}
		lines, err := sketchLines(ctx, b.engine, &t.sheet, t.side)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome{t.member, lines.residue(expand(from, count/len(from)))})
	}
	return outcomes, nil
}

// expand turns an order of units into that of their lines.
func expand(from []int, length int) []int {
	lines := make([]int, len(from)*length)
	for i := range lines {
		lines[i] = from[i/length]*length + i%length
	}
	return lines
}

// contract is the inverse of expand, and nil if the lines did not move in whole units.
func contract(lines []int, length int) []int {
	if len(lines) == 0 || len(lines)%length != 0 {
		return nil
	}
	from := make([]int, len(lines)/length)
	for i := range from {
		from[i] = lines[i*length] / length
	}
	if !slices.Equal(expand(from, length), lines) {
		return nil
	}
	return from
}

// agrees also holds for a tensor to which the order makes no difference, such as a bias of zeros.
func (o outcome) agrees() bool {
	return o.explains() || o.isExact() || o.left <= o.ofChange && o.left <= leftShare*o.ofA
}

// record gives a verdict to the members that the order explains. required are the roles without which nothing can be
// called harmless.
func (b *block) record(unit string, from []int, outcomes []outcome, required ...string) {
	permutation := &Permutation{Unit: unit, From: from}
	var movedAlong []string
	for _, o := range outcomes {
		required = slices.DeleteFunc(required, func(role string) bool { return role == o.role })
		name := o.name()
		if unit == "expert" && o.isOfExperts() {
			name = "the experts' " + name
		} else if unit == "expert" {
			name = "the " + name
		}
		if !o.agrees() && !slices.Contains(permutation.LeftBehind, name) {
			permutation.LeftBehind = append(permutation.LeftBehind, name)
		}
		if o.explains() && !slices.Contains(movedAlong, name) {
			movedAlong = append(movedAlong, name)
		}
	}
	var effect string
	switch {
	case len(permutation.LeftBehind) > 0:
		effect = fmt.Sprintf("It is not harmless: %s did not move with them.", english.WordSeries(permutation.LeftBehind, "and"))
	case len(required) > 0:
		effect = fmt.Sprintf("Whether it is harmless is not known, since %s could not be compared.", english.WordSeries(required, "and"))
	default:
		permutation.Harmless = true
		effect = fmt.Sprintf("It is harmless: %s moved together.", english.WordSeries(movedAlong, "and"))
	}
	for _, o := range outcomes {
		if o.explains() {
			evidence := strings.Join([]string{mappingText(unit, from), o.closeness(), effect}, " ")
			b.found[o.key] = Verdict{Kind: Permuted, Evidence: evidence, Permutation: permutation}
		}
	}
}

func (b *block) neurons(ctx context.Context, members []*member) error {
	var tracks []track
	for _, m := range members {
		switch {
		case m.role == "gate" || m.role == "up":
			tracks = append(tracks, track{m, m.outputs()})
		case m.role == "down" && !m.isVector():
			tracks = append(tracks, track{m, m.outputs().other()})
		}
	}
	from, err := b.lead(ctx, tracks)
	if from == nil {
		return err
	}
	outcomes, err := b.follow(ctx, tracks, from)
	b.record("neuron", from, outcomes, "up", "down")
	return err
}

// headsOf is how many heads an axis of the node divides into, and how many lines each has.
func headsOf(node *model.Node) (count, length int) {
	for _, axis := range node.Axes {
		if len(axis.Bands) == 1 && strings.HasSuffix(axis.Bands[0].Unit, "head") && axis.Bands[0].UnitLength > 0 {
			band := axis.Bands[0]
			return int(band.Length / band.UnitLength), int(band.UnitLength)
		}
	}
	return 0, 0
}

func (b *block) heads(ctx context.Context) error {
	// Queries and outputs have a head each, and keys and values one for each group of them.
	var ofQueries, ofKeys []track
	var heads, keyHeads, queryLength int
	for _, m := range b.members {
		count, length := headsOf(m.node)
		switch {
		case m.role == "q" || m.role == "q_b":
			ofQueries = append(ofQueries, track{m, m.outputs()})
			heads, queryLength = max(heads, count), max(queryLength, length)
		case m.role == "k" || m.role == "v":
			ofKeys = append(ofKeys, track{m, m.outputs()})
			keyHeads = max(keyHeads, count)
		case m.role == "o" && !m.isVector():
			ofQueries = append(ofQueries, track{m, m.outputs().other()})
		case m.role == "sinks" || m.role == "position_bias":
			ofQueries = append(ofQueries, track{m, columns})
		}
	}
	if heads == 0 || keyHeads == 0 || heads%keyHeads != 0 {
		return nil
	}
	for _, m := range b.members {
		// Most such norms are shared by all heads, and do not move.
		if m.role == "q_norm" && m.count() > int64(queryLength) {
			ofQueries = append(ofQueries, track{m, m.outputs()})
		} else if m.role == "k_norm" && m.count() > int64(queryLength) {
			ofKeys = append(ofKeys, track{m, m.outputs()})
		}
	}
	lines, err := b.lead(ctx, ofQueries)
	from, group := contract(lines, max(1, len(lines)/heads)), heads/keyHeads
	if lines == nil && err == nil {
		lines, err = b.lead(ctx, ofKeys)
		from = expand(contract(lines, max(1, len(lines)/keyHeads)), group)
	}
	if len(from) != heads || err != nil {
		return err
	}
	outcomes, err := b.follow(ctx, ofQueries, from)
	if err != nil {
		return err
	}
	keysFrom, keepsGroups := groupsOf(from, group)
	ofGroups, err := b.follow(ctx, ofKeys, keysFrom)
	for i := range ofGroups {
		if !keepsGroups {
			ofGroups[i].residue = residue{left: 1}
		}
	}
	b.record("head", from, append(outcomes, ofGroups...), "k", "v", "o")
	return err
}

// groupsOf is the order of the key heads that lets each query head keep its own, if there is one.
func groupsOf(from []int, group int) (keysFrom []int, exists bool) {
	keysFrom, exists = make([]int, len(from)/group), true
	for head, source := range from {
		if head%group == 0 {
			keysFrom[head/group] = source / group
		}
		exists = exists && keysFrom[head/group] == source/group
	}
	return keysFrom, exists
}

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
