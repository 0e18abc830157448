package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"tensormorph/internal/report"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

const diffHelp = `Align two models, in any formats, and say what happened from A to B. With more than two, compare each with
the first, in one table. With one that has a history, such as org/model@refs/pr/4 or git:PATH@branch, compare
it with its base.

relf is ‖B − A‖ ÷ ‖A‖, and participation about the share of values that carry the change. A verdict that ends
in ? is provisional until --explain has run the costly tests.

--exit-code fails on a tensor that one side lacks, on a changed shape, on a new NaN or Inf, and on any change of
a value. --max-relf, --max-change, --max-group-relf and --expect each imply it, and say which changes may pass.

Several machines can share the reading: each runs one --part, and --join prints the report from their parts.`

type differ struct {
	*session
	command *cobra.Command

	request                            workspace.DiffRequest
	headers, sample, explain, exitCode bool
	maxRelF, maxChange, maxGroupRelF   float64
	expected                           verdictsFlag
	top                                int
	output                             string
	format                             report.Format
	part                               workspace.Part
	partText, parts, join              string
	// downloaded adds up over the models, so that several small downloads are asked about as one large one is.
	downloaded int64
}

func diffCommand(s *session) *cobra.Command {
	d := &differ{session: s}
	d.command = &cobra.Command{
		Use:   "diff A [B [C…]]",
		Short: "Compare models, and say what happened between them",
		Long:  diffHelp + "\n\n" + modelHelp,
		Example: `  # What did the fine-tune change?
  tmorph diff demo:base demo:tuned --explain
  # A report to send, with pictures
  tmorph diff demo:base demo:tuned -o report.html
  # Two models against the first, in one table
  tmorph diff demo:base demo:tuned demo:q4
  # Fail a CI job unless B is A, quantised, with no block damaged
  tmorph diff demo:base demo:q4 --expect quantization --max-group-relf 50%
  # Fail a CI job if an export differs from its source
  tmorph diff ./model model.onnx --max-relf 1e-6 --ignore 'pooler.*'`,
		Args: arguments(1, math.MaxInt),
		RunE: func(command *cobra.Command, refs []string) error {
			if err := cmp.Or(d.readFlags(), d.readPartFlags(refs)); err != nil {
				return err
			}
			return d.run(command.Context(), refs)
		},
	}
	d.addFlags()
	return d.command
}

func (d *differ) addFlags() {
	flags := d.command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&d.explain, "explain", false, "also look for low ranks, rescaling and permutations, which takes longer")
	flags.BoolVar(&d.headers, "headers", false, "only align the tensors, and read no values")
	flags.BoolVar(&d.sample, "sample", false, "download at most 8 MiB of each remote tensor, for partial figures")
	flags.StringArrayVar(&d.request.Only, "only", nil, "keep to the tensors that match `GLOB`; may be repeated")
	flags.StringArrayVar(&d.request.Ignore, "ignore", nil, "leave out those that match `GLOB`; may be repeated")
	d.addMappingFlags(d.command)
	flags.IntVar(&d.top, "top", 10, "list `N` tensors in each table, or 0 for all")
	flags.StringVarP(&d.output, "output", "o", "", "also write a report with pictures to `FILE`, .html or .md")
	flags.BoolVar(&d.exitCode, "exit-code", false, "exit 1 if the models differ beyond the tolerance")
	flags.Var((*ratioFlag)(&d.maxRelF), "max-relf", "tolerate a relf of `RATIO` in each tensor, such as 0.01 or 1%; implies --exit-code")
	flags.Float64Var(&d.maxChange, "max-change", 0, "tolerate a change of `AMOUNT` in each value; implies --exit-code")
	flags.Var((*ratioFlag)(&d.maxGroupRelF), "max-group-relf", "tolerate a relf of `RATIO` in each group of weights that share a scale; implies --exit-code")
	flags.Var(&d.expected, "expect", "tolerate these `VERDICTS` and rounding, such as quantization; implies --exit-code and --explain")
	flags.StringVar(&d.partText, "part", "", "measure only share `I/N`, with I from 1 to N, and print no report")
	flags.StringVar(&d.parts, "parts", "", "write the part into `DIR`")
	flags.StringVar(&d.join, "join", "", "take the figures from the parts in `DIR`")
	d.addJSONFlag(d.command)
	d.addYesFlag(d.command)
}

