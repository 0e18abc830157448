package text

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// ShellWord makes a text safe to paste into a POSIX shell as one word.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
