package conformance

import (
	"errors"
	"fmt"
	"math"

	"tensormorph/internal/compute"
)

// tolerance is how far a sum may lie from float64's, as a share of its terms' magnitudes.
const tolerance = 1e-5

// equal is nil if a figure is just as expected.
func equal[T comparable](figure string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, not %v", figure, got, want)
	}
	return nil
}

// identical is equal for floats. It tells the zeros apart, and takes any NaN for any other.
func identical(figure string, got, want float64) error {
	if math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want) {
		return nil
	}
	return fmt.Errorf("%s is %v, not %v", figure, got, want)
}

// near is nil if a sum is within tolerance × scale of the expected one.
func near(figure string, got, want, scale float64) error {
	if math.Abs(got-want) <= tolerance*scale {
		return nil
	}
	return fmt.Errorf("%s is %.9g, not %.9g", figure, got, want)
}

// first returns the first error that is not nil, since one difference usually brings others.
func first(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// each judges count things, and names the first that is wrong.
func each(thing string, count int, judge func(index int) error) error {
	for index := range count {
		if err := judge(index); err != nil {
			return fmt.Errorf("%s %d: %w", thing, index, err)
		}
	}
	return nil
}

// twice runs a call two times, and returns its result if both gave the same bits. bits lists a result's memory.
func twice[T any](call func() (T, error), bits func(T) string) (T, error) {
	result, err := call()
	if err != nil {
		return result, err
	}
	again, err := call()
	if err == nil && bits(result) != bits(again) {
		err = errors.New("a second run gave other bits")
	}
	return result, err
}

// bitsOf is the memory of records that hold neither pointers nor padding.
func bitsOf[T any](records []T) string { return string(compute.BytesOf(records)) }

// soiled returns records whose every bit is set, so that a backend cannot pass by leaving an output as it was.
func soiled[T any](count int) []T {
	records := make([]T, count)
	memory := compute.BytesOf(records)
	for i := range memory {
		memory[i] = 0xff
	}
	return records
}
