package cli

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/plugin/check"
	"tensormorph/internal/text"
	sdk "tensormorph/sdk/plugin"
)

func newPluginCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "new " + strings.Join(sdk.Traits, "|") + " DIR",
		Short: "Write the source of a working plugin",
		Long: "Write a Go module that needs nothing but Go, into a new or empty folder. The plugin is named after it.\n" +
			"A metric adds a figure or a shading, an adapter an architecture, and a probe a source of traces.",
		Example: "  tmorph plugin new metric outliers",
		Args:    arguments(2, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return sdk.Traits, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(_ *cobra.Command, args []string) error {
			trait, folder := args[0], args[1]
			name, err := sdk.New(trait, folder)
			if err != nil {
				return err
			}
			return s.print(nil, func(out *page) {
				out.line("Wrote the %s %s, which works as it stands. Edit its main.go, and then:", trait, name)
				out.line("  cd %s", text.ShellWord(folder))
				out.line("  %s", sdk.BuildCommand(name, runtime.GOOS))
				out.line("  tmorph plugin check %s.wasm", name)
				out.line("  tmorph plugin add %s.wasm", name)
			})
		},
	}
}

func checkPluginCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check FILE [MODEL|SAMPLE]",
		Short: "Test a plugin against the ABI",
		Long: "Run a plugin on awkward inputs, without installing it, and exit with 1 if a check fails.\n" +
			"An adapter is also tried on MODEL, and what it placed there is listed. A probe is tried on SAMPLE.\n" +
			"A native plugin runs only if a trusted key has signed it.",
		Example: "  tmorph plugin check outliers.wasm",
		Args:    arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			report, err := s.checkPlugin(command.Context(), args[0], args[1:])
			if err != nil {
				return err
			}
			if err := s.print(report, func(out *page) {
				printPlacings(out, report)
				printChecks(out, report.Report)
			}); err != nil {
				return err
			}
			if !report.Passed {
				return errFinding
			}
			return nil
		},
	}
	s.addJSONFlag(command)
	return command
}

func printChecks(out *page, report check.Report) {
	var rows [][]string
	counts := map[check.Status]int{}
	for _, result := range report.Checks {
		counts[result.Status]++
		if result.Status == check.Failed {
			rows = append(rows, []string{"FAILED", result.Name}, []string{"", "  " + result.Cause}, []string{"", "  " + result.Cure})
		} else {
			rows = append(rows, []string{string(result.Status), result.Name})
		}
	}
	out.table([]column{{}, {}}, rows)
	switch {
	case report.Passed:
		out.line("%s %s passed all %d checks.", report.Name, report.Version, len(report.Checks))
	case report.Name == "":
		out.line("Nothing more can be checked until it loads.")
	default:
		summary := fmt.Sprintf("%s %s failed %d of %d checks", report.Name, report.Version, counts[check.Failed], len(report.Checks))
		if counts[check.Skipped] > 0 {
			summary += ", and was stopped before the rest"
		}
		out.line("%s.", summary)
	}
}
