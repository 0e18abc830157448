package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/schedule"
	"tensormorph/internal/validate"
)

// checking is a model's validator, which is made when it is first wanted.
type checking struct {
	once      sync.Once
	validator *validate.Validator
}

// Validate checks the headers, and the values of what is indexed. It downloads nothing.
func (m *Model) Validate(ctx context.Context, options validate.Options) (validate.Report, error) {
	m.checking.once.Do(func() {
		m.checking.validator = validate.New(validate.Model{
			Graph: m.Graph, Findings: m.Findings, Profile: m.known.profileOf, Comparison: m.Source().Comparison,
			Index: m.workspace.index, Scheduler: m.workspace.scheduler,
		})
	})
	ctx = schedule.WithPriority(ctx, schedule.Analysis)
	if m.pair != nil && !options.HeadersOnly {
		// The index says where a new NaN lies.
		if err := m.indexLocal(ctx, localOnes(m.Unindexed(m.corrupted()))); err != nil {
			return validate.Report{}, err
		}
	}
	return m.checking.validator.Run(ctx, options)
}

// RulesFile is the file that the user chose, or else that of TMORPH_RULES. It is empty if there is neither.
func RulesFile(chosen string) string {
	return checkpoint.ExpandHome(cmp.Or(chosen, os.Getenv("TMORPH_RULES")))
}

// Problems is Validate for the workbench. The rules are read anew each time, and bad ones stop no other check.
func (m *Model) Problems(ctx context.Context, rulesFile string) (api.Validation, error) {
	answer := api.Validation{Findings: []api.Finding{}, RulesFile: RulesFile(rulesFile)}
	rules, err := m.rereadRules(answer.RulesFile)
	if err != nil {
		answer.RulesProblem = new(ProblemOf(err))
	}
	report, err := m.Validate(ctx, validate.Options{Rules: rules})
	if err != nil {
		return api.Validation{}, err
	}
	answer.Rules, answer.Checked, answer.Tensors = len(rules), report.Checked, report.Tensors
	answer.Errors, answer.Warnings, answer.Infos = report.Errors, report.Warnings, report.Infos
	for _, found := range report.Findings {
		finding := api.Finding{
			Severity: string(found.Severity), Code: found.Code, Problem: ProblemOf(&found.Problem), Reference: found.Reference(),
		}
		finding.Problem.Subject = found.Subject()
		if found.Node != nil {
			finding.Address = found.Node.Address
		}
		answer.Findings = append(answer.Findings, finding)
	}
	return answer, nil
}

func (m *Model) rereadRules(path string) ([]validate.Rule, error) {
	if path == "" {
		return nil, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(path, "not a plain file").WithCure("name the file that holds the rules")
	}
	rules, err := validate.ReadRules(path)
	if err == nil {
		err = validate.FitRules(rules, m.Graph)
	}
	if err != nil {
		return nil, err
	}
	return rules, nil
}

// Validation is a report as it is offered to programs: a key, once out, stays.
type Validation struct {
	Origin
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Infos    int `json:"infos"`
	// Checked counts the tensors whose values were checked.
	Checked  int              `json:"checked"`
	Findings []OfferedFinding `json:"findings"`
}

// OfferedFinding has empty texts, and null coordinates, where it has no place.
type OfferedFinding struct {
	Severity    string  `json:"severity"`
	Code        string  `json:"code"`
	Name        string  `json:"name"`
	Message     string  `json:"message"`
	Address     string  `json:"address"`
	Coordinates []int64 `json:"coordinates"`
	Omitted     int     `json:"omitted,omitempty"`
}

// OfferValidation puts a report into the form for programs.
func OfferValidation(origin Origin, report validate.Report) Validation {
	offered := Validation{
		Origin: origin, Errors: report.Errors, Warnings: report.Warnings, Infos: report.Infos,
		Checked: report.Checked, Findings: make([]OfferedFinding, len(report.Findings)),
	}
	for i, found := range report.Findings {
		offered.Findings[i] = OfferedFinding{
			Severity: string(found.Severity), Code: found.Code, Name: found.Name(), Message: found.Problem.Error(),
			Coordinates: found.Coordinates, Omitted: found.Omitted,
		}
		if found.Node != nil {
			offered.Findings[i].Address = found.Node.Address
		}
	}
	return offered
}

// ValidateRuin turns the error of Open into a report, if damage is why the model did not open.
func ValidateRuin(err error, options validate.Options) (origin Origin, report validate.Report, damaged bool) {
	ruin, damaged := errors.AsType[*checkpoint.Ruin](err)
	if !damaged {
		return origin, report, false
	}
	if origin.Model = ruin.Ref; ruin.Commit != "" {
		origin.Commit = &ruin.Commit
	}
	return origin, validate.OfRuin(ruin.Finding, options), true
}
