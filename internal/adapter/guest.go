package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"tensormorph/internal/model"
)

// Bounds on a plugin's family, far above what any model needs.
const (
	mostRows       = 4096
	mostNameBytes  = 512
	mostTitleRunes = 64
	mostCount      = 1 << 28
)

// guestOf compiles a family that Claim has let through. It is nil for nil.
func guestOf(given *model.Family) *reader {
	if given == nil {
		return nil
	}
	guest, _ := compileGuest(given)
	return guest
}

func (r *reader) ownLists() *lists {
	if r == nil {
		return nil
	}
	return r.lists
}

// CheckFamily finds the faults that a family would have with any model.
func CheckFamily(given *model.Family) error {
	_, err := compileGuest(given)
	return err
}

// compileGuest makes of a plugin's family the same reader as of a built-in one.
func compileGuest(given *model.Family) (*reader, error) {
	if err := checkBounds(given); err != nil {
		return nil, err
	}
	r := &reader{
		family: family{name: given.Name}, typeList: []string{"unknown"}, rules: map[string]*rule{},
		given: given, lists: listsOf(given.Names),
	}
	rowOf := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given.Names)) {
		start, err := r.addGiven(name, given.Names[name])
		if err != nil {
			return nil, fmt.Errorf("in the row for %q, %w", name, err)
		}
		if other, taken := rowOf[start]; taken && given.Names[other] != given.Names[name] {
			return nil, fmt.Errorf("the rows for %q and %q fit the same names, and give them different addresses", other, name)
		}
		rowOf[start] = name
	}
	for _, group := range given.Tied {
		texts := make([]string, len(group))
		for i, name := range group {
			p := patternsOf([]model.Entry{{Name: name}}, r.lists)[0]
			if texts[i] = p.text; strings.Contains(name+p.text, numberMark) {
				return nil, fmt.Errorf("it ties %q, and only tensors outside layers and experts can be tied", name)
			}
		}
		r.ties = append(r.ties, tie{names: strings.Join(texts, " ")})
	}
	return r, nil
}

func checkBounds(given *model.Family) error {
	title := []rune(given.Name)
	if len(title) == 0 || len(title) > mostTitleRunes || slices.ContainsFunc(title, isUnprintable) {
		return fmt.Errorf("the family needs a name of 1 to %d printable characters", mostTitleRunes)
	}
	if len(given.Names) == 0 || len(given.Names) > mostRows {
		return fmt.Errorf("it has %d rows of names, and needs 1 to %d", len(given.Names), mostRows)
	}
	tied := slices.Concat(given.Tied...)
	if len(tied) > mostRows {
		return fmt.Errorf("it ties over %d names", mostRows)
	}
	texts := slices.AppendSeq(slices.AppendSeq(tied, maps.Keys(given.Names)), maps.Values(given.Names))
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > mostNameBytes }) {
		return fmt.Errorf("a name or an address is over %d bytes long", mostNameBytes)
	}
	counts := []int64{given.Heads, given.KVHeads, given.HeadSize, given.Experts, given.ExpertsPerToken}
	for i, key := range []string{"heads", "kv_heads", "head_size", "experts", "experts_per_token"} {
		if counts[i] < 0 || counts[i] > mostCount {
			return fmt.Errorf("%s cannot be %d", key, counts[i])
		}
	}
	return nil
}

func isUnprintable(r rune) bool { return !unicode.IsPrint(r) }

// listsOf takes the word before each # of a name for a list of what its address has there.
func listsOf(rows map[string]string) *lists {
	own := &lists{layers: map[string]bool{}, experts: map[string]bool{}}
	for name, target := range rows {
		before := strings.Split(name, numberMark)
		for i, step := range numberedSteps(target) {
			if i >= len(before)-1 {
				break
			}
			list := strings.TrimRight(before[i], "./_")
			list = list[1+strings.LastIndexAny(list, "./"):]
			if step == layerStep {
				own.layers[list] = true
			} else {
				own.experts[list] = true
			}
		}
	}
	return own
}

func numberedSteps(target string) []string {
	address, _, _ := strings.Cut(target, " ")
	return slices.DeleteFunc(stepsOf(address), func(step string) bool { return step != layerStep && step != expertStep })
}

// addGiven adds a row whose name is spelt as it is stored, and returns that name as patterns spell it.
func (r *reader) addGiven(name, target string) (start string, err error) {
	address, isAbsolute := strings.CutPrefix(target, "/")
	if !isAbsolute {
		return "", fmt.Errorf("the address %q does not begin with /", target)
	}
	if err := checkTarget(address); err != nil {
		return "", err
	}
	words := r.lists.splitName(nil, strings.ReplaceAll(name, numberMark, "0")+"."+weightLeaf)
	var keys, numbered []string
	for _, w := range words[:len(words)-1] {
		keys = append(keys, w.key())
		if w.kind != "" {
			numbered = append(numbered, string(w.kind)+numberMark)
		}
	}
	start = strings.Join(keys, ".")
	compiled, err := compileRule(start, address)
	switch {
	case err != nil:
		return "", err
	case start == "":
		return "", errors.New("the name has no word but wrappers")
	case len(numbered) != strings.Count(name, numberMark) || !slices.Equal(numbered, numberedSteps(address)):
		return "", errors.New("the name and the address must each have one # for every list of layers or experts on the way")
	}
	r.insert(start, compiled)
	return start, nil
}

// overruledBy puts a plugin's counts, if there is one, in the place of the config's.
func (s sizes) overruledBy(given *model.Family) sizes {
	if given == nil {
		return s
	}
	s.experts, s.expertsPerToken = cmp.Or(given.Experts, s.experts), cmp.Or(given.ExpertsPerToken, s.expertsPerToken)
	h := &s.heads
	h.count, h.kv, h.size = cmp.Or(given.Heads, h.count), cmp.Or(given.KVHeads, h.kv), cmp.Or(given.HeadSize, h.size)
	return s
}

// refute says why a plugin's counts cannot be right, or nothing. It is not blamed for those that it left to the config.
func (s *stack) refute(given *model.Family, misfitOfHeads string) string {
	switch {
	case misfitOfHeads != "" && cmp.Or(given.Heads, given.KVHeads, given.HeadSize) > 0:
		return "it implies " + misfitOfHeads
	case given.Heads > 0 && given.KVHeads > given.Heads:
		return fmt.Sprintf("it gives %d KV heads to %d heads", given.KVHeads, given.Heads)
	case given.Heads > 0 && !s.heads.known() && s.hidden > 0:
		return fmt.Sprintf("it gives %d heads to a hidden size of %d", given.Heads, s.hidden)
	case given.Experts > 0 && given.Experts != s.experts:
		return fmt.Sprintf("it gives %d experts, but the router chooses among %d", given.Experts, s.experts)
	case given.ExpertsPerToken > s.experts && s.experts > 0:
		return fmt.Sprintf("it gives each token %d of %d experts", given.ExpertsPerToken, s.experts)
	}
	return ""
}
