// Package conformance holds any accelerator.Backend to the definitions in float64, on awkward inputs. Tests run it on
// every backend, and users run the same cases on their own devices.
package conformance

import (
	"context"
	"errors"
	"fmt"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// testCase is one use of a backend. Its error says what differed.
type testCase struct {
	name string
	run  func(backend accelerator.Backend) error
}

// suites list each operation's cases for the types that a backend declares for it.
var suites = map[accelerator.Operation]func(types []tensor.DType) []testCase{
	accelerator.Statistics:        statisticsCases,
	accelerator.Pyramid:           pyramidCases,
	accelerator.Diff:              compareCases,
	accelerator.Levels:            coarsenCases,
	accelerator.QuantisationError: roundCases,
	accelerator.Product:           productCases,
}

// Result is how one operation fared.
type Result struct {
	Operation accelerator.Operation
	// Cases is how many there are for the types that the backend declares, and Passed how many of them ran and agreed.
	Cases, Passed int
	// Failures each name a case, and say what differed or which error the backend returned.
	Failures []error
}

// Err joins the failures. It is nil only if every case passed.
func (r Result) Err() error { return errors.Join(r.Failures...) }

// Check runs the cases of every operation, in the order of accelerator.Operations.
func Check(ctx context.Context, backend accelerator.Backend) []Result {
	results := make([]Result, len(accelerator.Operations))
	for i, operation := range accelerator.Operations {
		results[i] = CheckOperation(ctx, backend, operation)
	}
	return results
}

// CheckOperation runs the cases of one operation. If ctx ends first, its error is the last failure.
func CheckOperation(ctx context.Context, backend accelerator.Backend, operation accelerator.Operation) Result {
	cases := suites[operation](backend.Describe().Kernels[operation])
	result := Result{Operation: operation, Cases: len(cases)}
	for _, one := range cases {
		if err := ctx.Err(); err != nil {
			result.Failures = append(result.Failures, err)
			break
		}
		if err := one.run(backend); err != nil {
			result.Failures = append(result.Failures, fmt.Errorf("%s: %w", one.name, err))
		} else {
			result.Passed++
		}
	}
	return result
}
