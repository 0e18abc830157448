package validate

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	codeNonFinite = "non-finite"
	cureDiverged  = "go back to an earlier checkpoint, or repeat the conversion in a wider type"
	cureQuantised = "check the original for NaN, and quantise it again"
)

var (
	nonFinite   = analysis.Predicate{Passes: isNonFinite, MayHold: hasNonFinite}
	positiveInf = analysis.Predicate{Passes: func(value float64) bool { return math.IsInf(value, 1) }, MayHold: hasNonFinite}
)

func hasNonFinite(summary *stats.Summary) bool { return summary.NaN+summary.Inf > 0 }

// findNonFinite reports the planes that spoil a computed tensor in its place, since they are what must be mended.
func findNonFinite(ctx context.Context, s *subject) ([]Finding, error) {
	if !hasNonFinite(&s.profile.Summary) {
		return nil, nil
	}
	if s.profile.NaN == 0 && isMask(s.Node) {
		if rising, err := s.first(ctx, positiveInf); rising == nil {
			return nil, err
		}
	}
	first, err := s.first(ctx, nonFinite)
	if err != nil {
		return nil, err
	}
	where, err := s.inExperts(ctx, hasNonFinite)
	if err != nil {
		return nil, err
	}
	planes, err := spoiledPlanes(ctx, s)
	if err != nil {
		return nil, err
	}
	// Packed values that are themselves NaN lie where the tensor's do.
	if len(planes) == 0 || (len(planes) == 1 && planes[0].Label == "packed") {
		problem := fault.New("", "it holds %s%s%s", countsOf(s.profile), where, firstAt(s.profile, first))
		return []Finding{s.finding(first, problem.WithCure(cureDiverged))}, nil
	}
	effect := fmt.Sprintf("%s%s%s", countsOf(s.profile), where, firstAt(s.profile, first))
	findings := make([]Finding, len(planes))
	for i, plane := range planes {
		if findings[i], err = planeFinding(ctx, plane, effect); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func isNonFinite(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }

// spoiledPlanes lists the innermost planes of a computed tensor that hold NaN or Inf. Only now are planes indexed.
func spoiledPlanes(ctx context.Context, s *subject) (spoiled []*subject, err error) {
	if s.isRemote() {
		return nil, nil
	}
	for _, child := range s.Children {
		isEffect := child.Label == "codes" || child.Label == "delta"
		if child.Kind != model.KindPlane || isEffect || child.Tensor.DType().IsInteger() {
			continue
		}
		if err := tensor.Prepare(ctx, child.Tensor); err != nil {
			return nil, err
		}
		profile, err := s.model.Index.Build(ctx, child.Tensor, child.Layout, nil)
		if err != nil {
			return nil, err
		}
		if !hasNonFinite(&profile.Summary) {
			continue
		}
		plane := &subject{Node: child, profile: &profile, model: s.model}
		inner, err := spoiledPlanes(ctx, plane)
		if err != nil {
			return nil, err
		}
		if len(inner) == 0 {
			inner = append(inner, plane)
		}
		spoiled = append(spoiled, inner...)
	}
	return spoiled, nil
}

// planeFinding is given what the plane does to the stored tensor.
func planeFinding(ctx context.Context, plane *subject, effect string) (Finding, error) {
	first, err := plane.first(ctx, nonFinite)
	if err != nil {
		return Finding{}, err
	}
	at, cure := firstAt(plane.profile, first), cureDiverged
	switch plane.Label {
	case "scales", "biases", "zeros":
		at, cure = strings.Replace(at, "at [", "in block [", 1), cureQuantised
	case "global_scale", "levels":
		cure = cureQuantised
	}
	problem := fault.New("", "the %s plane holds %s%s, so the tensor has %s", plane.Label, countsOf(plane.profile), at, effect)
	return plane.finding(first, problem.WithCure("%s", cure)), nil
}

func countsOf(profile *stats.Profile) string {
	var counts []string
	if profile.NaN > 0 {
		counts = append(counts, humanize.Comma(profile.NaN)+" NaN")
	}
	if profile.Inf > 0 {
		counts = append(counts, humanize.Comma(profile.Inf)+" Inf")
	}
	text := strings.Join(counts, " and ")
	if profile.Finite == 0 && profile.Count() > 1 {
		text += " and nothing else"
	}
	return text
}

func firstAt(profile *stats.Profile, coordinates []int64) string {
	switch {
	case len(coordinates) == 0 || profile.Finite == 0:
		return ""
	case profile.NaN+profile.Inf == 1:
		return " at " + bracketed(coordinates)
	}
	return ", the first at " + bracketed(coordinates)
}
