package main

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/version"
)

// noticesOf writes the terms of all that is in one target's program.
func noticesOf(tools *toolchain, on target) ([]byte, error) {
	packages, err := tools.linkedPackages(on)
	if err != nil {
		return nil, err
	}
	var all []terms
	for _, linked := range packages {
		found, err := termsOf(tools, linked)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	heading := fmt.Sprintf("Tensormorph %s for %s holds the work of others, under the terms below.\n", version.Number, on)
	return []byte(heading + sections(all)), nil
}

// sections gives each text once, under the names of all that it covers.
func sections(all []terms) string {
	slices.SortStableFunc(all, func(a, b terms) int { return strings.Compare(a.covers, b.covers) })
	var texts []string
	covered := map[string][]string{}
	for _, one := range all {
		text := strings.Trim(strings.ReplaceAll(one.text, "\r\n", "\n"), "\n")
		if covered[text] == nil {
			texts = append(texts, text)
		}
		covered[text] = append(covered[text], one.covers)
	}
	rule := strings.Repeat("=", 80)
	var out strings.Builder
	for _, text := range texts {
		fmt.Fprintf(&out, "\n%s\n%s\n%s\n\n%s\n", rule, strings.Join(slices.Compact(covered[text]), "\n"), rule, text)
	}
	return out.String()
}
