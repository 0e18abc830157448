package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/align"
	"tensormorph/internal/stats"
)

// cast is the measured tensors of a pair, in all and by verdict.
type cast struct {
	all    []character
	byKind map[Kind][]character
	// buffers are those that changed along with weights, whose figures they would swamp.
	buffers []character
	// measured also counts those that are left out of all.
	measured int
}

func castOf(evidence []Evidence, verdicts []Verdict) *cast {
	c := &cast{byKind: map[Kind][]character{}}
	isStill := func(i int) bool { return verdicts[i].Kind == Unchanged || verdicts[i].Kind == Rounding }
	weightsMoved := false
	for i := range evidence {
		weightsMoved = weightsMoved || evidence[i].isMeasured() && !evidence[i].Node.Buffer && !isStill(i)
	}
	for i := range evidence {
		e := &evidence[i]
		if e.isMeasured() {
			c.measured++
		}
		// A tied copy only repeats its original, and a buffer is worth a word only if it changed.
		isAside := e.Node.TiedTo != nil || e.Node.Buffer
		if !e.isMeasured() || isAside && isStill(i) {
			continue
		}
		who := character{Evidence: e, verdict: &verdicts[i], sort: sortOf(e.Node), layer: layerOf(e.Node)}
		if e.Node.Buffer && weightsMoved && who.verdict.Kind != Corrupted && who.verdict.Kind != Permuted {
			c.buffers = append(c.buffers, who)
			continue
		}
		c.all, c.byKind[who.verdict.Kind] = append(c.all, who), append(c.byKind[who.verdict.Kind], who)
	}
	return c
}

// NotVersions says why two models are not versions of each other, by their headers or their values, or else is empty.
func NotVersions(alignment *align.Alignment, evidence []Evidence, verdicts []Verdict) string {
	return castOf(evidence, verdicts).notVersions(alignment)
}

func (c *cast) notVersions(alignment *align.Alignment) string {
	if alignment.Unrelated != "" {
		return alignment.Unrelated
	}
	// Experts that only moved look unrelated until they are explained.
	counts := func(who character) bool {
		mayHaveMoved := who.verdict.Provisional && placeOf(who.Node).isOfExperts()
		return who.isMatrix() && !mayHaveMoved
	}
	matrices, unrelated := countOf(c.all, counts), countOf(c.byKind[Unrelated], counts)
	const unrelatedShare = 0.8
	if unrelated == 0 || ratio(unrelated, matrices) < unrelatedShare || 2*(len(c.all)+len(c.buffers)) < comparableIn(alignment) {
		return ""
	}
	sums := sumOf(c.byKind[Unrelated])
	return fmt.Sprintf("These models are not versions of each other: %s of the %s that match have nothing in common "+
		"but their shape (cosine %s).",
		grouped(unrelated), counted(matrices, "matrix"), figure(meanCosine(c.byKind[Unrelated], &sums)))
}

// meanCosine weighs each tensor by its values, so that a few large gains do not decide it.
func meanCosine(characters []character, sums *stats.Pair) (mean float64) {
	for _, who := range characters {
		mean += who.Pair.Cosine() * ratio(who.Pair.Finite, sums.Finite)
	}
	return mean
}

func comparableIn(alignment *align.Alignment) (count int) {
	for _, match := range alignment.Matches {
		if match.Comparable() && match.ValuesA.Shape().Count() > 0 {
			count++
		}
	}
	return count
}

// Story tells in a few sentences what happened to the whole pair. verdicts has one for each of evidence.
// Matches without evidence, or with a zero Pair, count as not yet measured.
func Story(alignment *align.Alignment, evidence []Evidence, verdicts []Verdict) []string {
	c := castOf(evidence, verdicts)
	story := c.findings(alignment)
	open := countOf(slices.Concat(c.all, c.buffers), func(who character) bool { return who.verdict.Provisional && !who.isSample() })
	if open > 0 && c.notVersions(alignment) == "" {
		story = append(story, c.caveat(open))
	}
	return story
}

// Findings is the Story without its last word on provisional verdicts, for a front that marks those itself.
func Findings(alignment *align.Alignment, evidence []Evidence, verdicts []Verdict) []string {
	return castOf(evidence, verdicts).findings(alignment)
}

func (c *cast) findings(alignment *align.Alignment) []string {
	if reason := c.notVersions(alignment); reason != "" {
		return append([]string{reason}, c.corruption()...)
	}
	var story []string
	comparable := comparableIn(alignment)
	switch {
	case comparable == 0:
		story = append(story, "No tensor of A can be compared with one of B.")
	case c.measured == 0:
		story = append(story, fmt.Sprintf("%s can be compared; no values have been read.", counted(comparable, "tensor")))
	case c.measured < comparable:
		story = append(story, fmt.Sprintf("This covers %s of the %s that can be compared.",
			grouped(c.measured), counted(comparable, "tensor")))
	}
	if slices.ContainsFunc(c.all, func(who character) bool { return who.isSample() }) {
		story = append(story, "Only a sample of the values was read, and an edit or a NaN may lie outside it.")
	}
	story = append(story, c.corruption()...)
	ofValues, ofHeaders := slices.Concat(c.changes(), c.changedBuffers(), c.inheritedFaults()), structure(alignment)
	if isRebuilt(alignment) {
		return slices.Concat(story, ofHeaders, ofValues)
	}
	return slices.Concat(story, ofValues, ofHeaders)
}

