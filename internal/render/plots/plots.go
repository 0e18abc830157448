// Package plots turns the engine's results into the drawings of package render, with the notes that go under them. It also
// reads the sizes, ranges and crops that a picture is asked for in.
package plots

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/render"
)

// JoinFacts makes a line of those that are not empty.
func JoinFacts(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), "  ·  ")
}

// ParseSize reads WIDTHxHEIGHT. Nothing is the zero Size.
func ParseSize(written string) (render.Size, error) {
	if written == "" {
		return render.Size{}, nil
	}
	first, second, _ := strings.Cut(strings.ToLower(written), "x")
	width, badWidth := strconv.Atoi(first)
	height, badHeight := strconv.Atoi(second)
	if badWidth != nil || badHeight != nil || min(width, height) < render.LeastSide || max(width, height) > render.MostSide {
		return render.Size{}, fault.New(written, "this is no size of a picture").
			WithCure("write WIDTHxHEIGHT, each from %d to %d pixels, as in 1600x1000", render.LeastSide, render.MostSide)
	}
	return render.Size{Width: width, Height: height}, nil
}

// ParseRange reads LOW,HIGH. Nothing is nil.
func ParseRange(written string) (*render.Range, error) {
	if written == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(written, ",")
	low, badLow := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, badHigh := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if badLow != nil || badHigh != nil || !(low < high) || math.IsInf(low, 0) || math.IsInf(high, 0) {
		return nil, fault.New(written, "this is no range").WithCure("write two finite numbers, the lower first, as in -0.1,0.1")
	}
	return &render.Range{Low: low, High: high}, nil
}
