package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

const queryHelp = `A condition chooses tensors, and stages after a | sort, cut, group and choose columns:

  layer.type == "attention" and tensor.absmax > 10
  tensor.name like "*.q_proj.*" and layer.index in 10..20
  tensor.rank == 2 | top 10 by tensor.kurtosis | select tensor.absmax / tensor.rms as peak
  group by layer.index select count(), sum(tensor.bytes)
  model["layer.12"].tensor("*.q_proj.weight")
  model["wte.weight"][3, 0:8]
  model.largest(10)
  model.nonfinite()
  model.where(abs(value) > 5)
  model["a"] - model["b"].T
  ? ten largest tensors`

// querier runs queries on one model.
type querier struct {
	*session
	model *workspace.Model

	file             string
	asCSV, failIfAny bool
	allSteps         bool
}

type translationReport struct {
	TQL string `json:"tql"`
}

func queryCommand(s *session) *cobra.Command {
	q := &querier{session: s}
	command := &cobra.Command{
		Use:   "query MODEL [TQL]",
		Short: "Select tensors and values with a query in TQL",
		Long: "Run a query, and read only what it needs. With no query, take one from each line of the input.\n" +
			"One that begins with ? is a question in English, whose TQL is shown and not run.\n\n" +
			queryHelp + "\n\n" + fieldHelp() + "\n\n" + modelHelp,
		Example: `  tmorph query demo:base 'top 5 by tensor.kurtosis'
  # The tensors that a fine-tune moved most
  tmorph query demo:base..demo:tuned 'top 3 by diff.relf'
  # Fail a CI job on any NaN or Inf
  tmorph query demo:base 'model.nonfinite()' --fail-if-any
  # Have a question turned into TQL
  tmorph query demo:base '? ten largest tensors'`,
		Args: arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case q.asCSV && q.asJSON:
				return wrongCall(command, "--csv and --json exclude each other")
			case q.file != "" && len(args) == 2:
				return wrongCall(command, "there is a query, and a --file too")
			}
			return q.pointAt(q.main(command.Context(), args[0], args[1:]))
		},
	}
	flags := command.Flags()
	flags.StringVarP(&q.file, "file", "f", "", "read the query from `FILE`")
	flags.BoolVar(&q.asCSV, "csv", false, "print CSV, for spreadsheets")
	flags.BoolVar(&q.failIfAny, "fail-if-any", false, "exit 1 if the result has a row")
	flags.BoolVar(&q.allSteps, "steps", false, "run the query on each step of a runtime trace, and join the rows")
	flags.BoolVarP(&q.yes, "yes", "y", false, "download more than 2 GiB, compute much or ask the endpoint, without asking")
	s.addMappingFlags(command)
	s.listPluginFigures(command)
	s.addJSONFlag(command)
	return command
}

func fieldHelp() string {
	lines := []string{"Fields (one without a prefix is the tensor's):"}
	namespace := ""
	for _, field := range tql.Fields() {
		prefix, _, _ := strings.Cut(field.Name, ".")
		if prefix != namespace {
			lines, namespace = append(lines, " "), prefix
		}
		lines[len(lines)-1] += " " + field.Name
	}
	return strings.Join(lines, "\n")
}

func (q *querier) main(ctx context.Context, ref string, queries []string) (err error) {
	if q.file != "" {
		query, err := readQuery(q.file)
		if err != nil {
			return err
		}
		queries = []string{query}
	}
	// A typo is reported before a model is opened for it.
	if len(queries) > 0 && !isQuestion(queries[0]) {
		if _, err := tql.Compile(queries[0]); err != nil {
			return err
		}
	}
	if q.failIfAny {
		q.settings.Belief = workspace.NeedProof
	}
	if q.model, err = q.openWhole(ctx, ref); err != nil {
		return err
	}
	if !q.allSteps {
		q.noteStep(q.model, ", or --steps for all")
	}
	switch {
	case len(queries) > 0:
		return q.answer(ctx, queries[0])
	case isTerminal(os.Stdin) && isTerminal(os.Stderr):
		return q.prompt(ctx)
	}
	return q.answerLines(ctx, os.Stdin)
}

