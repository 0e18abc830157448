package acceptance

import (
	"path"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
)

func TestHealthyHubModelsHaveNoErrorsAndFewWarnings(t *testing.T) {
	const mostWarnings = 3
	for _, repository := range []string{gpt2, "google-bert/bert-base-uncased", "google-t5/t5-small", "openai/whisper-tiny"} {
		t.Run(path.Base(repository), func(t *testing.T) {
			_, m := open(t, hubSettings(t), repository)
			testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
			report, err := m.Validate(t.Context(), validate.Options{})
			testkit.Check(t, err)
			for _, found := range report.Findings {
				t.Logf("%s %s %s: %s", found.Severity, found.Code, found.Subject(), found.Problem.Cause)
			}
			if report.Errors > 0 || report.Warnings > mostWarnings || report.Checked != report.Tensors {
				t.Errorf("%d errors and %d warnings in %d of %d tensors", report.Errors, report.Warnings, report.Checked, report.Tensors)
			}
		})
	}
}
