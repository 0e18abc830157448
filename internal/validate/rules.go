package validate

import (
	"context"
	"errors"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tql"
)

// Rule is a check of the user's own: every tensor that its query yields is a finding.
type Rule struct {
	Severity Severity
	Code     string
	Message  string

	heading spot
	lines   []string // those after the heading
	query   *tql.Query
}

func (r *Rule) compile() (err error) {
	// Comments that lead up to the next rule are no part of this one, nor where it ends too early.
	for len(r.lines) > 0 && isBlank(r.lines[len(r.lines)-1]) {
		r.lines = r.lines[:len(r.lines)-1]
	}
	if len(r.lines) == 0 {
		return fault.New(r.heading.after(""), "the rule %q has no query", r.Code).
			WithCure("put one on the next line, such as tensor.absmax > 10")
	}
	r.query, err = tql.CompileFilter(strings.Join(r.lines, "\n"))
	return r.inFile(err)
}

// inFile moves a mistake in the query to its place in the file.
func (r *Rule) inFile(err error) error {
	mistake, isMistake := errors.AsType[*tql.Error](err)
	if !isMistake {
		return err
	}
	place := r.heading.after("\n" + mistake.Text[:mistake.Span.From])
	return &fault.Error{Subject: place, Cause: mistake.Cause, Cure: mistake.Cure}
}

// NeedsValues reports whether headers alone cannot decide the rule.
func (r *Rule) NeedsValues() bool { return r.query.NeedsIndex() }

// FitRules fails, as Run would, if a rule names something that the model lacks.
func FitRules(rules []Rule, graph *model.Graph) error {
	for _, rule := range rules {
		if _, err := rule.query.Bind(tql.Source{Graph: graph, Profile: noProfile}); err != nil {
			return rule.inFile(err)
		}
	}
	return nil
}

func noProfile(*model.Node) *stats.Profile { return nil }

var errNotIndexed = errors.New("a rule reads only what is indexed")

func (r *Rule) check(ctx context.Context, source tql.Source) ([]Finding, error) {
	plan, err := r.query.Bind(source)
	if err != nil {
		return nil, r.inFile(err)
	}
	matches, err := plan.Filter(ctx)
	if err != nil || len(matches.Nodes) == 0 {
		return nil, err
	}
	// The whole result has the figures that the query speaks of, and is at hand once everything is indexed.
	result, err := plan.Run(ctx, &tql.Reader{Allow: func(tql.Cost) error { return errNotIndexed }})
	if err != nil && !errors.Is(err, errNotIndexed) {
		return nil, r.inFile(err)
	}
	figures := figuresOf(result)
	cause, cure, _ := strings.Cut(r.Message, "; ")
	findings := make([]Finding, len(matches.Nodes))
	for i, node := range matches.Nodes {
		problem := fault.Error{Cause: cause + figures[node], Cure: cure}
		findings[i] = Finding{Severity: r.Severity, Code: r.Code, Node: node, Problem: problem}
	}
	return findings, nil
}

// figuresOf writes each row's numbers as " (absmax 12.5, rms 0.1)". The result may be nil.
func figuresOf(result *tql.Result) map[*model.Node]string {
	if result == nil {
		return nil
	}
	figures := map[*model.Node]string{}
	for _, row := range result.Rows {
		var pairs []string
		for i, text := range result.Texts(row) {
			if column := result.Columns[i]; column.Type == tql.Number {
				pairs = append(pairs, column.ID+" "+text)
			}
		}
		if len(pairs) > 0 {
			figures[row.Node] = " (" + strings.Join(pairs, ", ") + ")"
		}
	}
	return figures
}
