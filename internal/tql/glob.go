package tql

import "tensormorph/internal/text"

// glob compiles a pattern for whole texts.
func glob(pattern string, at Span) func(string) bool {
	matches, err := text.Matcher(pattern)
	if err != nil {
		panic(mistake(at, "not a valid pattern").cure("write ranges from low to high, as in [0-3]"))
	}
	return matches
}
