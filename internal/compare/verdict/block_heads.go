package verdict

import (
	"context"
	"strings"

	"tensormorph/internal/model"
)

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

// headTracks counts the heads, and sorts the members by those that they follow. Queries and outputs have a head each,
// and keys and values one for each group of them.
func (b *block) headTracks() (ofQueries, ofKeys []track, heads, keyHeads int) {
	var queryLength int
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
	for _, m := range b.members {
		// Most such norms are shared by all heads, and do not move.
		if m.role == "q_norm" && m.count() > int64(queryLength) {
			ofQueries = append(ofQueries, track{m, m.outputs()})
		} else if m.role == "k_norm" && m.count() > int64(queryLength) {
			ofKeys = append(ofKeys, track{m, m.outputs()})
		}
	}
	return ofQueries, ofKeys, heads, keyHeads
}

func (b *block) heads(ctx context.Context) error {
	ofQueries, ofKeys, heads, keyHeads := b.headTracks()
	if heads == 0 || keyHeads == 0 || heads%keyHeads != 0 {
		return nil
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