// exclusiveFlags would ignore or mislead each other.
var exclusiveFlags = []struct {
	flag, why string
	others    []string
}{
	{"headers", "reads no values", []string{"explain", "sample", "max-relf", "max-change", "max-group-relf", "expect"}},
	{"sample", "reads only some values", []string{"explain", "exit-code", "max-relf", "max-change", "max-group-relf", "expect"}},
	{"part", "prints no report", []string{
		"join", "explain", "headers", "sample", "only", "ignore", "top", "output", "exit-code", "max-relf", "max-change",
		"max-group-relf", "expect",
	}},
	{"join", "has all the figures", []string{"headers", "sample"}},
}

func (d *differ) readPartFlags(refs []string) (err error) {
	switch {
	case (d.partText == "") != (d.parts == ""):
		return wrongCall(d.command, "--part I/N and --parts DIR go together")
	case len(refs) > 2 && (d.partText != "" || d.join != ""):
		return wrongCall(d.command, "--part and --join take one pair of models")
	}
	d.makesFigures = d.partText != "" || d.join != ""
	d.part, err = parsePart(d.partText)
	return cmp.Or(err, refuseEmpty(d.command, "part", "parts", "join"))
}

// partCommand is the words that make a part of this very comparison.
func (d *differ) partCommand(refs []string) []string {
	words := append([]string{"diff"}, refs...)
	if d.mapping.file != "" {
		words = append(words, "--mapping", d.mapping.file)
	}
	if d.mapping.sharedRows {
		words = append(words, "--shared-rows")
	}
	return words
}

func (d *differ) readFlags() (err error) {
	isGiven := func(name string) bool {
		flag := d.command.Flags().Lookup(name)
		return flag.Changed && flag.Value.String() != "false"
	}
	for _, rule := range exclusiveFlags {
		if place := slices.IndexFunc(rule.others, isGiven); place >= 0 && isGiven(rule.flag) {
			return wrongCall(d.command, "--%s %s, so it does not go with --%s", rule.flag, rule.why, rule.others[place])
		}
	}
	if d.top < 0 || !(d.maxRelF >= 0) || !(d.maxChange >= 0) || !(d.maxGroupRelF >= 0) {
		return wrongCall(d.command, "--top, --max-relf, --max-change and --max-group-relf take a number that is not negative")
	}
	tolerance := report.Tolerance{Expected: d.expected}
	if isGiven("max-relf") {
		tolerance.RelF = &d.maxRelF
	}
	if isGiven("max-change") {
		tolerance.Change = &d.maxChange
	}
	if isGiven("max-group-relf") {
		tolerance.GroupRelF = &d.maxGroupRelF
	}
	if d.exitCode || !tolerance.IsExact() {
		d.request.Tolerance = &tolerance
	}
	switch {
	case d.headers:
		d.request.Depth = workspace.HeadersOnly
	case d.sample:
		d.request.Depth = workspace.SampledValues
	case d.explain, len(d.expected) > 0:
		d.request.Depth = workspace.ExplainedValues
	}
	if d.output != "" {
		d.format, err = report.FormatOf(d.output)
	}
	return err
}

func (d *differ) run(ctx context.Context, refs []string) error {
	if !d.headers {
		d.settings.Belief = workspace.NeedProof
	}
	pairs, err := d.openPairs(ctx, refs)
	if err != nil {
		return err
	}
	if d.parts != "" {
		return d.writePart(ctx, pairs[0], d.part, d.parts)
	}
	if d.join != "" {
		if err := d.joinParts(ctx, pairs[0], d.join, d.partCommand(refs)); err != nil {
			return err
		}
	}
	switch {
	case d.output == "":
		d.request.Pictures = workspace.NoPictures
	case len(pairs) == 1:
		d.request.Pictures = workspace.UsualPictures
	}
	diffs := make([]*report.Diff, len(pairs))
	for i, pair := range pairs {
		diffs[i], err = pair.Diff(ctx, d.request, d.allowing(pair))
		if err := cmp.Or(err, pair.CheckFiles()); err != nil {
			return err
		}
	}
	if err := errors.Join(d.printDiffs(diffs), d.writeReport(diffs)); err != nil {
		return err
	}
	d.advise(pairs, diffs)
	return d.outcome(diffs)
}

