// Package check tests a plugin against the ABI. It holds the checks that every plugin must pass, and runs those
// that each trait adds.
package check

import (
	"context"

	"tensormorph/internal/fault"
)

// Check is one thing that a plugin must get right.
type Check struct {
	// Name states what holds if the check passes: "entropy: merge is associative".
	Name string
	// Run returns nil, or a fault.Error with the cause and the cure.
	Run func(ctx context.Context) error
}

// Result is how a check went.
type Result struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Cause  string `json:"cause,omitempty"`
	Cure   string `json:"cure,omitempty"`
}

func resultOf(name string, err error) Result {
	if err == nil {
		return Result{Name: name, Passed: true}
	}
	failure := fault.From(err)
	return Result{Name: name, Cause: failure.Cause, Cure: failure.Cure}
}
