package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/model"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

type validateOptions struct {
	validate.Options
	rulesFile string
	strict    bool
}

func validateCommand(s *session) *cobra.Command {
	var options validateOptions
	command := &cobra.Command{
		Use:   "validate MODEL",
		Short: "Find faults in a model's files and values",
		Long: "Check a model's files and every value, and exit with 1 if there is an error.\n\n" +
			modelHelp + "\n\n" + checkHelp(),
		Example: `  tmorph validate demo:base
  # Which module of a run made the first NaN, if any did?
  tmorph validate demo:run
  # In CI, with your own rules, and failing on warnings too
  tmorph validate ./model --rules checks.tql --strict --ignore dead-rows`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := options.complete(command); err != nil {
				return err
			}
			return runValidate(command.Context(), s, args[0], options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.rulesFile, "rules", "", "check the TQL rules in `FILE` too (default $TMORPH_RULES)")
	flags.BoolVar(&options.strict, "strict", false, "exit with 1 on warnings too")
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "leave out the findings with this `CODE`; may be repeated")
	flags.BoolVar(&options.HeadersOnly, "headers", false, "read and download no weights")
	flags.BoolVar(&options.All, "all", false, fmt.Sprintf("list more than %d findings of one kind", validate.MostOfOneKind))
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

func checkHelp() string {
	help := "Codes:"
	for _, check := range validate.Checks() {
		help += fmt.Sprintf("\n  %-17s  %-7s  %s", check.Code, check.Severity, check.Summary)
	}
	return help
}

// complete reads the rules, and refuses a wrong call before any model is read.
func (o *validateOptions) complete(command *cobra.Command) (err error) {
	if file := workspace.RulesFile(o.rulesFile); file != "" {
		if o.Rules, err = validate.ReadRules(file); err != nil {
			return err
		}
	}
	for _, code := range o.Ignore {
		isCheck := slices.ContainsFunc(validate.Checks(), func(check validate.Check) bool { return check.Code == code })
		if !isCheck && !slices.ContainsFunc(o.Rules, func(rule validate.Rule) bool { return rule.Code == code }) {
			return wrongCall(command, "%q is the code of no check and no rule", code)
		}
	}
	o.Rules = slices.DeleteFunc(o.Rules, func(rule validate.Rule) bool { return slices.Contains(o.Ignore, rule.Code) })
	return nil
}

func runValidate(ctx context.Context, s *session, ref string, options validateOptions) error {
	s.settings.Belief = workspace.NeedProof
	origin, report, err := validateModel(ctx, s, ref, options.Options)
	if err != nil {
		return err
	}
	err = s.print(workspace.OfferValidation(origin, report), func(out *page) { printFindings(out, report) })
	if err == nil && (report.Errors > 0 || (options.strict && report.Warnings > 0)) {
		return errFinding
	}
	return err
}

func validateModel(
	ctx context.Context, s *session, ref string, options validate.Options,
) (workspace.Origin, validate.Report, error) {
	m, err := s.workspace().Open(ctx, ref)
	if err != nil {
		if origin, report, damaged := workspace.ValidateRuin(err, options); damaged {
			return origin, report, nil
		}
		return workspace.Origin{}, validate.Report{}, err
	}
	if !options.HeadersOnly {
		s.notePublished(m)
	}
	if m.Guessed {
		s.console.note("tmorph: checking %s, one of %d checkpoints there; `tmorph info` lists them", m.Chosen, len(m.Choices))
	}
	if err := prepareChecks(ctx, s, m, options); err != nil {
		return workspace.Origin{}, validate.Report{}, err
	}
	report, err := m.Validate(ctx, options)
	return m.Origin(), report, err
}

// prepareChecks indexes the model, having made sure that no mistake in a rule will waste that.
func prepareChecks(ctx context.Context, s *session, m *workspace.Model, options validate.Options) error {
	if err := validate.FitRules(options.Rules, m.Graph); err != nil {
		return err
	}
	if !options.HeadersOnly {
		err := s.measure(ctx, m, m.Graph.Tensors())
		// Of a comparison, only a rule can want the index.
		if err == nil && (m.Pair() == nil || slices.ContainsFunc(options.Rules, func(r validate.Rule) bool { return r.NeedsValues() })) {
			err = s.index(ctx, m, toIndex(m, options))
		}
		return err
	}
	for _, rule := range options.Rules {
		if rule.NeedsValues() {
			s.console.note("tmorph: the rule %s needs values, and is skipped", rule.Code)
		}
	}
	return nil
}

// toIndex leaves out a run's captures, which are checked by their recorded statistics, unless a rule may want them.
func toIndex(m *workspace.Model, options validate.Options) []*model.Node {
	return slices.DeleteFunc(slices.Clone(m.Graph.Tensors()), func(node *model.Node) bool {
		return node.Capture != nil && len(options.Rules) == 0
	})
}

func printFindings(out *page, report validate.Report) {
	const indent = "         "
	for _, found := range report.Findings {
		if found.Omitted > 0 {
			out.line("%s… and %s more %s; --all lists them", indent, humanize.Comma(int64(found.Omitted)), found.Code)
			continue
		}
		out.heading(strings.TrimSpace(fmt.Sprintf("%-7s  %s  %s", found.Severity, found.Code, found.Subject())))
		if found.Problem.Cure == "" {
			out.line("%s%s", indent, found.Problem.Cause)
		} else {
			out.line("%s%s; %s", indent, found.Problem.Cause, found.Problem.Cure)
		}
	}
	if len(report.Findings) > 0 {
		out.line("")
	}
	out.line("%s, %s, %s. %s", english.Plural(report.Errors, "error", ""), english.Plural(report.Warnings, "warning", ""),
		english.Plural(report.Infos, "info", "infos"), coverage(report))
}

func coverage(report validate.Report) string {
	tensors := english.Plural(report.Tensors, "tensor", "")
	switch {
	case report.Steps > 0:
		return fmt.Sprintf("Checked %s %s in %s.", humanize.Comma(int64(report.Captures)),
			english.PluralWord(report.Captures, "capture", ""), english.Plural(report.Steps, "step", ""))
	case report.Tensors == 0:
		return "No tensor could be listed."
	case report.Checked == 0:
		return "Checked the headers of " + tensors + ", and no values."
	case report.Checked < report.Tensors:
		return "Checked the values of " + humanize.Comma(int64(report.Checked)) + " of " + tensors + "."
	}
	return "Checked every value of " + tensors + "."
}
