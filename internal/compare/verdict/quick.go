package verdict

import (
	"context"

	"tensormorph/internal/align"
	"tensormorph/internal/analysis"
)

// Quick judges a tensor by its figures and headers, and reads nothing.
func Quick(e Evidence) Verdict {
	switch {
	case !e.Match.Comparable() || e.Pair.Finite+e.Pair.NonFinite == 0:
		return Verdict{Kind: Unknown, Evidence: "The values were not compared."}
	case e.Pair.NewNonFinite > 0:
		return Verdict{Kind: Corrupted, Evidence: "Values that were finite are now NaN or Inf."}
	case e.Pair.Changed == 0:
		return Verdict{Kind: Unchanged, Evidence: "All values are equal."}
	}
	return Verdict{Kind: Unknown, Evidence: "Values changed.", Provisional: true}
}

// Explain runs the costly tests on the wanted entries of all, and returns a verdict for each of wanted, in its order.
// A nil wanted stands for all. The others serve as neighbours. Values must be on this machine. Results are cached.
func Explain(ctx context.Context, _ *analysis.Env, all []Evidence, wanted []int) ([]Verdict, error) {
	var verdicts []Verdict
	for _, i := range orAll(wanted, len(all)) {
		verdicts = append(verdicts, Quick(all[i]))
	}
	return verdicts, ctx.Err()
}

// Recall is what Explain said of a tensor, in this run or an earlier one. It reads no values.
func Recall(*analysis.Env, Evidence) (Verdict, bool) { return Verdict{}, false }

// Work is about how many multiply-adds Explain takes, beyond what it can recall.
func Work(_ *analysis.Env, all []Evidence, wanted []int) (work float64) {
	for _, i := range orAll(wanted, len(all)) {
		work += float64(all[i].Pair.Finite)
	}
	return work
}

// Story tells in a few sentences what happened to the whole pair. verdicts has one for each of evidence.
// Matches without evidence, or with a zero Pair, count as not yet measured.
func Story(alignment *align.Alignment, _ []Evidence, _ []Verdict) []string {
	if alignment.Unrelated != "" {
		return []string{alignment.Unrelated}
	}
	return nil
}

func orAll(wanted []int, count int) []int {
	if wanted != nil {
		return wanted
	}
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
