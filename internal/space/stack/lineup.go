package stack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/grid"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// mostRoles is more than any screen can name.
const mostRoles = 256

// mostColumnsPerLayer bounds the gaps that missing layers leave.
const mostColumnsPerLayer = 4

// member is a tensor or a part that has a bar.
type member struct {
	node  *model.Node
	place grid.Place
	row   *row
	bar   *bar

	figure metric.Value
	peers  *stats.Peers
	// away is how far the figure lies from the median of its peers, with its sign: see comparison.
	away    float64
	outlier bool
	// shade and rise are from 0 to 1.
	shade, rise float64
}

// row is one role through all layers.
type row struct {
	name  string
	block grid.Coordinate
	// rank has the grid's numbers of its block, role and tensor.
	rank []int64
	// members has those of each stack, by its word.
	members map[string][]*member
}

// tower is a stack of layers, such as an encoder.
type tower struct {
	place grid.Place // of any member
	// layers has their numbers, rising.
	layers []int64
}

// lineup is the tensors that lie in layers, by role and stack.
type lineup struct {
	members []*member
	rows    []*row
	towers  []*tower
	outside []*model.Node
	leftOut int
}

// roleWords is what the name of a role is made of.
type roleWords struct {
	block, role, tensor string
	isExpert            bool
}

func lineupOf(root *model.Node, wanted func(*model.Node) bool) lineup {
	var l lineup
	rows, layers := map[string]*row{}, map[string]map[int64]bool{}
	var last *member
	var room model.Slab[member]
	names := map[roleWords]string{}
	for _, node := range drawnUnder(root) {
		if !wanted(node) {
			continue
		}
		m := room.New()
		m.node, m.place = node, grid.Of(node)
		if m.place.Layer.Number == grid.None {
			l.outside = append(l.outside, node)
			continue
		}
		words := roleWords{m.place.Block.Word, m.place.Role.Word, m.place.Tensor.Word, m.place.Expert.Number != grid.None}
		name, isNamed := names[words]
		if !isNamed {
			name = m.place.RoleName()
			names[words] = name
		}
		stack := m.place.Stack.Word
		if rows[name] == nil && len(rows) == mostRoles {
			l.leftOut++
			continue
		}
		if rows[name] == nil {
			rank := []int64{m.place.Block.Number, m.place.Role.Number, m.place.Tensor.Number}
			rows[name] = &row{name: name, block: m.place.Block, rank: rank, members: map[string][]*member{}}
			l.rows = slices.Insert(l.rows, l.placeForRow(m, last), rows[name])
		}
		if layers[stack] == nil {
			layers[stack] = map[int64]bool{}
			l.towers = append(l.towers, &tower{place: m.place})
		}
		layers[stack][m.place.Layer.Number] = true
		m.row = rows[name]
		m.row.members[stack] = append(m.row.members[stack], m)
		l.members, last = append(l.members, m), m
	}
	l.sortRows()
	for _, t := range l.towers {
		t.layers = slices.Sorted(maps.Keys(layers[t.place.Stack.Word]))
	}
	return l
}

// placeForRow puts a new role where the data reaches it: after the one before it in its layer, and after the blocks
// that the grid has first.
func (l *lineup) placeForRow(m, before *member) int {
	place := 0
	if before != nil && before.place.Stack == m.place.Stack && before.place.Layer == m.place.Layer {
		place = slices.Index(l.rows, before.row) + 1
	}
	for place < len(l.rows) && comesBefore(l.rows[place].block, m.place.Block) {
		place++
	}
	return place
}

// sortRows gives the roles that the grid has an order for that order, so that models line up however they store them:
// fused or apart, for one. The others stay where they are.
func (l *lineup) sortRows() {
	isOrdered := func(r *row) bool { return r.block.Number != grid.None && slices.Max(r.rank) < grid.FirstHashed }
	ordered := slices.DeleteFunc(slices.Clone(l.rows), func(r *row) bool { return !isOrdered(r) })
	slices.SortStableFunc(ordered, func(a, b *row) int { return slices.Compare(a.rank, b.rank) })
	for i, r := range l.rows {
		if isOrdered(r) {
			l.rows[i], ordered = ordered[0], ordered[1:]
		}
	}
}

// leaveGaps gives each layer the column of its number, unless the missing ones would crowd out those that are there.
func (t *tower) leaveGaps() {
	last := t.layers[len(t.layers)-1]
	if last >= int64(mostColumnsPerLayer*len(t.layers)) {
		return
	}
	t.layers = make([]int64, last+1)
	for i := range t.layers {
		t.layers[i] = int64(i)
	}
}

func comesBefore(a, b grid.Coordinate) bool {
	return a.Number < b.Number && b.Number < grid.FirstHashed
}

// drawnUnder lists the tensors that are no buffers, or for a run without its weights what its modules returned.
func drawnUnder(root *model.Node) []*model.Node {
	if learned := tensorsUnder(root, func(node *model.Node) bool { return !node.Buffer }); len(learned) > 0 {
		return learned
	}
	return tensorsUnder(root, isOutput)
}

// isOutput leaves out dropouts, which mostly repeat the module before them.
func isOutput(node *model.Node) bool {
	c := node.Capture
	return c != nil && c.Kind == "output" && c.Part == "" && c.Class != "Dropout"
}

// tensorsUnder replaces a tensor that has parts by them.
func tensorsUnder(root *model.Node, wanted func(*model.Node) bool) []*model.Node {
	var found []*model.Node
	isPart := func(child *model.Node) bool { return child.Kind == model.KindPart }
	root.Walk(func(node *model.Node) bool {
		switch {
		case node.Values == nil:
			return true
		case node.Kind == model.KindPlane || !wanted(node):
			return false
		case slices.ContainsFunc(node.Children, isPart):
			return true
		}
		found = append(found, node)
		return false
	})
	return found
}

// where is such as "layer 3", "encoder 3, expert 7" or, in a stage with a number of its own, "layer4.1".
func (m *member) where() string {
	stack, separator := cmp.Or(m.place.StackName(), "layer"), " "
	if strings.TrimRight(stack, "0123456789") != stack {
		separator = "."
	}
	text := fmt.Sprintf("%s%s%d", stack, separator, m.place.Layer.Number)
	if expert := m.place.Expert.Number; expert != grid.None {
		text += fmt.Sprintf(", expert %d", expert)
	}
	return text
}
