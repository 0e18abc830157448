package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/fault"
)

// shownFailures keeps a backend that fails every case from filling the screen.
const shownFailures = 5

type backendsReport struct {
	Backends []backends.Report `json:"backends"`
}

func backendsCommand(s *session) *cobra.Command {
	var survey backends.Survey
	var size string
	command := &cobra.Command{
		Use:   "backends",
		Short: "List the CPU and GPU backends, and check them",
		Long: "List the backends that this machine has, and for the rest why not and what to install.\n" +
			"--check holds every kernel to float64 on awkward inputs, times it, and exits with 1 if one fails.\n" +
			"With --backend, only that one and the CPU are tried.",
		Example: `  tmorph backends
  # Test and time one, on a large matrix
  tmorph backends --check --backend cuda --size 1GiB`,
		Args: arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if size != "" {
				bytes, err := humanize.ParseBytes(size)
				if err != nil || bytes < 1<<20 || bytes > 2<<30 {
					return fault.New("--size", "%q is not a size from 1 MiB to 2 GiB", size).WithCure("write it as 64MiB or 1GiB")
				}
				if survey.Bytes = int64(bytes); !survey.Check {
					return wrongCall(command, "--size wants --check")
				}
			}
			return runBackends(command.Context(), s, survey)
		},
	}
	command.Flags().BoolVar(&survey.Check, "check", false, "run every kernel on awkward inputs, and time it")
	command.Flags().StringVar(&size, "size", "", "time a matrix of this `SIZE`, such as 1GiB (default up to 32MiB)")
	s.addJSONFlag(command)
	return command
}

func runBackends(ctx context.Context, s *session, survey backends.Survey) error {
	finder, err := s.findBackends()
	if err != nil {
		return err
	}
	if survey.Only = s.devices.chosen; isTerminal(os.Stderr) {
		survey.Begin = func(name string) { s.console.note("tmorph: checking %s", name) }
	}
	reports, err := finder.Survey(ctx, survey)
	if err != nil {
		return err
	}
	if err := s.print(backendsReport{reports}, func(out *page) { printBackends(out, reports) }); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(one backends.Report) bool { return len(one.Failures) > 0 }) {
		return errFinding
	}
	return nil
}

func printBackends(out *page, reports []backends.Report) {
	var rows [][]string
	var timed []backends.Report
	for _, one := range reports {
		rows = append(rows, []string{one.Name, statusOf(one), deviceOf(one)})
		if one.Cure != "" {
			rows = append(rows, []string{"", "", one.Cure})
		}
		for _, failure := range one.Failures[:min(len(one.Failures), shownFailures)] {
			rows = append(rows, []string{"", "", failure})
		}
		if more := len(one.Failures) - shownFailures; more > 0 {
			rows = append(rows, []string{"", "", fmt.Sprintf("and %d more, which --json lists", more)})
		}
		if len(one.Timings) > 0 {
			timed = append(timed, one)
		}
	}
	out.table([]column{{"Backend", false}, {"Status", false}, {"Device", false}}, rows)
	if len(timed) > 0 {
		out.line("")
		printTimings(out, timed)
	}
}

func statusOf(one backends.Report) string {
	switch {
	case !one.Available:
		return "absent"
	case one.Passed == nil:
		return "available"
	case *one.Passed:
		return fmt.Sprintf("passed %d cases", one.Cases)
	}
	return "FAILED"
}

func deviceOf(one backends.Report) string {
	if !one.Available {
		return one.Cause
	}
	facts := []string{one.Device, one.Driver}
	if one.Software {
		facts = append(facts, "software, so used only if forced")
	} else if one.Memory > 0 {
		facts = append(facts, humanize.IBytes(uint64(one.Memory))+" free")
	}
	return strings.Join(facts, "; ")
}

func printTimings(out *page, timed []backends.Report) {
	columns := []column{{"Operation", false}}
	for _, one := range timed {
		columns = append(columns, column{one.Name, true})
	}
	var rows [][]string
	for _, operation := range slices.Concat(accelerator.Operations, []accelerator.Operation{backends.Upload, backends.Copy}) {
		row := []string{string(operation)}
		for _, one := range timed {
			row = append(row, cmp.Or(rateOf(one, operation), "–"))
		}
		if slices.ContainsFunc(timed, func(one backends.Report) bool { return rateOf(one, operation) != "" }) {
			rows = append(rows, row)
		}
	}
	out.table(columns, rows)
	out.line("Millions of resident BF16 values a second, results included. The CPU is timed on one core.")
}

// rateOf is empty if the operation was not timed.
func rateOf(one backends.Report, operation accelerator.Operation) string {
	at := slices.IndexFunc(one.Timings, func(timing backends.Timing) bool { return timing.Operation == operation })
	if at < 0 {
		return ""
	}
	rate := float64(one.Timings[at].Rows*one.Timings[at].Cols) / one.Timings[at].Seconds / 1e6
	if rate < 10 {
		return fmt.Sprintf("%.2f", rate)
	}
	return humanize.Comma(int64(rate))
}