// outcome also gives a job's log the reason, where stdout has gone to a program.
func (d *differ) outcome(diffs []*report.Diff) (err error) {
	for _, diff := range diffs {
		if len(diff.Failures) == 0 {
			continue
		}
		if first := diff.Failures[0]; d.asJSON {
			d.console.note("tmorph: %s is beyond the tolerance, first in %s: %s", diff.B.Label, first.Path, first.Reason)
		}
		err = errFinding
	}
	return err
}

// openPairs opens them all before any is read, so that a mistake in the last name costs no wait.
func (d *differ) openPairs(ctx context.Context, refs []string) (pairs []*workspace.Model, err error) {
	if len(refs) == 1 {
		if refs, err = d.sidesOf(ctx, refs[0]); err != nil {
			return nil, err
		}
	}
	for _, ref := range refs[1:] {
		pair, err := d.compare(ctx, refs[0], ref)
		if err == nil {
			err = pair.Damage()
		}
		if err == nil && d.output != "" {
			err = pair.CheckOutput(d.output)
		}
		if err != nil {
			return nil, err
		}
		a, b := pair.Sides()
		if len(pairs) == 0 {
			d.noteFindings(a)
		}
		d.noteFindings(b)
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// sidesOf divides A..B, and puts any other model after its base.
func (d *differ) sidesOf(ctx context.Context, ref string) ([]string, error) {
	if a, b, isPair := workspace.CutPair(ref); isPair {
		return []string{a, b}, nil
	}
	base, err := d.workspace().BaseOf(ctx, ref)
	return []string{base, ref}, err
}

// allowing asks about downloads only, since --explain is itself the consent to compute.
func (d *differ) allowing(pair *workspace.Model) func(tql.Cost) error {
	return func(cost tql.Cost) error {
		if cost.String() == "" {
			return nil
		}
		d.downloaded += cost.Download
		return d.consent(pair.Label, "this needs "+cost.String(), d.downloaded)
	}
}

func (d *differ) writeReport(diffs []*report.Diff) error {
	if d.output == "" {
		return nil
	}
	detail := report.Detail{Top: workspace.UsualRowsOfReport, Full: true}
	if d.command.Flags().Changed("top") {
		detail.Top = d.top
	}
	file, err := report.Account(diffs, detail).Encode(d.format)
	if err != nil {
		return err
	}
	return d.writeFile(d.output, file)
}

// advise names the flags that would tell more. It writes to stderr, to keep them out of what is pasted.
func (d *differ) advise(pairs []*workspace.Model, diffs []*report.Diff) {
	if err := d.workspace().CacheProblem(); err != nil {
		d.console.note("tmorph: warning: %v", err)
	}
	if d.asJSON || (len(diffs) == 1 && diffs[0].Unrelated) {
		return
	}
	for _, pair := range pairs {
		switch hasGrown := pair.Pair().Alignment.GrownVocabulary; {
		case hasGrown && !pair.Pair().Options.SharedRows:
			d.console.note("tmorph: %s: the vocabularies differ in size; --shared-rows compares the rows that both have", pair.Label)
		case !hasGrown && d.mapping.sharedRows:
			d.console.note("tmorph: %s: --shared-rows found no tensor that differs only in the size of a vocabulary", pair.Label)
		}
	}
	if d.request.Depth == workspace.AllValues && slices.ContainsFunc(diffs, func(diff *report.Diff) bool {
		return slices.ContainsFunc(diff.Tensors, func(one report.Tensor) bool { return one.Provisional })
	}) {
		d.console.note("tmorph: --explain settles the provisional verdicts")
	}
}