func (c *cast) caveat(open int) string {
	isOpen := func(kind Kind) bool {
		return slices.ContainsFunc(c.byKind[kind], func(who character) bool { return who.verdict.Provisional && who.isMatrix() })
	}
	verdicts := fmt.Sprintf("%s %s provisional", counted(open, "verdict"), agreeing(open, "is", "are"))
	switch {
	case isOpen(DenseUpdate):
		return verdicts + ": explaining them looks for a low rank, rescaling and permutations."
	case isOpen(Unknown) || isOpen(Unrelated):
		return verdicts + ": explaining them looks for permutations."
	}
	return verdicts + ": explaining them checks the values themselves."
}

func (c *cast) corruption() []string {
	broken := c.byKind[Corrupted]
	if len(broken) == 0 {
		return nil
	}
	where := "in " + name(broken, c.all).text
	if len(broken) > 2 && !strings.Contains(where, broken[0].Node.Path) {
		where += ", the first of which is " + broken[0].Node.Path
	}
	count := sumOf(broken).NewNonFinite
	return []string{fmt.Sprintf("B is corrupted: %s turned to NaN or Inf %s.", counted(count, "value"), where)}
}

func (c *cast) changedBuffers() []string {
	switch len(c.buffers) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("The buffer %s changed too.", c.buffers[0].Node.Path)}
	}
	return []string{fmt.Sprintf("%s changed too, such as %s.", counted(len(c.buffers), "buffer"), c.buffers[0].Node.Path)}
}

// inheritedFaults tells of the places that no figure covers, where B may be as broken as A or mended.
func (c *cast) inheritedFaults() []string {
	faulty := slices.DeleteFunc(slices.Clone(c.all), func(who character) bool { return who.Pair.NonFinite == who.Pair.NewNonFinite })
	if len(faulty) == 0 {
		return nil
	}
	sums := sumOf(faulty)
	return []string{fmt.Sprintf("A itself has NaN or Inf in %s of %s; such places are left out of the comparison.",
		counted(sums.NonFinite-sums.NewNonFinite, "value"), name(faulty, c.all).text)}
}

func sumOf(characters []character) (sums stats.Pair) {
	for _, who := range characters {
		sums.Merge(&who.Pair)
	}
	return sums
}

// changes has a sentence for each verdict, the one that covers most values first, and then one for what stayed.
func (c *cast) changes() (sentences []string) {
	var kinds []Kind
	values := map[Kind]int64{}
	for _, kind := range Kinds {
		if len(c.byKind[kind]) > 0 && kind != Corrupted && kind != Rounding && kind != Unchanged {
			kinds, values[kind] = append(kinds, kind), sumOf(c.byKind[kind]).Finite
		}
	}
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(values[b], values[a]) })
	rounded, unchanged := c.byKind[Rounding], c.byKind[Unchanged]
	if len(kinds) == 0 && len(c.byKind[Corrupted]) == 0 {
		return c.stillness()
	}
	isOnly := len(kinds) == 1 && len(c.byKind[Corrupted]) == 0 && len(rounded) == 0 && len(unchanged) > 0
	for _, kind := range kinds {
		sentences = append(sentences, c.tell(kind, isOnly)...)
	}
	switch {
	case len(rounded) > 0 && len(unchanged) > 0:
		sentences = append(sentences, fmt.Sprintf("Of the other tensors, %s %s by rounding%s alone and %s %s unchanged.",
			grouped(len(rounded)), agreeing(len(rounded), "differs", "differ"), spaced(mannerOf(rounded)),
			grouped(len(unchanged)), agreeing(len(unchanged), "is", "are")))
	case len(rounded) > 0:
		sentences = append(sentences, fmt.Sprintf("%s by rounding%s alone.",
			c.rest(rounded).with("differs", "differ"), spaced(mannerOf(rounded))))
	case len(unchanged) > 0 && (!isOnly || !c.saysOnly(kinds[0])):
		sentences = append(sentences, c.rest(unchanged).with("is", "are")+" unchanged.")
	}
	for i, sentence := range sentences {
		sentences[i] = capitalised(sentence)
	}
	return sentences
}

// saysOnly reports whether "only" reads well before the tensors of a verdict, which it does if they are not most.
func (c *cast) saysOnly(kind Kind) bool {
	switch kind {
	case LowRank, SparseEdit, Rescaled:
		return true
	case DenseUpdate, Pruned:
		return 2*len(c.byKind[kind]) <= len(c.all)
	}
	return false
}

// rest names the tensors that a story ends with.
func (c *cast) rest(some []character) phrase {
	if 2*len(some) > len(c.all) {
		return phrase{"the other " + counted(len(some), "tensor"), len(some) > 1}
	}
	return name(some, c.all)
}

// capitalised leaves a name from a model as it is.
func capitalised(sentence string) string {
	for _, word := range []string{"the ", "all ", "only "} {
		if strings.HasPrefix(sentence, word) {
			return strings.ToUpper(word[:1]) + sentence[1:]
		}
	}
	return sentence
}

func (c *cast) stillness() []string {
	rounded := c.byKind[Rounding]
	switch {
	case len(c.all) == 0:
		return nil
	case len(rounded) > 0:
		sums := sumOf(rounded)
		return []string{fmt.Sprintf("The weights are the same, but for rounding%s in %s (%s).",
			spaced(mannerOf(rounded)), counted(len(rounded), "tensor"), sizeOf(&sums))}
	}
	value := "value"
	if sumOf(c.all).NonFinite > 0 {
		value = "finite value"
	}
	sentence := fmt.Sprintf("No %s differs in the %s compared", value, counted(c.measured, "tensor"))
	if undone := countOf(c.all, func(who character) bool { return len(who.Match.Undone) > 0 }); undone > 0 {
		sentence += fmt.Sprintf(", though B lays out %s of them differently", grouped(undone))
	}
	return []string{sentence + "."}
}
