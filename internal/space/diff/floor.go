package diff

import (
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// side is one of the three things that are drawn of each weight, from the back to the front.
type side int

const (
	sideA side = iota
	sideChange
	sideB
)

// sides has the change first, since it stands for the weight itself.
var sides = [...]side{sideChange, sideA, sideB}

func (s side) String() string { return [...]string{"A", "Δ", "B"}[s] }

// Lengths are in rows: a role of matrices takes one unit of z.
const (
	vectorDepth, blockGap, stackGap, signGap = 0.35, 0.15, 0.6, 0.3
	// Apart, the floors of the sides lie this far from each other. Together, roles lie a gap apart.
	floorGap, roleGap = 2, 0.45
	// Behind each other, A and B are this much shallower, which leaves the room to the change and its row names.
	sideShare = 0.7
	// Columns are as wide as makes the whole this much wider than deep, within limits.
	aspect, narrowestColumn, widestColumn = 1.1, 0.4, 2.5
	// As it is first seen, the tallest change covers the headroom behind it. So it hides no row, and stays beside its name.
	heightApart, headroom = 0.8, 0.5
	// Together, a taller one would hide A behind it.
	heightTogether = 0.35
	// Up to so many columns, the three floors fill a screen better beside each other than behind each other.
	mostAbreast, abreastColumn = 6, 1.1
	// The weights outside layers wrap after at least so many.
	fewestInLine = 8
)

// rect is a rectangle of the floor.
type rect struct{ left, back, right, front float64 }

// line is a strip across the floor: a role, or some of the weights outside layers.
type line struct {
	name       string
	depth, gap float64
	// backs and fronts are its edges on each side.
	backs, fronts [len(sides)]float64
}

func (l line) middle(s side) float64 { return (l.backs[s] + l.fronts[s]) / 2 }

// plot is where some weights lie, on each side.
type plot struct {
	line        int
	left, right float64
	nodes       []*model.Node
	// isNamed is for one that no row names, and isSigned for one whose mark is written once for its whole column.
	isNamed, isSigned bool
}

type floor struct {
	// shifts moves each side to the right. They are zero unless the floors lie abreast.
	shifts               [len(sides)]float64
	isAbreast            bool
	lines                []line
	plots                []plot
	lefts                []float64 // of the columns
	pitch                float64
	width, depth, height float64
	links                []api.Link
	signs                []api.Sign
}

func (f *floor) rectOf(p plot, s side) rect {
	strip := f.lines[p.line]
	return rect{p.left + f.shifts[s], strip.backs[s], p.right + f.shifts[s], strip.fronts[s]}
}

func isMatrix(node *model.Node) bool { return len(node.Tensor.Shape()) > 1 }

// arrange puts layers from left to right. From the back to the front come A, the change and B: each with all
// roles, or together within each role. The floors of a shallow model lie from left to right instead.
func (l *Layout) arrange(together bool) {
	f := &l.floor
	f.isAbreast = !together && len(l.table.Columns) <= mostAbreast
	outside := slices.Collect(slices.Chunk(l.table.Outside, max(len(l.table.Columns), fewestInLine)))
	for i := range outside {
		f.lines = append(f.lines, line{depth: 1})
		if i == 0 {
			f.lines[0].name = "outside layers"
		}
	}
	for i, row := range l.table.Rows {
		strip := line{name: row.Name, depth: vectorDepth}
		if len(f.lines) > 0 && (i == 0 || row.Block != l.table.Rows[i-1].Block) {
			strip.gap = blockGap
		}
		f.lines = append(f.lines, strip)
	}
	for _, cell := range l.table.Cells {
		if isMatrix(cell.Nodes[0]) {
			f.lines[len(outside)+cell.Row].depth = 1
		}
	}
	if together {
		f.interleave()
	} else {
		f.separate()
	}
	l.placeColumns()
	marks := l.columnMarks()
	for _, cell := range l.table.Cells {
		left := f.lefts[cell.Column]
		f.plots = append(f.plots, plot{
			line: len(outside) + cell.Row, left: left, right: left + f.pitch, nodes: cell.Nodes, isSigned: marks[cell.Column] != "",
		})
	}
	f.placeOutside(outside)
	if f.isAbreast {
		f.shifts[sideChange], f.shifts[sideB] = f.width+1, 2*(f.width+1)
	}
	l.markColumns(together)
	f.nameLines(together)
	f.signMarks(marks)
}

func (f *floor) separate() {
	f.height = heightApart
	for s := sideA; s <= sideB; s++ {
		if f.isAbreast {
			f.depth = 0
		} else if s != sideA {
			f.depth += floorGap
		}
		for i := range f.lines {
			strip := &f.lines[i]
			gap, depth := strip.gap, strip.depth
			switch {
			case s == sideChange:
				gap += headroom
			case f.isAbreast:
				depth += headroom
			default:
				depth *= sideShare
			}
			strip.backs[s] = f.depth + gap
			f.depth += gap + depth
			strip.fronts[s] = f.depth
		}
	}
}

func (f *floor) interleave() {
	f.height = heightTogether
	for i := range f.lines {
		if i > 0 {
			f.depth += roleGap
		}
		for s := range sides {
			f.lines[i].backs[s] = f.depth
			f.depth += f.lines[i].depth
			f.lines[i].fronts[s] = f.depth
		}
	}
}

func (l *Layout) placeColumns() {
	f, columns := &l.floor, l.table.Columns
	f.pitch = min(max(aspect*f.depth/float64(max(len(columns), 1)), narrowestColumn), widestColumn)
	if f.isAbreast {
		f.pitch = abreastColumn
	}
	for i, column := range columns {
		if i > 0 && column.Stack != columns[i-1].Stack {
			f.width += stackGap
		}
		f.lefts = append(f.lefts, f.width)
		f.width += f.pitch
	}
}

func (f *floor) placeOutside(lines [][]*model.Node) {
	if len(lines) == 0 {
		return
	}
	count := float64(len(lines[0]))
	f.width = max(f.width, count*f.pitch)
	pitch := min(f.width/count, 2*widestColumn)
	for i, nodes := range lines {
		for j := range nodes {
			left := pitch * float64(j)
			f.plots = append(f.plots, plot{line: i, left: left, right: left + pitch, nodes: nodes[j : j+1], isNamed: true})
		}
	}
}
