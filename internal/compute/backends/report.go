package backends

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/conformance"
	"tensormorph/internal/fault"
)

// Report is what `tmorph backends` says of one backend.
type Report struct {
	Name      string `json:"name"`
	Available bool   `json:"available"`
	// Passed is nil unless the backend was checked.
	Passed *bool `json:"passed"`

	Device   string `json:"device,omitempty"`
	Driver   string `json:"driver,omitempty"`
	Software bool   `json:"software,omitempty"`
	// Memory is what a device has free, in bytes.
	Memory int64 `json:"memory,omitempty"`

	// Cause and Cure are those of a backend that is not available.
	Cause string `json:"cause,omitempty"`
	Cure  string `json:"cure,omitempty"`

	// Cases counts the checks. Timings are taken only if there are no Failures.
	Cases    int      `json:"cases,omitempty"`
	Failures []string `json:"failures,omitempty"`
	Timings  []Timing `json:"timings,omitempty"`
}

// Timing is the quickest of some calls on resident BF16, with the results fetched.
type Timing struct {
	Operation accelerator.Operation `json:"operation"`
	Rows      int                   `json:"rows"`
	Cols      int                   `json:"cols"`
	Seconds   float64               `json:"seconds"`
}

// Survey says what to find out.
type Survey struct {
	// Only names a backend that must be available, and leaves out all others but the CPU.
	Only string
	// Check runs the conformance suite and times each operation.
	Check bool
	// Bytes is the size of the matrix to time. With 0 it grows until a call takes long enough to measure.
	Bytes int64
	// Begin, which may be nil, is told of each backend that is about to be checked.
	Begin func(name string)
}

// Survey tries the backends one by one.
func (f *Finder) Survey(ctx context.Context, wanted Survey) ([]Report, error) {
	var reports []Report
	byName := map[string]Report{}
	for _, one := range wanted.entries(f.table) {
		report := byName[one.sameAs]
		if report.Name = one.name; !report.Available || runtime.GOOS != "darwin" {
			backend, err := f.Start(ctx, one.name)
			if err != nil && wanted.Only != "" {
				return nil, err
			}
			if err != nil {
				report = Report{Name: one.name, Cause: fault.From(err).Cause, Cure: fault.From(err).Cure}
			} else {
				report = f.report(ctx, one.name, backend, wanted)
			}
		}
		reports, byName[one.name] = append(reports, report), report
	}
	return append([]Report{f.report(ctx, CPU, OnCPU(), wanted)}, reports...), ctx.Err()
}

func (s Survey) entries(table []entry) []entry {
	switch s.Only {
	case "":
		return table
	case CPU:
		return nil
	}
	return []entry{{name: s.Only}}
}

// report closes the backend.
func (f *Finder) report(ctx context.Context, name string, backend accelerator.Backend, wanted Survey) Report {
	defer backend.Close()
	found := backend.Describe()
	report := Report{Name: name, Available: true, Device: found.Device, Driver: found.Driver, Software: found.Software, Memory: found.Memory}
	if !wanted.Check {
		return report
	}
	if wanted.Begin != nil {
		wanted.Begin(name)
	}
	fared := examine(ctx, backend, wanted.Bytes)
	for _, result := range fared.results {
		report.Cases += result.Cases
	}
	for _, failure := range fared.failures() {
		report.Failures = append(report.Failures, oneLine(failure))
	}
	report.Passed, report.Timings = new(len(report.Failures) == 0), fared.timings.largest()
	// Costs are for steps of a few MiB, so those of another size are not kept.
	if name != CPU && !found.Software && (wanted.Bytes == 0 || !*report.Passed) {
		f.learn(ctx, found, fared)
	}
	return report
}

// examination is how a backend fared in the conformance suite and, if it passed, on the clock.
type examination struct {
	results []conformance.Result
	timings timings
	untimed error
}

func examine(ctx context.Context, backend accelerator.Backend, bytes int64) examination {
	fared := examination{results: conformance.Check(ctx, backend)}
	if len(fared.failures()) == 0 {
		fared.timings, fared.untimed = measure(ctx, backend, bytes)
	}
	return fared
}

func (e examination) failures() (failures []error) {
	for _, result := range e.results {
		for _, failure := range result.Failures {
			failures = append(failures, fmt.Errorf("%s of %w", result.Operation, failure))
		}
	}
	if e.untimed != nil {
		failures = append(failures, e.untimed)
	}
	return failures
}

func oneLine(joined error) string { return strings.ReplaceAll(joined.Error(), "\n", "; ") }
