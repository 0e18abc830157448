package workspace

import (
	"errors"
	"strings"
	"unicode/utf16"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/tql"
)

// CheckQuery says what can be known of a query from headers.
func (m *Model) CheckQuery(text string) (api.QueryCheck, error) {
	plan, err := m.plan(text)
	if err != nil {
		problem, err := queryProblemOf(err)
		return api.QueryCheck{Problem: problem}, err
	}
	notation := plan.Notation()
	return api.QueryCheck{Notation: &notation, IsFilter: plan.IsFilter()}, nil
}

// CompleteQuery lists what could stand at the cursor, which counts UTF-16 code units.
func (m *Model) CompleteQuery(text string, cursor int) []api.Completion {
	completions := []api.Completion{}
	for _, found := range tql.Complete(m.Source(), text, byteOffset(text, cursor)) {
		if m.Morph() == nil && strings.HasPrefix(found.Text, metric.MorphPrefix) {
			continue
		}
		offer := api.Completion{Text: found.Text, Detail: found.Detail, Span: spanOf(text, found.Span)}
		completions = append(completions, offer)
	}
	return completions
}

// queryProblemOf turns a mistake in a query into an answer. Any other error stays one.
func queryProblemOf(err error) (*api.QueryProblem, error) {
	mistake, isMistake := errors.AsType[*tql.Error](err)
	if !isMistake {
		return nil, err
	}
	return &api.QueryProblem{Problem: ProblemOf(mistake), Span: spanOf(mistake.Text, mistake.Span)}, nil
}

func spanOf(text string, span tql.Span) api.Span {
	units := func(offset int) int { return len(utf16.Encode([]rune(text[:offset]))) }
	return api.Span{From: units(span.From), To: units(span.To)}
}

func byteOffset(text string, units int) int {
	for offset, character := range text {
		if units <= 0 {
			return offset
		}
		units -= utf16.RuneLen(character)
	}
	return len(text)
}
