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

// Validate checks the headers, and the values of what is indexed. Of a run it checks every step, or the one that its
// reference names. It downloads nothing.
func (m *Model) Validate(ctx context.Context, options validate.Options) (validate.Report, error) {
	options.OnlyOpenStep = m.NamesStep()
	return m.check(ctx, options)
}

func (m *Model) check(ctx context.Context, options validate.Options) (validate.Report, error) {
	m.checking.once.Do(func() {
		checked := validate.Model{
			Graph: m.Graph, Findings: m.Findings, Profile: m.known.profileOf, Comparison: m.Source().Comparison,
			Index: m.workspace.index, Scheduler: m.workspace.scheduler,
		}
		if m.tracing != nil {
			checked.Run, checked.Survey = m.Run(), &m.tracing.shared.survey
		}
		m.checking.validator = validate.New(checked)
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
	return checkpoint.Unwrap(cmp.Or(chosen, os.Getenv("TMORPH_RULES")))
}

// Problems is Validate for the workbench. The rules are read anew each time, and bad ones stop no other check.
// A run is checked in all its steps, so that going to another loses no finding.
func (m *Model) Problems(ctx context.Context, rulesFile string) (api.Validation, error) {
	if rulesFile != "" && m.workspace.IsReadOnly() {
		return api.Validation{}, Unavailable(rulesFile, "it reads no rules but those that it was started with")
	}
	answer := api.Validation{Findings: []api.Finding{}, RulesFile: RulesFile(rulesFile)}
	rules, err := m.rereadRules(answer.RulesFile)
	if err != nil {
		answer.RulesProblem = new(ProblemOf(err))
	}
	report, err := m.check(ctx, validate.Options{Rules: rules})
	if err != nil {
		return api.Validation{}, err
	}
	answer.Rules, answer.Checked, answer.Tensors = len(rules), report.Checked, report.Tensors
	answer.Steps = report.Steps
	answer.Errors, answer.Warnings, answer.Infos = report.Errors, report.Warnings, report.Infos
	for _, found := range report.Findings {
		finding := api.Finding{
			Severity: string(found.Severity), Code: found.Code, Problem: ProblemOf(&found.Problem), Reference: found.Reference(),
		}
		finding.Problem.Subject, finding.Step = found.Subject(), found.Step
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
	// Step and Module are present in a finding on a run.
	Step   *int64  `json:"step,omitempty"`
	Module *string `json:"module,omitempty"`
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
			Coordinates: found.Coordinates, Omitted: found.Omitted, Step: found.Step, Module: found.Module,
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
