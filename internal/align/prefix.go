package align

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

const (
	mostPrefixWords = 4
	// mostPrefixes are tried on each side, those of the most tensors first.
	mostPrefixes = 8
	// mostVoters of A's tensors judge a pair of prefixes.
	mostVoters = 2000
	// leastUnderPrefix keeps a lone module, with its weight and its bias, from passing for a renamed model.
	leastUnderPrefix = 3
)

// renaming is the guess that what A has under one prefix, B has under another.
type renaming struct {
	from, to string
	votes    int
}

// matchByPrefix sees through a prefix that addresses keep, as they do for a model of no known family.
func (m *matcher) matchByPrefix() {
	freeA, freeB := m.a.freeTensors(), m.b.freeTensors()
	if min(len(freeA), len(freeB)) < leastUnderPrefix {
		return
	}
	named := make(map[string]*model.Node, len(freeB))
	for _, b := range freeB {
		named[modernName(b)] = b
	}
	best, runnerUp := bestRenamings(freeA, freeB, named)
	var pairs [][2]*model.Node
	for _, a := range freeA {
		if b := best.apply(a, named); b != nil {
			pairs = append(pairs, [2]*model.Node{a, b})
		}
	}
	if best.votes < leastUnderPrefix {
		return
	}
	doubt, smaller := "", min(len(m.a.Graph.Tensors()), len(m.b.Graph.Tensors()))
	switch {
	case 2*runnerUp.votes > best.votes:
		doubt = fmt.Sprintf("the names agree if %v, but also if %v", best, runnerUp)
	case 2*len(pairs) <= smaller:
		doubt = fmt.Sprintf("the names agree if %v, which holds for only a part of the model", best)
	}
	for _, pair := range pairs {
		if a, b := pair[0], pair[1]; doubt == "" {
			m.consider(a, b, ByPrefix)
		} else {
			m.propose(Proposal{A: a, B: b, Undone: m.conform(a, b, false).undone, Reason: doubt})
		}
	}
}

func (r renaming) String() string { return fmt.Sprintf("%s* is %s*", r.from, r.to) }

func (r renaming) apply(a *model.Node, named map[string]*model.Node) *model.Node {
	if rest, found := strings.CutPrefix(modernName(a), r.from); found {
		return named[r.to+rest]
	}
	return nil
}

// refines is true for the same guess about fewer tensors.
func (r renaming) refines(other renaming) bool {
	more, found := strings.CutPrefix(r.from, other.from)
	return found && r.to == other.to+more
}

// bestRenamings gives the guess under which most names and sizes agree, and the best that contradicts it.
func bestRenamings(freeA, freeB []*model.Node, named map[string]*model.Node) (best, runnerUp renaming) {
	var guesses []renaming
	stride, targets := 1+len(freeA)/mostVoters, commonPrefixes(freeB)
	for _, from := range commonPrefixes(freeA) {
		for _, to := range targets {
			guess := renaming{from: from, to: to}
			for i := 0; i < len(freeA); i += stride {
				if b := guess.apply(freeA[i], named); b != nil && b.Tensor.Shape().Count() == freeA[i].Tensor.Shape().Count() {
					guess.votes++
				}
			}
			guesses = append(guesses, guess)
		}
	}
	slices.SortStableFunc(guesses, func(a, b renaming) int { return cmp.Or(b.votes-a.votes, len(a.from)-len(b.from)) })
	best = guesses[0]
	if other := slices.IndexFunc(guesses, func(guess renaming) bool { return !guess.refines(best) }); other >= 0 {
		runnerUp = guesses[other]
	}
	return best, runnerUp
}

// commonPrefixes always has the empty one. None holds a number, so that no layer is taken for another.
func commonPrefixes(nodes []*model.Node) []string {
	counts := map[string]int{"": len(nodes)}
	for _, node := range nodes {
		name, end := originalName(node), 0
		for range mostPrefixWords {
			word, _, more := strings.Cut(name[end:], ".")
			if !more || strings.ContainsAny(word, "0123456789") && (end > 0 || strings.Trim(word, "0123456789") == "") {
				break
			}
			end += len(word) + 1
			counts[name[:end]]++
		}
	}
	prefixes := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	return prefixes[:min(len(prefixes), mostPrefixes)]
}

// modernName spells gamma and beta as the address does.
func modernName(node *model.Node) string {
	name := originalName(node)
	if strings.HasSuffix(name, ".gamma") || strings.HasSuffix(name, ".beta") {
		return name[:strings.LastIndexByte(name, '.')+1] + node.Address[strings.LastIndexByte(node.Address, '/')+1:]
	}
	return name
}
