package pytorch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

const (
	// shownSharers is how many of a storage's other tensors a note names. Some files have one storage for them all.
	shownSharers     = 6
	longestShownName = 200
)

// headModules are the names of the projections that models tie to their embedding.
var headModules = setOf("lm_head", "head", "output", "output_projection", "output_layer", "proj_out", "embed_out",
	"decoder", "unembed", "vocab_projector", "generator_lm_head")

// markSharing says of each tensor how it lies in its storage, and ties those that lie alike.
func (s *saved) markSharing(all []*found, named []format.Named) {
	sharers := map[bufferKey][]int{}
	for i, one := range all {
		if tensor.WhyUnreadable(named[i].Tensor) == nil {
			sharers[one.bufferKey()] = append(sharers[one.bufferKey()], i)
		}
	}
	for _, group := range sharers {
		tie(all, named, group)
		for _, i := range group {
			named[i].Notes = s.layoutNotes(all[i])
			if len(group) > 1 {
				named[i].Notes = append(named[i].Notes, format.Note{Label: "Shares storage with", Text: othersOf(named, group, i)})
			}
		}
	}
	for i, one := range all {
		if one.class != "" {
			named[i].Notes = append(named[i].Notes, format.Note{Label: "Class", Text: shortened(one.class)})
		}
	}
}

// tie makes the identical views of one storage copies of the most natural of them.
func tie(all []*found, named []format.Named, group []int) {
	if len(group) == 1 {
		return
	}
	group = slices.Clone(group)
	slices.SortStableFunc(group, func(a, b int) int { return distance(named[a]) - distance(named[b]) })
	originals := map[string]string{}
	for _, i := range group {
		if all[i].Shape.Count() == 0 {
			continue
		}
		view := fmt.Sprint(named[i].Tensor.Identity().Key, all[i].Shape, all[i].conjugate)
		if original, seen := originals[view]; seen {
			named[i].SameAs = original
		} else {
			originals[view] = named[i].Name
		}
	}
}

// distance ranks the names of one tensor: a parameter before a buffer, and an embedding before a head.
func distance(named format.Named) int {
	module := strings.TrimSuffix(strings.TrimSuffix(named.Name, ".weight"), ".bias")
	switch {
	case named.Buffer:
		return 2
	case headModules[module[strings.LastIndexByte(module, '.')+1:]]:
		return 1
	}
	return 0
}

func othersOf(named []format.Named, group []int, self int) string {
	var others []string
	for _, i := range group {
		if len(others) == shownSharers {
			break
		}
		if i != self {
			others = append(others, cutAt(named[i].Name, longestShownName))
		}
	}
	return someOf(others, len(group)-1)
}

func (s *saved) layoutNotes(one *found) []format.Note {
	notes := []format.Note{{Label: "View", Text: one.viewText()}}
	if s.isSwapped(one) {
		notes = append(notes, format.Note{Label: "Byte order", Text: "big-endian"})
	}
	if one.conjugate {
		notes = append(notes, format.Note{Label: "Conjugate", Text: "each imaginary part is the opposite of the stored one"})
	}
	return notes
}

func (f *found) viewText() string {
	strides := strings.ReplaceAll(fmt.Sprint(f.Strides), " ", ", ")
	if f.storage == nil {
		if f.Contiguous() {
			return "no: a NumPy array inside the pickle"
		}
		return "of a NumPy array inside the pickle, with strides " + strides
	}
	key, stored := cutAt(f.storage.key, longestShownName), f.storage.bytes()/f.Size
	if f.Contiguous() && f.Shape.Count() == stored {
		return fmt.Sprintf("no: all of storage %s, in order", key)
	}
	return fmt.Sprintf("of storage %s (%s values), from offset %s with strides %s",
		key, humanize.Comma(stored), humanize.Comma(f.Offset), strides)
}
