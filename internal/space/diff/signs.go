package diff

import (
	"math/bits"

	"tensormorph/internal/api"
)

// The ranks of signs.
const (
	rankCallout = iota - 1
	rankTitle
	rankMatrices
	rankRole
	rankTick
)

// markColumns numbers the layers along the front of B and of the change, and of A if that lies abreast.
func (l *Layout) markColumns(together bool) {
	f := &l.floor
	if len(f.lines) == 0 {
		return
	}
	fronts := f.lines[len(f.lines)-1].fronts
	for _, s := range sides {
		isForemost := f.isAbreast || s == sideB
		if isForemost || s == sideChange && !together {
			l.numberColumns(f.shifts[s], fronts[s], isForemost)
		}
	}
}

// numberColumns writes a line of numbers. Where they would crowd, the roundest in binary stay.
func (l *Layout) numberColumns(shift, front float64, namesStacks bool) {
	f, columns := &l.floor, l.table.Columns
	first := 0
	for i, column := range columns {
		at := api.Point{X: shift + f.lefts[i] + f.pitch/2, Z: front + signGap + min(f.depth/60, floorGap/2)}
		f.signs = append(f.signs, api.Sign{At: at, Text: labelOf(column), Rank: rankTick + 8 - bits.TrailingZeros8(uint8(i-first))})
		if i+1 < len(columns) && columns[i+1].Stack == column.Stack {
			continue
		}
		if namesStacks {
			below := max(f.depth, f.shifts[sideB]+f.width) / 30
			at = api.Point{X: shift + (f.lefts[first]+f.lefts[i]+f.pitch)/2, Z: at.Z + signGap + below}
			f.signs = append(f.signs, api.Sign{At: at, Text: column.Stack, Rank: rankTitle})
		}
		first = i + 1
	}
}

// nameLines writes the roles left of the change, and the sides on the right, or behind floors that lie abreast.
func (f *floor) nameLines(together bool) {
	for _, strip := range f.lines {
		at, rank := api.Point{X: -signGap, Z: strip.middle(sideChange)}, rankRole
		if !together {
			at.Z -= headroom / 2
		}
		if strip.depth == 1 {
			rank = rankMatrices
		}
		if strip.name != "" {
			f.signs = append(f.signs, api.Sign{At: at, Text: strip.name, Rank: rank, Align: "right"})
		}
	}
	if len(f.lines) > 0 {
		for _, s := range sides {
			f.nameSide(s, together)
		}
	}
}

func (f *floor) nameSide(s side, together bool) {
	title := func(z float64, rank int) {
		f.signs = append(f.signs, api.Sign{At: api.Point{X: f.width + 2*signGap, Z: z}, Text: s.String(), Rank: rank, Align: "left"})
	}
	switch {
	case together:
		for _, strip := range f.lines {
			if strip.depth == 1 {
				title(strip.middle(s), rankRole)
			}
		}
	case f.isAbreast:
		behind := api.Point{X: f.shifts[s] + f.width/2, Y: f.height, Z: -1}
		f.signs = append(f.signs, api.Sign{At: behind, Text: s.String(), Rank: rankTitle})
	default:
		back, front, x := f.lines[0].backs[s], f.lines[len(f.lines)-1].fronts[s], f.width+signGap
		f.links = append(f.links, api.Link{Form: "guide", Points: []api.Point{{X: x, Z: back}, {X: x, Z: front}}})
		title((back+front)/2, rankTitle)
	}
}

// columnMarks has the mark of each column of which no weight can be compared, all for the same reason.
func (l *Layout) columnMarks() map[int]string {
	marks := map[int]string{}
	for _, cell := range l.table.Cells {
		for _, node := range cell.Nodes {
			w := l.weights[node]
			if mark, seen := marks[cell.Column]; w.state != incomparable || seen && mark != w.mark {
				marks[cell.Column] = ""
			} else {
				marks[cell.Column] = w.mark
			}
		}
	}
	return marks
}

// signMarks writes the mark of each run of such columns once.
func (f *floor) signMarks(marks map[int]string) {
	first := 0
	for i, left := range f.lefts {
		if marks[i+1] == marks[i] {
			continue
		}
		if marks[i] != "" {
			at := api.Point{X: f.shifts[sideChange] + (f.lefts[first]+left+f.pitch)/2, Y: thickness, Z: f.depth / 2}
			f.signs = append(f.signs, api.Sign{At: at, Text: wordsFor(marks[i]), Rank: rankCallout})
		}
		first = i + 1
	}
}
