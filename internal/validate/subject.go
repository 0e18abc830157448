package validate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// subject is an indexed tensor or plane under check.
type subject struct {
	*model.Node
	profile *stats.Profile
	model   *Model
}

func (s *subject) finding(coordinates []int64, problem *fault.Error) Finding {
	return Finding{Node: s.Node, Coordinates: coordinates, Problem: *problem}
}

func (s *subject) isRemote() bool { return s.Tensor.Cost().Remote > 0 }

// isLearned leaves out what has no usual size: buffers, integers, and the stored copy of a tied tensor.
func isLearned(node *model.Node) bool {
	return node.IsWeight() && !node.Tensor.DType().IsInteger() && !isMask(node)
}

// isMask recognises what stands for "never attend here" by −Inf or a huge negative number: a mask, or the one
// constant that a graph fills a mask with.
func isMask(node *model.Node) bool {
	if node.Buffer && node.Tensor.Shape().Count() == 1 {
		return true
	}
	leaf := strings.ToLower(node.Address[strings.LastIndexByte(node.Address, '/')+1:])
	return strings.HasSuffix(leaf, "mask") || (node.Buffer && strings.Contains(strings.ToLower(node.Name), "mask"))
}

// isExpertStack reports whether each matrix of the layout is one expert.
func (s *subject) isExpertStack() bool {
	return len(s.Axes) > 0 && s.Axes[0].Meaning == "expert" && s.Layout.RowAxis == 1
}

// matrixNoun is what one matrix of the layout is called.
func (s *subject) matrixNoun() string {
	if s.isExpertStack() {
		return "expert"
	}
	return "matrix"
}

// coordinates names a cell of the layout.
func (s *subject) coordinates(matrix, row, col int64) []int64 {
	return s.Tensor.Shape().Coordinates(s.Layout.Position(matrix, row, col))
}

// summaries has one for each matrix of the layout.
func (s *subject) summaries(ctx context.Context) ([]*stats.Summary, error) {
	if s.Layout.Matrices == 1 || s.profile.Count() == 0 {
		return []*stats.Summary{&s.profile.Summary}, nil
	}
	summaries := make([]*stats.Summary, s.Layout.Matrices)
	for number := range summaries {
		top, err := s.model.Index.Level(ctx, s.Matrix(int64(number)), math.MaxInt)
		if err != nil {
			return nil, err
		}
		summaries[number] = top.At(0, 0)
	}
	return summaries, nil
}

// inExperts is such as " in experts 3 and 7" for a stack of experts, and otherwise empty.
func (s *subject) inExperts(ctx context.Context, has func(*stats.Summary) bool) (string, error) {
	if !s.isExpertStack() {
		return "", nil
	}
	experts, err := s.matricesThat(ctx, has)
	switch {
	case len(experts) == 0:
		return "", err
	case int64(len(experts)) == s.Layout.Matrices:
		return " in every expert", nil
	}
	return " in " + numbered("expert", experts), nil
}

func (s *subject) matricesThat(ctx context.Context, has func(*stats.Summary) bool) (numbers []int64, err error) {
	summaries, err := s.summaries(ctx)
	for number, summary := range summaries {
		if has(summary) {
			numbers = append(numbers, int64(number))
		}
	}
	return numbers, err
}

// numbered writes ascending numbers briefly: "row 3", "rows 3, 8–15 and 40", "rows 1, 3, 5, 7 and 96 more".
func numbered(noun string, numbers []int64) string {
	const mostRuns = 4
	noun = english.PluralWord(len(numbers), noun, "")
	var runs []string
	for len(numbers) > 0 && len(runs) < mostRuns {
		length := 1
		for length < len(numbers) && numbers[length] == numbers[0]+int64(length) {
			length++
		}
		if length > 2 {
			runs = append(runs, fmt.Sprintf("%d–%d", numbers[0], numbers[length-1]))
		} else {
			runs, length = append(runs, fmt.Sprint(numbers[0])), 1
		}
		numbers = numbers[length:]
	}
	if len(numbers) > 0 {
		runs = append(runs, humanize.Comma(int64(len(numbers)))+" more")
	}
	return noun + " " + english.WordSeries(runs, "and")
}

func figure(value float64) string {
	return metric.Value{Number: value, Defined: true}.Text(metric.Plain)
}

func median(values []float64) float64 { return stats.Quantile(slices.Clone(values), 0.5) }
