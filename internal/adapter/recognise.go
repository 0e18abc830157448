package adapter

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A family fits a list of layers if it knows over half of their patterns, or as many as a whole Llama layer has.
const enoughPatterns = 9

// candidate is the guess that a family's names begin after a prefix.
type candidate struct {
	reader *reader
	prefix string
}

// fit is how well a candidate explains a list of layers. Earlier fields count for more.
type fit struct {
	inLayers int // patterns known in those layers
	claimed  int // 1 if the config names the family
	total    int // patterns known anywhere under the prefix
}

func (f fit) exceeds(other fit) bool {
	return cmp.Or(f.inLayers-other.inLayers, f.claimed-other.claimed, f.total-other.total) > 0
}

func (c candidate) countKnown(patterns []*pattern) int {
	known := 0
	for _, p := range patterns {
		if c.reader.ruleFor(p.text[len(c.prefix):]).namesTensors() {
			known++
		}
	}
	return known
}

type recogniser struct {
	patterns []*pattern
	config   config
	totals   map[candidate]int
}

// recognise finds a family for each list of layers, by its names. The config only settles ties, so a checkpoint
// has the same addresses without it. The result is keyed by prefix. guest, unless it is nil, has the first pick.
func recognise(patterns []*pattern, c config, guest *reader) map[string]*reader {
	byStem := map[string][]*pattern{}
	for _, p := range patterns {
		if p.layers != nil && !strings.Contains(p.stem, numberMark) {
			byStem[p.stem] = append(byStem[p.stem], p)
		}
	}
	r := recogniser{patterns: patterns, config: c, totals: map[candidate]int{}}
	claimed := r.prefixesOf(guest, byStem)
	readers, fits := map[string]*reader{}, map[string]fit{}
	for _, stem := range slices.Sorted(maps.Keys(byStem)) {
		if best, bestFit := r.bestFor(stem, byStem[stem]); bestFit.exceeds(fits[best.prefix]) {
			readers[best.prefix], fits[best.prefix] = best.reader, bestFit
		}
	}
	for _, prefix := range claimed {
		readers[prefix] = guest
	}
	return readers
}

// prefixesOf finds the prefixes under which a plugin's family knows the most names, and takes the lists of layers that
// it knows there out of byStem. It has claimed the model, so one name is enough.
func (r recogniser) prefixesOf(guest *reader, byStem map[string][]*pattern) (best []string) {
	if guest == nil {
		return nil
	}
	most := r.total(candidate{guest, ""})
	if most > 0 {
		best = []string{""}
	}
	for _, stem := range slices.Sorted(maps.Keys(byStem)) {
		for prefix := stem; prefix != ""; prefix = parentOf(prefix) {
			switch known := r.total(candidate{guest, prefix}); {
			case known > most:
				best, most = []string{prefix}, known
			case known == most && known > 0 && !slices.Contains(best, prefix):
				best = append(best, prefix)
			}
		}
	}
	maps.DeleteFunc(byStem, func(stem string, layered []*pattern) bool {
		return slices.ContainsFunc(best, func(prefix string) bool {
			return strings.HasPrefix(stem, prefix) && candidate{guest, prefix}.countKnown(layered) > 0
		})
	})
	return best
}

// bestFor tries each family with and without the stem's last word, which may be the family's own, like "encoder".
func (r recogniser) bestFor(stem string, layered []*pattern) (best candidate, bestFit fit) {
	for _, reader := range families() {
		for _, prefix := range slices.Compact([]string{parentOf(stem), stem}) {
			c := candidate{reader, prefix}
			known := c.countKnown(layered)
			if 2*known <= len(layered) && known < enoughPatterns {
				continue
			}
			found := fit{inLayers: known, total: r.total(c)}
			if reader.claims(r.config.forTower(prefix)) || reader.claims(r.configOf(prefix)) {
				found.claimed = 1
			}
			if found.exceeds(bestFit) {
				best, bestFit = c, found
			}
		}
	}
	return best, bestFit
}

// configOf is the text model's config, unless the prefix lies in a vision tower that has its own.
func (r recogniser) configOf(prefix string) config {
	if vision := r.config.forTower(visionWord); vision != nil && visionAt(prefix) >= 0 {
		return vision
	}
	return r.config.text()
}

// visionAt is the offset at which a prefix enters a vision tower, or -1.
func visionAt(prefix string) int { return strings.Index("."+prefix, "."+visionWord+".") }

func (r recogniser) total(c candidate) int {
	if _, ok := r.totals[c]; !ok {
		r.totals[c] = c.countKnown(withPrefix(r.patterns, c.prefix))
	}
	return r.totals[c]
}

// outerPrefix is what all the recognised towers and all other layers lie under. It tells nothing apart,
// so addresses leave it out.
func outerPrefix(patterns []*pattern, readers map[string]*reader) string {
	if len(readers) == 0 {
		return ""
	}
	prefixes := slices.Collect(maps.Keys(readers))
	outer := prefixes[0]
	for _, prefix := range prefixes {
		outer = sharedStart(outer, prefix)
	}
	for _, p := range patterns {
		if !strings.HasPrefix(p.text, outer) && p.looksLayered() {
			outer = sharedStart(outer, p.text)
		}
	}
	return outer
}
