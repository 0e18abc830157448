// Package text orders, matches and prints names, which come from files and may hold anything.
package text

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// CompareNaturally orders runs of digits by their value, so that layer 2 comes before layer 10.
func CompareNaturally(a, b string) int {
	for a != "" && b != "" {
		numberA, numberB := leadingDigits(a), leadingDigits(b)
		if numberA == "" || numberB == "" {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		a, b = a[len(numberA):], b[len(numberB):]
		numberA, numberB = strings.TrimLeft(numberA, "0"), strings.TrimLeft(numberB, "0")
		if order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), cmp.Compare(numberA, numberB)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

func leadingDigits(text string) string {
	length := 0
	for length < len(text) && '0' <= text[length] && text[length] <= '9' {
		length++
	}
	return text[:length]
}

var (
	globToken    = regexp.MustCompile(`(?s)\[[!^]?[^\]]+\]|.`)
	anyCharacter = regexp.MustCompile(`(?s).`)
)

// Glob compiles a pattern for whole names, as Python's fnmatch reads it: * is any text, dots and slashes included,
// ? any one character, and [0-3] or [!0-3] one of a set.
func Glob(pattern string) (*regexp.Regexp, error) {
	translate := func(token string) string {
		switch {
		case token == "*":
			return ".*"
		case token == "?":
			return "."
		case len(token) > 2 && token[0] == '[':
			set := regexp.QuoteMeta(token[1 : len(token)-1])
			return "[" + negation.ReplaceAllString(set, "^$2") + "]"
		}
		return regexp.QuoteMeta(token)
	}
	// No set begins after the last ], and to seek the end of one from each [ there would take quadratic time.
	end := strings.LastIndexByte(pattern, ']') + 1
	expression := globToken.ReplaceAllStringFunc(pattern[:end], translate) + anyCharacter.ReplaceAllStringFunc(pattern[end:], translate)
	return regexp.Compile(`(?s)^` + expression + `$`)
}

var negation = regexp.MustCompile(`(?s)^(!|\\\^)(.)`)

// MatchesAny reports whether a file's path, with forward slashes, fits one of some patterns of path.Match.
func MatchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

// Printable writes as escapes the characters that would break a line or steer a terminal.
func Printable(text string) string {
	if IsPlain(text) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
