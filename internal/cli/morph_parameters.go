package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// mostKindsNamed keeps a track of many experts to one line.
const mostKindsNamed = 6

// printParameters prints what all of a node's tensors share, then each track, then a table of what varies by layer.
func printParameters(out *page, tracks []*track, tensors int) {
	if len(tracks) == 0 {
		out.line("  no tensor of the result")
		return
	}
	var fixed []settings
	covered := 0
	for _, one := range tracks {
		fixed, covered = append(fixed, one.fixed), covered+one.tensors
	}
	if len(tracks) > 1 {
		if shared := takeShared(fixed); len(shared) > 0 {
			out.line("  %v", shared)
		}
	}
	var graded []*track
	for _, one := range tracks {
		said := []string{one.fixed.String()}
		if one.byLayer != nil {
			graded = append(graded, one)
			said = append(said, fmt.Sprintf("%s by layer (%s)", strings.Join(one.varying(), ", "), gradientName(len(graded)-1)))
		}
		which := english.Plural(one.tensors, "tensor", "") + " (" + one.describeKinds() + ")"
		if one.tensors == tensors {
			which = "all " + english.Plural(tensors, "tensor", "")
		}
		out.line("  %s", strings.TrimSuffix(which+": "+strings.Trim(strings.Join(said, ", "), ", "), ": "))
	}
	if covered < tensors {
		out.line("  no part in %s", english.Plural(tensors-covered, "other tensor", ""))
	}
	if len(graded) > 0 {
		printGradients(out, graded)
	}
}

func gradientName(place int) string {
	const letters = 26
	if place < letters {
		return string(rune('A' + place))
	}
	return fmt.Sprint(place + 1)
}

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
func printGradients(out *page, tracks []*track) {
	columns, cells := []column{{heading: "  layer"}}, map[int64][]string{}
	for _, one := range tracks {
		for layer := range one.byLayer {
			cells[layer] = nil
		}
	}
	for place, one := range tracks {
		for _, name := range one.varying() {
			columns = append(columns, column{heading: gradientName(place) + " " + name})
			for layer := range cells {
				cells[layer] = append(cells[layer], cmp.Or(one.byLayer[layer][name], "-"))
			}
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
	out.table(columns, rows)
}