func readQuery(path string) (string, error) {
	// UTF-16 may take twice the bytes of the longest query, and a mark.
	data, err := storage.Limit{Of: "a query's file", Bytes: 4 * tql.LongestQuery}.ReadPath(path)
	return text.Decode(data), err
}

func isQuestion(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "?") }

// answer runs a query, or prints the TQL of a question.
func (q *querier) answer(ctx context.Context, query string) error {
	if !isQuestion(query) {
		return q.run(ctx, query)
	}
	if q.failIfAny {
		return fault.New("", "a question is not run, so --fail-if-any could never fail").WithCure("give the TQL that it prints")
	}
	translated, err := q.translate(ctx, query)
	if err != nil {
		return err
	}
	return q.print(translationReport{translated}, func(out *page) {
		for line := range strings.SplitSeq(translated, "\n") {
			out.line("%s", line)
		}
	})
}

func (q *querier) translate(ctx context.Context, line string) (string, error) {
	question := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "?"))
	translation, err := q.model.Translate(ctx, question, false)
	if err == nil && translation.Query == "" && translation.Offered != "" {
		if q.yes || q.console.ask("Not understood here. Send the question and the list of fields to "+translation.Offered+"?") {
			translation, err = q.model.Translate(ctx, question, true)
		}
	}
	switch {
	case err != nil:
		return "", err
	case translation.Query == "":
		return "", errors.New(translation.Remark)
	case translation.Remark != "":
		q.console.note("tmorph: %s", translation.Remark)
	}
	return translation.Query, nil
}

func (q *querier) run(ctx context.Context, query string) error {
	ask := q.model.Query
	if q.allSteps {
		ask = q.model.QuerySteps
	}
	result, err := ask(ctx, query, func(cost tql.Cost) error { return q.allowCost(q.model, cost) })
	if err != nil {
		return err
	}
	if err := q.printResult(result); err != nil {
		return err
	}
	for _, note := range result.Notes {
		q.console.note("tmorph: %s", note)
	}
	if err := q.workspace().CacheProblem(); err != nil {
		q.console.note("tmorph: warning: %v", err)
	}
	switch {
	case !q.failIfAny:
		return nil
	case len(result.Rows) > 0 && !isLoneFalse(result):
		return errFinding
	}
	return q.refuseStoppedFigures(query)
}

// refuseStoppedFigures keeps a gate from passing on the nulls of a stopped plugin.
func (q *querier) refuseStoppedFigures(query string) error {
	compiled, err := tql.Compile(query)
	if err != nil {
		return err
	}
	for _, p := range q.workspace().Plugins().Plugins() {
		if row := workspace.DescribePlugin(p); row.Problem != nil && slices.ContainsFunc(row.Figures, compiled.Measures) {
			return fault.New("plugin "+row.Name, "it was stopped, so --fail-if-any cannot tell that no row matches").
				WithCure("mend or replace the plugin, and run the query again")
		}
	}
	return nil
}

// isLoneFalse is true of the answer to a condition on no row, such as model["w"].rms > 5, that does not hold.
func isLoneFalse(result *tql.Result) bool {
	return len(result.Rows) == 1 && len(result.Columns) == 1 && result.Columns[0].Type == tql.Boolean &&
		result.Rows[0].Cells[0].String() == "false"
}

// pointAt shows a terminal where a query's mistake is, and names the file that it is in.
func (q *querier) pointAt(err error) error {
	mistake, isMistake := errors.AsType[*tql.Error](err)
	if !isMistake {
		return err
	}
	if isTerminal(os.Stderr) && mistake.Span != (tql.Span{}) {
		for _, line := range caretLines(mistake) {
			q.console.note("  %s", line)
		}
	}
	if q.file != "" {
		return fmt.Errorf("%s, %w", q.file, err)
	}
	return err
}
