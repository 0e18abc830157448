package validate

import (
	"fmt"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// OfRuin is the report on a checkpoint that the given damage has kept from opening.
func OfRuin(damage format.Finding, options Options) Report {
	return newReport([]Finding{fromReader(damage)}, options)
}

func fromReader(found format.Finding) Finding {
	code := found.Code
	switch {
	case code != "":
	case found.Severity == format.Damage:
		code = format.FileDamaged
	default:
		code = format.FileIrregular
	}
	check := checks[slices.IndexFunc(checks, func(c Check) bool { return c.Code == string(code) })]
	return Finding{Severity: check.Severity, Code: check.Code, Problem: *found.Fault}
}

func (m *Model) checkHeaders() (findings []Finding) {
	for _, found := range m.Findings {
		finding := fromReader(found)
		if found.Tensor != "" {
			finding.Node, _ = m.Graph.Find(found.Tensor)
		}
		findings = append(findings, finding)
	}
	for _, check := range checks {
		if check.ofHeaders != nil {
			findings = append(findings, check.stamp(check.ofHeaders(m))...)
		}
	}
	return findings
}

// findUndecodable has one finding for each type. It leaves a damaged checkpoint alone, whose findings say why
// tensors cannot be read.
func findUndecodable(m *Model) (findings []Finding) {
	if slices.ContainsFunc(m.Findings, func(f format.Finding) bool { return f.Severity == format.Damage }) {
		return nil
	}
	counts := map[tensor.DType]int{}
	for _, node := range m.Graph.Tensors() {
		if why := tensor.WhyUnreadable(node.Tensor); tensor.IsDamaged(node.Tensor) {
			if counts[node.Tensor.DType()]++; counts[node.Tensor.DType()] == 1 {
				findings = append(findings, Finding{Node: node, Problem: *fault.From(why)})
			}
		}
	}
	for i, finding := range findings {
		if count := counts[finding.Node.Tensor.DType()]; count > 1 {
			findings[i].Problem.Cause += fmt.Sprintf(" (%d tensors are affected)", count)
		}
	}
	return findings
}
