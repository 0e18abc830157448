package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/grid"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space/stack"
)

// What is known of a weight's change. A later one is shown in place of an earlier.
type state int

const (
	incomparable state = iota
	unchanged
	waiting
	undefined
	changed
)

func (s state) String() string {
	return [...]string{"incomparable", "unchanged", "waiting", "undefined", "changed"}[s]
}

// The marks, which tell what no figure does.
const (
	onlyInB      = "only_in_b"
	onlyInA      = "only_in_a"
	shapeChanged = "shape_changed"
	unreadable   = "unreadable"
	corrupted    = "corrupted"
)

func gravity(mark string) int {
	return slices.Index([]string{"", onlyInB, onlyInA, shapeChanged, unreadable, corrupted}, mark)
}

func wordsFor(mark string) string {
	return map[string]string{
		onlyInB: "only in B", onlyInA: "only in A", shapeChanged: "shape changed",
		unreadable: "not comparable", corrupted: "new NaN or Inf",
	}[mark]
}

// weight is a tensor or a part of the comparison.
type weight struct {
	node     *model.Node
	state    state
	mark     string
	figure   metric.Value
	distance float64
}

func (l *Layout) weigh(node *model.Node, figure, shareChanged metric.Value) *weight {
	w := &weight{node: node, figure: figure}
	if !l.source.Comparable(node) {
		w.mark = unreadable
		if match := l.source.Match(node); match != nil && gravity(match.Status) > 0 {
			w.mark = match.Status
		}
		return w
	}
	if l.source.Health(node).NonFinite > 0 {
		w.mark = corrupted
	}
	switch {
	case shareChanged.Defined && shareChanged.Number == 0:
		w.state = unchanged
	case figure.Defined:
		w.state, w.distance = changed, distance(l.metric, figure.Number)
	default:
		w.state = undefined
	}
	return w
}

func byChange(a, b *weight) int {
	return cmp.Or(cmp.Compare(a.state, b.state), cmp.Compare(math.Abs(a.distance), math.Abs(b.distance)))
}

// group is the weights that share a cell. It shows the one that changed most, so that none is averaged away.
type group struct {
	nodes          []*model.Node
	shown, gravest *weight
	// marked counts those with the mark of the gravest.
	marked int
}

func (l *Layout) groupOf(nodes []*model.Node) group {
	g := group{nodes: nodes, shown: l.weights[nodes[0]], gravest: l.weights[nodes[0]]}
	for _, node := range nodes {
		w := l.weights[node]
		if byChange(w, g.shown) > 0 {
			g.shown = w
		}
		if gravity(w.mark) > gravity(g.gravest.mark) {
			g.gravest, g.marked = w, 0
		}
		if w.mark == g.gravest.mark {
			g.marked++
		}
	}
	if g.gravest.mark == corrupted {
		g.shown = g.gravest
	}
	return g
}

func (g group) members() string {
	if len(g.nodes) == 1 {
		return g.nodes[0].Address
	}
	return stack.Pattern(grid.Of(g.nodes[0]), grid.Of(g.nodes[len(g.nodes)-1]))
}

// markText is such as "only in B" or "3 of 64 only in B".
func (g group) markText() string {
	if g.gravest.mark == "" || len(g.nodes) == 1 {
		return wordsFor(g.gravest.mark)
	}
	return fmt.Sprintf("%d of %d: %s", g.marked, len(g.nodes), wordsFor(g.gravest.mark))
}

// figureText is the weight's figure with its companion, or why there is none.
func (l *Layout) figureText(w *weight) string {
	switch w.state {
	case changed:
		return l.metric.Label + " " + w.figure.Text(l.metric.Unit) + l.source.Beside(l.metric, w.node)
	case undefined:
		return l.metric.Label + " is undefined here"
	case waiting:
		return "Not compared yet"
	case unchanged:
		return "No finite value differs"
	}
	return ""
}

// notesOn says all that is known of a group, a line each.
func (l *Layout) notesOn(g group) []string {
	notes := []string{g.markText(), l.figureText(g.shown)}
	if len(g.nodes) > 1 && g.shown.state == changed && g.gravest.mark != corrupted {
		notes = append(notes, fmt.Sprintf("It changed most of the %d weights here.", len(g.nodes)))
	}
	match := l.source.Match(g.shown.node)
	switch {
	case match == nil:
	case g.shown.mark == shapeChanged && match.A != nil && match.B != nil:
		notes = append(notes, shapeText(match.A)+" in A, "+shapeText(match.B)+" in B")
	case match.Verdict != nil && (g.shown.state != unchanged || g.shown.mark != ""):
		notes = append(notes, verdictText(match.Verdict))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func verdictText(verdict *api.Verdict) string {
	switch {
	case verdict.Provisional:
		return "Verdict so far: " + verdict.Label
	case verdict.Rank > 0:
		return fmt.Sprintf("Verdict: %s (%d)", verdict.Label, verdict.Rank)
	}
	return "Verdict: " + verdict.Label
}

func shapeText(side *api.MatchSide) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(side.Shape), "[]"), " ", " × ")
}
