package project

import (
	"cmp"
	"fmt"
	"strings"

	"tensormorph/internal/fault"
)

// mostQuoted keeps the notice of a file that has lost everything to a few lines.
const mostQuoted = 5

// noticeRemovals remembers the texts that the file has lost since it was last read, as it does when an editor that
// had it open writes an older state back.
func (p *Project) noticeRemovals(now *value) {
	if now == nil {
		return
	}
	for _, key := range workKeys {
		present := byID(now.get(key))
		for _, item := range p.saved.get(key).list() {
			if text := cmp.Or(item.get("text").text(), item.get("title").text()); text != "" && present[idOf(item)] == nil {
				p.removed = append(p.removed, text)
			}
		}
	}
}

// whatWasRemoved quotes those texts, so that the user can put them back.
func (p *Project) whatWasRemoved() error {
	if len(p.removed) == 0 {
		return nil
	}
	var quoted []string
	for _, text := range p.removed[:min(len(p.removed), mostQuoted)] {
		quoted = append(quoted, fmt.Sprintf("%.500q", text))
	}
	if more := len(p.removed) - len(quoted); more > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", more))
	}
	return fault.New(p.path, "another program has removed from the file %s", strings.Join(quoted, ", ")).
		WithCure("add again whatever should have stayed")
}
