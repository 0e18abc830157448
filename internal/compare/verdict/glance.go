package verdict

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis"
	"tensormorph/internal/linalg"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// glancedValues of a tensor are few enough to be read unasked.
const glancedValues = 1 << 14

// Glance looks at some values of each tensor that Quick takes for rounded or quantised, since sums cannot tell either
// from a slight update. It is cheap enough to run unasked, and Recall then knows the outcome. It leaves remote values alone.
func Glance(ctx context.Context, env *analysis.Env, all []Evidence) error {
	return schedule.ForEach(ctx, env.Scheduler.Workers(), len(all), func(ctx context.Context, i int) error {
		e := &all[i]
		if !wantsGlance(e) || e.Match.ValuesA.Cost().Remote+e.Match.ValuesB.Cost().Remote > 0 {
			return nil
		}
		_, err := analysis.Cached(ctx, env, e.Match.ValuesB.Identity(), glanceKey(e), func(ctx context.Context) (Verdict, error) {
			if Quick(*e).Kind == Quantization {
				return glanceAtLevels(ctx, engineOf(env), e)
			}
			return glanceAtRounding(ctx, engineOf(env), e)
		})
		return err
	})
}

// Glanced is what Glance said of a tensor, or nil.
func Glanced(env *analysis.Env, e Evidence) *Verdict {
	if found, known := analysis.Recall[Verdict](env, e.Match.ValuesB.Identity(), glanceKey(&e)); known {
		return &found
	}
	return nil
}

// KeepGlance takes over what Glance said on another machine.
func KeepGlance(ctx context.Context, env *analysis.Env, e Evidence, said Verdict) error {
	_, err := analysis.Cached(ctx, env, e.Match.ValuesB.Identity(), glanceKey(&e), func(context.Context) (Verdict, error) {
		return said, nil
	})
	return err
}

func wantsGlance(e *Evidence) bool {
	return needsTests(e) && e.Match.ValuesA.DType() != e.Match.ValuesB.DType() && Quick(*e).Kind.MeritsGlance()
}

// MeritsGlance reports whether Glance may settle a provisional verdict of this kind.
func (k Kind) MeritsGlance() bool { return k == Rounding || k == Quantization }

func glanceKey(e *Evidence) string {
	return fmt.Sprintf("%s glance %q", method, e.Match.ValuesA.Identity())
}

func glanceAtRounding(ctx context.Context, engine linalg.Engine, e *Evidence) (verdict Verdict, err error) {
	count := min(e.Pair.Count(), glancedValues)
	first := tensor.Layout{Matrices: 1, Rows: 1, Cols: count}
	x := &examination{engine: engine, sheet: &sheet{
		a: tensor.Matrix{Tensor: e.Match.ValuesA, Layout: first}, b: tensor.Matrix{Tensor: e.Match.ValuesB, Layout: first},
	}}
	if x.census, err = takeCensus(ctx, engine, x.sheet); err != nil {
		return verdict, err
	}
	if x.survey, err = takeSurvey(ctx, engine, x.sheet, &x.census, scaling{}); err != nil {
		return verdict, err
	}
	switch rounded := x.rounding(); {
	case rounded != nil && count == e.Pair.Count():
		return *rounded, nil
	case rounded != nil || x.Changed == 0:
		return Quick(*e), nil
	}
	evidence := fmt.Sprintf("The change (%s) is as small as rounding, but the values are not rounded copies.", sizeOf(&e.Pair))
	return Verdict{Kind: DenseUpdate, Evidence: evidence, Provisional: true}, nil
}

// glanceAtLevels takes the samples that Explain would, so a tensor whose every matrix keeps its order is settled.
func glanceAtLevels(ctx context.Context, engine linalg.Engine, e *Evidence) (Verdict, error) {
	scheme := e.codes().DType()
	var all order
	keepsOrder := true
	for _, one := range sheetsOf(e) {
		found, err := (&examination{engine: engine, sheet: &one}).sampleOrder(ctx, scaling{})
		if err != nil {
			return Verdict{}, err
		}
		all.merge(found)
		keepsOrder = keepsOrder && found.disorder() <= strayShare
	}
	switch {
	case keepsOrder:
		return *all.onLevels(levelsOf(scheme), sizeOf(&e.Pair)), nil
	case nearestLevel.MatchString(string(scheme)) && all.disorder() > strayShare && all.swapped >= fewestMerges:
		evidence := fmt.Sprintf("The change (%s) is more than storing it as %s explains. %s", sizeOf(&e.Pair), scheme, all.counts())
		return Verdict{Kind: DenseUpdate, Evidence: evidence, Provisional: true}, nil
	}
	return Quick(*e), nil
}
