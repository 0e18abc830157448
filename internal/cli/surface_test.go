package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/metric"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/surface"
	"tensormorph/internal/validate"
)

func TestSurfaceOfCommands(t *testing.T) {
	t.Setenv("TMORPH_CONFIG", t.TempDir())
	s := newSession(nil)
	var lines []string
	for _, command := range everyCommand(rootCommand(s)) {
		lines = append(lines, command.CommandPath())
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) { lines = append(lines, s.linesOfFlag(command, flag)...) })
	}
	surface.Check(t, "command", lines)
	surface.Check(t, "exit", []string{
		fmt.Sprint(exitFinding, " finding"), fmt.Sprint(exitBadInput, " bad input"), fmt.Sprint(exitInterrupted, " interrupted"),
	})
}

// linesOfFlag has the words that a flag takes, where its completion knows them.
func (s *session) linesOfFlag(command *cobra.Command, flag *pflag.Flag) []string {
	call := command.CommandPath() + " --" + flag.Name
	lines := []string{call + " VALUE"}
	if flag.NoOptDefVal != "" {
		lines = []string{call}
	}
	if flag.Shorthand != "" {
		lines = append(lines, call+" is -"+flag.Shorthand)
	}
	// These complete to the figures and the codes, which have sections of their own.
	if strings.Contains(flag.Usage, "`FIGURE`") || strings.Contains(flag.Usage, "`CODE`") {
		return lines
	}
	for _, offered := range s.flagCompleter(command.Name(), flag)(command, nil, "").choices {
		lines = append(lines, call+" = "+offered.word)
	}
	return lines
}

func TestSurfaceOfTables(t *testing.T) {
	var figures, codes, operations, kernels []string
	for _, declared := range metric.All() {
		figures = append(figures, declared.ID)
	}
	for _, check := range validate.Checks() {
		codes = append(codes, check.Code)
	}
	for _, operation := range ops.All() {
		operations = append(operations, operation.ID)
		for _, param := range operation.Params {
			operations = append(operations, operation.ID+" "+param.Name)
			if !param.Required {
				operations = append(operations, fmt.Sprintf("%s %s default %v", operation.ID, param.Name, defaultOf(param)))
			}
		}
	}
	for _, kernel := range accelerator.Operations {
		kernels = append(kernels, string(kernel))
	}
	surface.Check(t, "figure", figures)
	surface.Check(t, "finding", codes)
	surface.Check(t, "operation", operations)
	surface.Check(t, "kernel", kernels)
}

func defaultOf(param ops.Param) any {
	if len(param.Choices) > 0 {
		return param.Choices[0]
	}
	return param.Default
}

// The variables are read in many packages, so the manual's list stands for them.
func TestSurfaceOfVariables(t *testing.T) {
	page, err := os.ReadFile(testkit.InCheckout("docs/cli.md"))
	testkit.Check(t, err)
	surface.Check(t, "variable", regexp.MustCompile(`TMORPH_[A-Z_]+`).FindAllString(string(page), -1))
}
