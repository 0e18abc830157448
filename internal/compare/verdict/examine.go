package verdict

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/linalg"
)

// examination is the costly tests of one sheet.
type examination struct {
	engine linalg.Engine
	*sheet
	census
	*survey
	// doubt is what a test that failed has to add to the last verdict.
	doubt string
}

// test gives nil if its verdict does not fit.
type test func(x *examination, ctx context.Context) (*Verdict, error)

// tests run from the most specific explanation to the least.
var tests = []test{
	bySurvey((*examination).rounding),
	bySurvey((*examination).pruning),
	(*examination).reordering,
	(*examination).rescaling,
	(*examination).quantisation,
	bySurvey((*examination).sparseEdit),
	bySurvey((*examination).pruningAndUpdate),
	bySurvey((*examination).unrelatedness),
	(*examination).lowRank,
}

func bySurvey(judge func(*examination) *Verdict) test {
	return func(x *examination, _ context.Context) (*Verdict, error) { return judge(x), nil }
}

func examine(ctx context.Context, engine linalg.Engine, s *sheet) (verdict Verdict, err error) {
	x := &examination{engine: engine, sheet: s}
	if x.census, err = takeCensus(ctx, engine, s); err != nil {
		return verdict, err
	}
	if verdict, certain := byCounts(&x.Pair); certain {
		return verdict, nil
	}
	if x.survey, err = takeSurvey(ctx, engine, s, &x.census, scaling{}); err != nil {
		return verdict, err
	}
	for _, run := range tests {
		found, err := run(x, ctx)
		if err != nil {
			return verdict, err
		}
		if found != nil {
			return *found, nil
		}
	}
	return *x.denseUpdate(), nil
}

func finding(kind Kind, manner, format string, values ...any) *Verdict {
	return &Verdict{Kind: kind, Manner: manner, Evidence: fmt.Sprintf(format, values...)}
}

func (x *examination) size() string { return sizeOf(&x.Pair) }

func (x *examination) rounding() *Verdict {
	switch narrow := x.gridB.dtype; {
	case x.gridB.isCoarserThan(x.gridA) && x.beyondHalfStep == 0:
		if x.gridA.relative == x.gridB.relative {
			narrow = x.b.Tensor.DType()
		}
		return finding(Rounding, "to "+string(narrow), "Every value of B is A's, rounded to the nearest %s (%s).", narrow, x.size())
	case x.gridB.isCoarserThan(x.gridA) && x.beyondTruncation == 0 && x.Changed >= fewestForPattern:
		return finding(Rounding, "towards zero to "+string(narrow),
			"Every value of B is A's, cut off to %s. Rounding to nearest would halve the error (%s).", narrow, x.size())
	case x.gridA.isCoarserThan(x.gridB) && x.beyondHalfStep == 0 && x.fillsItsSteps():
		if narrow = x.gridA.dtype; x.gridA.relative == x.gridB.relative {
			narrow = x.a.Tensor.DType()
		}
		return finding(Rounding, "to "+string(narrow), "Every value of A is B's, rounded to the nearest %s (%s).", narrow, x.size())
	}
	return nil
}

// fillsItsSteps tells the errors of rounding, which are uniform over a step, from a small update that was stored in a
// wider type and happens to stay within one. A uniform error's square has a mean of 1/12 and a σ of 0.075.
func (x *examination) fillsItsSteps() bool {
	count := float64(x.Changed)
	meanSquare := x.squaredSteps / count
	return meanSquare >= max(1.0/48, 0.9/12-4*0.075/math.Sqrt(count))
}

func (x *examination) pruning() *Verdict {
	if x.zeroed == 0 || x.zeroed < x.whole.edited {
		return nil
	}
	manner, rest := x.pruningPattern(), "no other changed"
	if x.Changed > x.zeroed {
		rest = "the others were only rounded to " + string(x.gridB.dtype)
	}
	return finding(Pruned, manner, "%s became zero%s, and %s.", shareOf(x.zeroed, x.Finite), spaced(manner), rest)
}

func (x *examination) pruningAndUpdate() *Verdict {
	if ratio(x.zeroed, x.Finite) < sparseShare/2 || x.zeroed < fewestForPattern || x.scheme != "" {
		return nil
	}
	manner := x.pruningPattern()
	return finding(Pruned, manner, "%s became zero%s, and %s of the others changed too (%s).", shareOf(x.zeroed, x.Finite),
		spaced(manner), percent(ratio(x.whole.edited-x.zeroed, x.Finite-x.zeroed)), x.size())
}

func (x *examination) pruningPattern() string {
	for _, of := range sides {
		var emptied []int
		for i, sums := range x.lines[of] {
			if sums.kept == 0 && sums.edited > 0 {
				emptied = append(emptied, i)
			}
		}
		if !x.isVector() && int64(len(emptied))*x.length(of.other()) >= x.zeroed {
			return "in " + numbered("whole "+of.noun(), emptied)
		}
	}
	switch {
	case x.zeroed < fewestForPattern:
		return ""
	case x.largestZeroed <= x.smallestKept:
		return "by magnitude"
	case x.crowdedFours == 0 && x.length(columns)%4 == 0 && ratio(x.whole.kept, x.Finite) > 0.4:
		return "in a 2:4 pattern"
	}
	return ""
}

