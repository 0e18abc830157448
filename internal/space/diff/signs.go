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

// markColumns numbers the layers along the front. Where numbers would crowd, the roundest in binary stay.
func (l *Layout) markColumns(shift float64) {
	f, columns := &l.floor, l.table.Columns
	first := 0
	for i, column := range columns {
		at := api.Point{X: shift + f.lefts[i] + f.pitch/2, Z: f.depth + signGap + f.depth/60}
		f.signs = append(f.signs, api.Sign{At: at, Text: labelOf(column), Rank: rankTick + 8 - bits.TrailingZeros8(uint8(i-first))})
		if i+1 == len(columns) || columns[i+1].Stack != column.Stack {
			at = api.Point{X: shift + (f.lefts[first]+f.lefts[i]+f.pitch)/2, Z: at.Z + signGap + f.depth/30}
			f.signs, first = append(f.signs, api.Sign{At: at, Text: column.Stack, Rank: rankTitle}), i+1
		}
	}
}

// nameLines writes the roles on the left, and the sides on the right, or behind floors that lie abreast.
func (f *floor) nameLines(together bool) {
	if len(f.lines) == 0 {
		return
	}
	name := func(text string, z float64, rank int) {
		f.signs = append(f.signs, api.Sign{At: api.Point{X: -signGap, Z: z}, Text: text, Rank: rank, Align: "right"})
	}
	title := func(text string, z float64, rank int) {
		f.signs = append(f.signs, api.Sign{At: api.Point{X: f.width + 2*signGap, Z: z}, Text: text, Rank: rank, Align: "left"})
	}
	for _, s := range sides {
		for _, strip := range f.lines {
			middle, rank := strip.backs[s]+strip.depth/2, rankRole
			if strip.depth == 1 {
				rank = rankMatrices
			}
			if strip.name != "" && (s == sideChange || !together && !f.isAbreast) {
				name(strip.name, middle, rank)
			}
			if together && strip.depth == 1 {
				title(s.String(), middle, rankRole)
			}
		}
		if f.isAbreast {
			behind := api.Point{X: f.shifts[s] + f.width/2, Y: f.height, Z: -1}
			f.signs = append(f.signs, api.Sign{At: behind, Text: s.String(), Rank: rankTitle})
		} else if !together {
			last := f.lines[len(f.lines)-1]
			back, front, x := f.lines[0].backs[s], last.backs[s]+last.depth, f.width+signGap
			f.links = append(f.links, api.Link{Form: "guide", Points: []api.Point{{X: x, Z: back}, {X: x, Z: front}}})
			title(s.String(), (back+front)/2, rankTitle)
		}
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
