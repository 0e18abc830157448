package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// mostKindsNamed keeps a track of many experts to a few lines.
const mostKindsNamed = 24

// scopeWords say what becomes of a track's tensors, unless they are simply worked on.
var scopeWords = map[string]string{
	"part":                    "in part",
	"overlap":                 "only where the operands overlap",
	"not weights":             "unchanged, as not weights",
	"missing from an operand": "unchanged, since an operand lacks them",
	"shapes differ":           "unchanged, since the shapes differ",
}

// gradient is a parameter's value in each layer.
type gradient map[int64]string

// printTracks prints the settings that a node's tensors share, then each track, then a table of the gradients.
func printTracks(out *page, tracks []*track, tensors int, isScoped bool) {
	var fixed []settings
	covered := 0
	for _, one := range tracks {
		if covered += one.tensors; len(one.fixed) > 0 || one.byLayer != nil {
			fixed = append(fixed, one.fixed)
		}
	}
	if len(fixed) > 1 {
		if shared := takeShared(fixed); len(shared) > 0 {
			out.wrapped("  ", shared.String())
		}
	}
	var gradients []gradient
	for _, one := range tracks {
		said := maps.Clone(one.fixed)
		for _, name := range one.varying() {
			own := one.gradientOf(name)
			place := slices.IndexFunc(gradients, func(other gradient) bool { return maps.Equal(other, own) })
			if place < 0 {
				place, gradients = len(gradients), append(gradients, own)
			}
			said[name] = "by " + gradientName(place)
		}
		printTrack(out, one, said, tensors)
	}
	switch {
	case covered == 0:
		out.line("  no tensor of the result")
	case covered < tensors && isScoped:
		out.line("  %s: outside its scope", english.Plural(tensors-covered, "other tensor", ""))
	}
	if len(gradients) > 0 {
		printGradients(out, gradients)
	}
}

func printTrack(out *page, one *track, said settings, tensors int) {
	line := english.Plural(one.tensors, "tensor", "")
	if one.tensors == tensors {
		line = "all " + line
	}
	words := slices.DeleteFunc([]string{scopeWords[one.scope], said.String()}, func(word string) bool { return word == "" })
	if len(words) == 0 {
		out.line("  %s", line)
	} else {
		out.wrapped("  "+line+": ", strings.Join(words, ", "))
	}
	if one.tensors < tensors {
		out.wrapped("    ", one.describeKinds())
	}
}

func gradientName(place int) string { return fmt.Sprintf("gradient %d", place+1) }

// describeKinds names the modules of the same layers together, as in layer.0-5.{attn.q_proj, mlp.up_proj}.
func (t *track) describeKinds() string {
	var stems []string
	ends := map[string][]string{}
	named := t.kinds[:min(len(t.kinds), mostKindsNamed)]
	for _, kind := range named {
		stem, end, inLayers := strings.Cut(strings.TrimSuffix(kind.path, ".weight"), layerMark+".")
		if inLayers {
			stem += rangesOf(kind.layers) + "."
		}
		if ends[stem] == nil {
			stems = append(stems, stem)
		}
		ends[stem] = append(ends[stem], end)
	}
	for i, stem := range stems {
		if stems[i] += ends[stem][0]; len(ends[stem]) > 1 {
			stems[i] = stem + "{" + strings.Join(ends[stem], ", ") + "}"
		}
	}
	if len(named) < len(t.kinds) {
		stems = append(stems, "…")
	}
	return strings.Join(stems, ", ")
}

// printGradients has one row for neighbouring layers that are alike.
func printGradients(out *page, gradients []gradient) {
	columns, cells := []column{{heading: "  layer"}}, map[int64][]string{}
	for _, one := range gradients {
		for layer := range one {
			cells[layer] = nil
		}
	}
	for place, one := range gradients {
		columns = append(columns, column{heading: gradientName(place)})
		for layer := range cells {
			cells[layer] = append(cells[layer], cmp.Or(one[layer], "-"))
		}
	}
	var rows [][]string
	for layers := slices.Sorted(maps.Keys(cells)); len(layers) > 0; {
		alike := 1
		for alike < len(layers) && slices.Equal(cells[layers[alike]], cells[layers[0]]) {
			alike++
		}
		rows = append(rows, append([]string{"  " + rangesOf(layers[:alike])}, cells[layers[0]]...))
		layers = layers[alike:]
	}
	out.line("")
	out.table(columns, rows)
}
