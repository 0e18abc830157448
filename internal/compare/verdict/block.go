package verdict

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/linalg"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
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
