package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/align"
)

// mannerOf is the one that all share, if they do.
func mannerOf(characters []character) string {
	manner := characters[0].verdict.Manner
	if slices.ContainsFunc(characters, func(who character) bool { return who.verdict.Manner != manner }) {
		return ""
	}
	return manner
}

func (c *cast) tell(kind Kind, isOnly bool) []string {
	some := c.byKind[kind]
	who, sums, manner := name(some, c.all), sumOf(some), spaced(mannerOf(some))
	if isOnly && c.saysOnly(kind) {
		who.text = "only " + strings.Replace(who.text, "all ", "the ", 1)
	}
	var sentence string
	switch kind {
	case Permuted:
		return c.permutations()
	case Quantization:
		return c.quantisation(who)
	case DenseUpdate:
		return c.update(who)
	case LowRank:
		sentence = fmt.Sprintf("%s changed, %s, as a merged LoRA would leave %s (%s).", who.text, ranksOf(some),
			agreeing(len(some), "it", "them"), sizeOf(&sums))
	case Rescaled:
		sentence = fmt.Sprintf("%s rescaled%s.", who.with("was", "were"), manner)
	case SparseEdit:
		sentence = fmt.Sprintf("%s edited%s: %s changed.", who.with("was", "were"), manner, shareOf(editedIn(some), sums.Finite))
	case Pruned:
		sentence = fmt.Sprintf("%s pruned%s: %s of %s values became zero.", who.with("was", "were"), manner,
			percent(ratio(sums.Collapsed, sums.Finite)), agreeing(len(some), "its", "their"))
	case Unrelated:
		sentence = fmt.Sprintf("%s nothing in common with A's values, as if initialised afresh or taken from elsewhere (cosine %s).",
			who.with("has", "have"), figure(meanCosine(some, &sums)))
	default:
		sentence = fmt.Sprintf("%s changed%s.", who.text, cmp.Or(manner, " in a way that no verdict fits"))
	}
	return []string{sentence}
}

func editedIn(characters []character) (count int64) {
	for _, who := range characters {
		count += cmp.Or(who.verdict.Edited, who.Pair.Changed)
	}
	return count
}

func ranksOf(some []character) string {
	byRank := func(a, b character) int { return a.verdict.Rank - b.verdict.Rank }
	least, most := slices.MinFunc(some, byRank).verdict.Rank, slices.MaxFunc(some, byRank).verdict.Rank
	switch {
	case len(some) == 1:
		return fmt.Sprint("by rank ", most)
	case least == most:
		return fmt.Sprint("each by rank ", most)
	}
	return fmt.Sprintf("by ranks of %d to %d", least, most)
}

// mostChanged looks only at matrices, since a small bias that began near zero nearly always has the highest relf.
func mostChanged(some []character) (most character, isChoice bool) {
	matrices := slices.DeleteFunc(slices.Clone(some), func(who character) bool { return !who.isMatrix() })
	if len(matrices) < 3 {
		return most, false
	}
	return slices.MaxFunc(matrices, func(a, b character) int { return cmp.Compare(a.Pair.RelF(), b.Pair.RelF()) }), true
}

// lastBits is the relf of a few steps of F32.
const lastBits = 0x1p-21

func (c *cast) update(who phrase) []string {
	some := c.byKind[DenseUpdate]
	sums := sumOf(some)
	how := "changed throughout, as training changes them"
	switch {
	case hasProvisional(c.byKind[Quantization]):
		how = "changed by more than quantising explains: channel scales were folded in, as AWQ does, or there was training"
	case sums.RelF() < lastBits:
		how = "changed in the last bits alone, as when the same values are computed in another way"
	case mannerOf(some) != "":
		how = "changed " + mannerOf(some)
	case hasProvisional(some), len(some) == 1:
		how = "changed throughout"
	}
	sentences := []string{fmt.Sprintf("%s %s (%s).", who.text, how, sizeOf(&sums))}
	if most, isChoice := mostChanged(some); isChoice {
		sentences = append(sentences, fmt.Sprintf("The matrix that moved most is %s (%s).", most.Node.Path, sizeOf(&most.Pair)))
	}
	return sentences
}

func hasProvisional(characters []character) bool {
	return slices.ContainsFunc(characters, func(who character) bool { return who.verdict.Provisional })
}

func (c *cast) hasFoldedScales() bool {
	return slices.ContainsFunc(c.byKind[Quantization], func(who character) bool { return who.verdict.Manner == foldedScales })
}

func (c *cast) quantisation(who phrase) []string {
	some := c.byKind[Quantization]
	sums, coarse := sumOf(some), "B"
	var schemes []string
	for _, one := range some {
		if codes := one.codes(); codes != nil && !slices.Contains(schemes, string(codes.DType())) {
			schemes = append(schemes, string(codes.DType()))
		}
	}
	if 2*countOf(some, func(one character) bool { return one.Match.Status == align.Dequantized }) > len(some) {
		coarse = "A"
	}
	how := fmt.Sprintf("quantised in %s to %s", coarse, firstOf(schemes, mostSorts))
	if len(schemes) == 0 {
		how = "quantised on one side, and stored as plain numbers"
	}
	if c.hasFoldedScales() {
		how += ", " + foldedScales + " as AWQ does"
	} else if 2*countOf(some, func(one character) bool { return one.verdict.Manner == notNearest }) > len(some) {
		how += ", " + notNearest
	}
	sentences := []string{fmt.Sprintf("%s %s (%s).", who.with("is", "are"), how, sizeOf(&sums))}
	// Channel scales that are not undone would pass for error.
	mayBeScaled := c.hasFoldedScales() || hasProvisional(some) && len(c.byKind[DenseUpdate]) > 0
	if most, isChoice := mostChanged(some); isChoice && !mayBeScaled {
		sentences = append(sentences, fmt.Sprintf("The error is largest in %s (%s).", most.Node.Path, sizeOf(&most.Pair)))
	}
	return sentences
}

// permutations has a sentence for each unit and each effect.
func (c *cast) permutations() (sentences []string) {
	type plot struct{ unit, effect string }
	var plots []plot
	actors := map[plot][]character{}
	for _, who := range c.byKind[Permuted] {
		moved := who.verdict.Permutation
		key := plot{moved.Unit, "; whether other tensors make up for it is not known"}
		switch {
		case moved.Harmless && moved.Unit == "expert":
			key.effect = ", and the router moved with them, so the order changes no output"
		case moved.Harmless:
			key.effect = " in all the tensors that hold them, so the order changes no output"
		case len(moved.LeftBehind) > 0:
			key.effect = fmt.Sprintf(", but %s did not move with them, so B computes something else", english.WordSeries(moved.LeftBehind, "and"))
		}
		if actors[key] == nil {
			plots = append(plots, key)
		}
		actors[key] = append(actors[key], who)
	}
	for _, key := range plots {
		where := name(actors[key], c.all).text
		if layers := layersOf(actors[key]); len(layers) > 0 && slices.Contains([]string{"expert", "head", "neuron"}, key.unit) {
			where = numbered("layer", layers)
		}
		sentences = append(sentences, fmt.Sprintf("The %s of %s were reordered%s.", plural(key.unit), where, key.effect))
	}
	return sentences
}
