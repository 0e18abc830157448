package cli

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/compare/verdict"
)

// verdictsFlag takes verdicts by their keys in JSON or as they are printed, separated by commas.
type verdictsFlag []verdict.Kind

// expectable leaves out the verdict that always passes, and the one that never does.
func expectable() []verdict.Kind {
	return slices.DeleteFunc(slices.Clone(verdict.Kinds), func(kind verdict.Kind) bool {
		return kind == verdict.Unchanged || kind == verdict.Corrupted
	})
}

func (v *verdictsFlag) Set(given string) error {
	choices := verdictsFlag(expectable())
	for word := range strings.SplitSeq(given, ",") {
		word = strings.TrimSpace(word)
		place := slices.IndexFunc(choices, func(kind verdict.Kind) bool { return word == string(kind) || word == kind.Label() })
		if place < 0 {
			return fmt.Errorf("choose among %s", choices.String())
		}
		*v = append(*v, choices[place])
	}
	return nil
}

func (v *verdictsFlag) String() string { return strings.Join(v.keys(), ", ") }

func (v *verdictsFlag) keys() (keys []string) {
	for _, kind := range *v {
		keys = append(keys, string(kind))
	}
	return keys
}

func (*verdictsFlag) Type() string { return "verdicts" }
