// Package check tests a plugin against the ABI. It holds the checks that every plugin must pass, and runs those
// that each trait adds.
package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
)

// Check is one thing that a plugin must get right.
type Check struct {
	// Name states what holds if the check passes: "entropy: merge is associative".
	Name string
	// Run returns nil, or a fault.Error with the cause and the cure.
	Run func(ctx context.Context) error
}

// Suite gives the checks of one trait, or none if the plugin lacks it.
type Suite func(*plugin.Plugin) []Check

// Status is how a check went.
type Status string

// A check is skipped once an earlier one has stopped the plugin.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Result is the outcome of one check.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Cause  string `json:"cause,omitempty"`
	Cure   string `json:"cure,omitempty"`
}

// Report is the outcome of all. It lacks a name and a version if the plugin gave no valid manifest.
type Report struct {
	Name    string   `json:"name,omitempty"`
	Version string   `json:"version,omitempty"`
	Passed  bool     `json:"passed"`
	Checks  []Result `json:"checks"`
}

const (
	loads = "starts, speaks " + plugin.ABI + " and has a valid manifest"
	// generalCure replaces what a user would be told, since whoever runs the checks is the author.
	generalCure = "see what docs/plugins/abi.md requires"
)

// Run loads a plugin, checks it and closes it. What the plugin does wrong is in the report. The error is for a file
// that could not be run at all.
func Run(ctx context.Context, load func(context.Context) (*plugin.Plugin, error), suites ...Suite) (Report, error) {
	p, err := load(ctx)
	switch {
	case errors.Is(err, plugin.ErrStopped), errors.Is(err, plugin.ErrFailed), errors.Is(err, plugin.ErrNoMethod):
		return Report{Checks: []Result{resultOf(loads, err)}}, nil
	case err != nil:
		return Report{}, err
	}
	defer p.Close()

	checks := general(p)
	for _, suite := range suites {
		checks = append(checks, suite(p)...)
	}
	results := []Result{resultOf(loads, nil)}
	isStopped := false
	for _, one := range checks {
		if isStopped {
			results = append(results, Result{Name: one.Name, Status: Skipped})
			continue
		}
		err := one.Run(ctx)
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		// Being stopped fails the check that did it, even one that expected an error.
		if isStopped = p.Problem() != nil; isStopped && err == nil {
			err = p.Problem()
		}
		results = append(results, resultOf(one.Name, err))
	}
	passed := !slices.ContainsFunc(results, func(result Result) bool { return result.Status != Passed })
	return Report{Name: p.Manifest.Name, Version: p.Manifest.Version, Passed: passed, Checks: results}, nil
}

func resultOf(name string, err error) Result {
	if err == nil {
		return Result{Name: name, Status: Passed}
	}
	failure := fault.From(err)
	cure := failure.Cure
	switch {
	case cure == "" && errors.Is(err, plugin.ErrFailed):
		cure = "mend the plugin's code: the message is its own"
	case cure == "" || strings.HasPrefix(cure, "tell its author"):
		cure = generalCure
	}
	return Result{Name: name, Status: Failed, Cause: failure.Cause, Cure: cure}
}
