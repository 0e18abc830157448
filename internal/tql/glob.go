package tql

import (
	"strings"

	"tensormorph/internal/text"
)

// glob compiles a pattern for whole texts. One with only stars needs no regular expression, which is far slower.
func glob(pattern string, at Span) func(string) bool {
	if strings.ContainsAny(pattern, "?[") {
		expression, err := text.Glob(pattern)
		if err != nil {
			panic(mistake(at, "not a valid pattern").cure("write ranges from low to high, as in [0-3]"))
		}
		return expression.MatchString
	}
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return func(name string) bool { return name == pattern }
	}
	first, middle, last := pieces[0], pieces[1:len(pieces)-1], pieces[len(pieces)-1]
	return func(name string) bool {
		name, found := strings.CutPrefix(name, first)
		for i := 0; found && i < len(middle); i++ {
			_, name, found = strings.Cut(name, middle[i])
		}
		return found && strings.HasSuffix(name, last)
	}
}
