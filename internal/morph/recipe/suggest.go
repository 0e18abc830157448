package recipe

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/text"
)

// Suggest is the cure for a word that is none of the known ones, of which there must be some.
func Suggest(typed string, known []string) string {
	for _, word := range known {
		if strings.EqualFold(typed, word) || len(word) > 2 && text.IsTypoOf(typed, word) {
			return "try " + word
		}
	}
	return "use " + english.WordSeries(known, "or")
}