func spaced(words string) string {
	if words == "" {
		return ""
	}
	return " " + words
}

// isFaint says that the edits are no larger than B's steps. Then they are those that got through the rounding.
func (x *examination) isFaint() bool {
	return x.editedEnergy/float64(x.whole.edited) < 12*x.whole.floor/float64(x.Finite)
}

func (x *examination) sparseEdit() *Verdict {
	share, narrows := ratio(x.whole.edited, x.Finite), x.gridB.isCoarserThan(x.gridA)
	isTrace := !narrows && (share <= traceShare || x.whole.edited == 1)
	if share > sparseShare || x.isFaint() && !isTrace {
		return nil
	}
	at := fmt.Sprintf("row %d, column %d", x.largest.row, x.largest.column)
	if x.isVector() {
		at = fmt.Sprint("index ", x.largest.row+x.largest.column)
	}
	verdict := finding(SparseEdit, x.confinement(), "%s changed%s. The largest change is at %s, from %.6g to %.6g.",
		shareOf(x.whole.edited, x.Finite), spaced(x.confinement()), at, x.largest.a, x.largest.b)
	verdict.Edited = x.whole.edited
	if narrows {
		verdict.Evidence += fmt.Sprintf(" The others were only rounded to %s.", x.gridB.dtype)
	}
	return verdict
}

// confinement names the rows or columns that hold all the edits, if they are few and mostly edited.
func (x *examination) confinement() string {
	for _, of := range sides {
		touched := x.touched(of)
		count := int64(len(touched))
		if !x.isVector() && count > 0 && 2*count <= x.length(of) && 2*x.whole.edited >= count*x.length(of.other()) {
			return "in " + numbered(of.noun(), touched)
		}
	}
	return ""
}

func (x *examination) unrelatedness() *Verdict {
	switch {
	case keepsNorm(&x.Pair) && x.Cosine() < quantisedCosine:
		return finding(Unknown, keptNorm, "Values moved far (%s) while the norm stayed, and no order of the rows or of the columns "+
			"explains it. A rotation or flipped signs would do that, or reordering both.", x.size())
	case isUnrelated(&x.Pair):
		return finding(Unrelated, "", "The cosine is %s and the RMS ratio %s, and no order of A's rows or columns gives B.",
			figure(x.Cosine()), figure(x.RMSRatio()))
	}
	return nil
}

const keptNorm = "but kept the norm, as under a rotation or a reordering"

func (x *examination) denseUpdate() *Verdict {
	verdict := finding(DenseUpdate, x.confinement(), "%s of the values changed%s (%s).",
		percent(ratio(x.whole.edited, x.Finite)), spaced(x.confinement()), x.size())
	if x.isFaint() {
		verdict.Evidence += fmt.Sprintf(" The update is smaller than the steps of %s, which lose much of it.", x.gridB.dtype)
	}
	verdict.Evidence += spaced(x.doubt)
	return verdict
}

// combine gives a tensor the gravest verdict of its sheets.
func combine(sheets []sheet, verdicts []Verdict) Verdict {
	if len(sheets) == 1 {
		return verdicts[0]
	}
	gravest := slices.MinFunc(verdicts, func(a, b Verdict) int {
		return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind)
	})
	const mostQuoted = 3
	var changed, quotes []string
	var edited int64
	others := map[Kind]int{}
	for i, verdict := range verdicts {
		if verdict.Kind != Unchanged && verdict.Kind != Rounding {
			changed = append(changed, sheets[i].label)
		}
		if verdict.Kind != gravest.Kind {
			others[verdict.Kind]++
			continue
		}
		quotes = append(quotes, fmt.Sprintf("%s: %s", sheets[i].label, verdict.Evidence))
		edited += verdict.Edited
		gravest.Rank = max(gravest.Rank, verdict.Rank)
		if verdict.Manner != gravest.Manner {
			gravest.Manner = ""
		}
	}
	gravest.Edited = edited
	if len(changed) < len(sheets) {
		gravest.Parts = changed
	}
	if len(quotes) > mostQuoted {
		quotes = []string{fmt.Sprintf("So in %d of %d parts. The first is %s", len(quotes), len(sheets), quotes[0])}
	}
	gravest.Evidence = quotes[0]
	for _, quote := range quotes[1:] {
		gravest.Evidence += " " + quote
	}
	var rest []string
	for _, kind := range Kinds {
		if others[kind] > 0 {
			rest = append(rest, fmt.Sprintf("%d %s", others[kind], kind.Label()))
		}
	}
	if len(rest) > 0 {
		gravest.Evidence += fmt.Sprintf(" Other parts: %s.", english.WordSeries(rest, "and"))
	}
	return gravest
}
