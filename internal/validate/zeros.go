package validate

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

const (
	// deadShare is the share of the median norm below which a row has no effect. Weight decay leaves such rows.
	deadShare = 1e-6
	// shortestRow keeps a few zeros that happen to be neighbours from counting as a row.
	shortestRow = 8
)

func isAllZero(summary *stats.Summary) bool {
	return summary.Zero > 0 && summary.Zero == summary.Count()
}

func findAllZero(ctx context.Context, s *subject) ([]Finding, error) {
	const cure = "check that it was loaded before the model was saved, and that the download finished"
	if !isLearned(s.Node) || s.GainFromOne || s.profile.Count() < 2 || s.profile.Zero == 0 {
		return nil, nil
	}
	if isAllZero(&s.profile.Summary) {
		found := s.finding(nil, fault.New("", "all its %s values are zero", humanize.Comma(s.profile.Zero)).WithCure(cure))
		if reason := whyZeroIsUsual(s); reason != "" {
			found.Severity, found.Problem.Cure = Info, reason
		}
		return []Finding{found}, nil
	}
	empty, err := s.matricesThat(ctx, isAllZero)
	if len(empty) == 0 {
		return nil, err
	}
	problem := fault.New("", "all the values of %s are zero", numbered(s.matrixNoun(), empty)).
		WithCure("check that the whole stack was gathered when the model was saved")
	return []Finding{s.finding(s.coordinates(empty[0], 0, 0)[:s.Layout.RowAxis], problem)}, nil
}

func whyZeroIsUsual(s *subject) string {
	name := strings.ToLower(s.Name)
	isGain := s.Block == model.BlockNorm && strings.HasSuffix(s.Address, "/weight")
	switch {
	case strings.Contains(name, "lora_b") || strings.Contains(name, "lora_up") || strings.Contains(name, "lora_embedding_a"):
		return "a LoRA starts so; if this one was trained, its weights were not saved"
	case s.Layout.Rows == 1 && !isGain:
		return "a bias or a single vector starts so, and needs no mending unless it was trained"
	}
	return ""
}

// findDeadRows looks at columns too where those are the outputs, as in GPT-2.
func findDeadRows(ctx context.Context, s *subject) ([]Finding, error) {
	if !isLearned(s.Node) || s.Layout.Rows < 2 || s.Layout.Cols < shortestRow || s.profile.Count() == 0 {
		return nil, nil
	}
	// Norms leave out NaN and Inf, so a row of them would pass for a dead one.
	if s.profile.NaN+s.profile.Inf >= min(s.Layout.Rows, s.Layout.Cols) {
		return nil, nil
	}
	if isAllZero(&s.profile.Summary) || !mayHaveDeadLines(s) {
		return nil, nil
	}
	rows, cols := deadLines{noun: "row", length: s.Layout.Rows}, deadLines{noun: "column", length: s.Layout.Cols}
	for number := range s.Layout.Matrices {
		norms, err := s.model.Index.Norms(ctx, s.Matrix(number))
		if err != nil {
			return nil, err
		}
		rows.add(number, norms.Rows)
		if s.StoredInOut() && s.Layout.Rows >= shortestRow {
			cols.add(number, norms.Cols)
		}
	}
	var findings []Finding
	if rows.count > 0 {
		at := s.coordinates(rows.matrices[0], rows.inFirst[0], 0)
		findings = append(findings, rows.finding(s, at[:s.Layout.ColAxis]))
	}
	if cols.count > 0 {
		at := s.coordinates(cols.matrices[0], 0, cols.inFirst[0])
		findings = append(findings, cols.finding(s, at))
	}
	return findings, nil
}

// mayHaveDeadLines spares reading the norms of a tensor that has too few tiny values to fill a row or a column.
func mayHaveDeadLines(s *subject) bool {
	fills := func(lines, length int64) bool {
		// No median of norms exceeds √2 times their root mean square.
		limit := max(2*deadShare*math.Sqrt(s.profile.SumSquares/float64(lines)), math.SmallestNonzeroFloat32)
		tiny := s.profile.Count()
		for k, count := range s.profile.Octaves.Counts {
			if math.Ldexp(1, s.profile.Octaves.Top-k) >= limit {
				tiny -= count
			}
		}
		return tiny >= length
	}
	return fills(s.Layout.Rows, s.Layout.Cols) || (s.StoredInOut() && fills(s.Layout.Cols, s.Layout.Rows))
}

// deadLines gathers the dead rows, or the dead columns, of a tensor's matrices.
type deadLines struct {
	noun   string
	length int64 // how many each matrix has

	count    int64
	matrices []int64 // those with any
	inFirst  []int64
	// faded says that some are not quite zero.
	faded bool
}

func (d *deadLines) add(matrix int64, norms []float64) {
	if len(norms) == 0 || slices.Max(norms) == 0 {
		return // a matrix of zeros is another finding
	}
	if least := slices.Min(norms); least > 0 && least >= deadShare*slices.Max(norms) {
		return
	}
	var dead []int64
	limit := deadShare * median(norms)
	for line, norm := range norms {
		if norm == 0 || norm < limit {
			dead, d.faded = append(dead, int64(line)), d.faded || norm > 0
		}
	}
	if len(dead) == 0 {
		return
	}
	if d.count == 0 {
		d.inFirst = dead
	}
	d.count, d.matrices = d.count+int64(len(dead)), append(d.matrices, matrix)
}

func (d *deadLines) finding(s *subject, at []int64) Finding {
	state, which := "zero", numbered(d.noun, d.inFirst)
	if d.faded {
		state = "below a millionth of the median norm"
	}
	if s.Layout.Matrices > 1 {
		noun := s.matrixNoun()
		which += " of " + numbered(noun, d.matrices[:1])
		if len(d.matrices) > 1 {
			which += ", and others in " + numbered(noun, d.matrices[1:])
		}
	}
	problem := fault.New("", "%s of its %s %ss %s %s: %s", humanize.Comma(d.count), humanize.Comma(d.length*s.Layout.Matrices),
		d.noun, english.PluralWord(int(d.count), "is", "are"), state, which)
	found := s.finding(at, problem.WithCure("unless the model was pruned, compare it with an earlier checkpoint"))
	switch {
	case isTable(s.Node):
		found.Severity, found.Problem.Cure = Info, "padding is like this; if these are real tokens, they were never trained"
	case slices.ContainsFunc(s.Children, isLoneScale):
		found.Severity, found.Problem.Cure = Info, "one scale for a whole tensor rounds its small rows away; a scale for each row keeps them"
	}
	return found
}

// isTable reports whether a node has a row for each token or position.
func isTable(node *model.Node) bool {
	atEitherEnd := node.Block == model.BlockEmbedding || node.Block == model.BlockHead
	return atEitherEnd && node.Layout.ColAxis == len(node.Tensor.Shape())-1
}

func isLoneScale(node *model.Node) bool {
	return node.Kind == model.KindPlane && node.Label == "scales" && node.Tensor.Shape().Count() == 1
}
