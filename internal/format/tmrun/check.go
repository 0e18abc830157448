package tmrun

import (
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	// StatsCount is how many numbers describe a capture, or one of its tiles.
	StatsCount = 10
	// countsInStats of them are counts: finite, NaN, Inf and zero.
	countsInStats = 4
	tileSide      = 128
	mostSamples   = 8
	// longestName bounds the work of finding the modules above one.
	longestName = 4096
	// mostPast bounds the tokens of a KV cache, for which views make room.
	mostPast = 1 << 24
)

// Check says what is wrong with a HEAD, if anything is.
func (h *Head) Check() error {
	for _, module := range h.Modules {
		if len(module.Name) > longestName {
			return flaw(fmt.Sprintf("the module %.200q has a name of over %d bytes", module.Name, longestName))
		}
	}
	for _, parameter := range h.Parameters {
		if !parameter.Shape.Countable() || len(parameter.Sample) > mostSamples || len(parameter.Name) > longestName {
			return flaw(fmt.Sprintf("the parameter %.200q has an impossible shape, sample or name", parameter.Name))
		}
	}
	return nil
}

// Check says what is wrong with a step whose arrays must lie in the given bytes, if anything is.
func (s *Step) Check(data storage.Span) error {
	if s.Tokens != nil && !s.Tokens.agree() {
		return flaw("the counts of its tokens disagree")
	}
	for i := range s.Captures {
		c := &s.Captures[i]
		if problem := c.problem(data); problem != "" {
			return flaw(fmt.Sprintf("the %.40s of the module %.200q %s", c.Kind, c.Module, problem))
		}
	}
	return nil
}

func (t *Tokens) agree() bool {
	sameLength := func(texts []string, ids []int64) bool { return len(texts) == len(ids) }
	if len(t.Texts) > 0 && !slices.EqualFunc(t.Texts, t.IDs, sameLength) {
		return false
	}
	return t.Past >= 0 && t.Past <= mostPast/max(1, int64(len(t.IDs)))
}

func (c *Capture) problem(data storage.Span) string {
	switch {
	case c.Kind == "" || c.Call < 0:
		return "has no kind, or a negative call"
	case len(c.Module) > longestName:
		return fmt.Sprintf("has a name of over %d bytes", longestName)
	case !c.Shape.Countable():
		return "has an impossible shape"
	case len(c.Stats) != StatsCount || !countsFit(c.Stats, c.Shape.Count()):
		return fmt.Sprintf("has statistics that are not those of %v values", c.Shape)
	}
	// A type that this release does not know still takes a bit for each value.
	layout, bits := c.Layout(), max(int64(c.DType.Bits()), 1)
	tiles := layout.Matrices * ((layout.Rows + tileSide - 1) / tileSide) * ((layout.Cols + tileSide - 1) / tileSide)
	for _, array := range []struct {
		what           string
		offset, length int64
	}{
		{"values", c.Values, (c.Shape.Count()*bits + 7) / 8},
		{"tiles", c.Tiles, tiles * StatsCount * 8},
		{"channels", c.Channels, 2 * layout.Cols * 4},
	} {
		if array.offset != 0 && (array.offset < data.Offset || array.offset > data.End()-array.length) {
			return fmt.Sprintf("has %s at byte %d, which do not fit before the step's own frame", array.what, array.offset)
		}
	}
	return ""
}

func countsFit(stats []*float64, values int64) bool {
	for _, count := range stats[:countsInStats] {
		if count == nil || *count < 0 || *count != math.Trunc(*count) {
			return false
		}
	}
	finite, nan, inf, zero := *stats[0], *stats[1], *stats[2], *stats[3]
	return finite+nan+inf == float64(values) && zero <= finite
}

// Layout makes the last two axes the matrix, as the tiles have it. A vector is one row.
func (c *Capture) Layout() tensor.Layout {
	if len(c.Shape) < 2 {
		return tensor.LayoutOf(c.Shape)
	}
	return tensor.StackLayout(c.Shape)
}

// Level is how much of the tensor was kept: "stats", "tiles" or "full".
func (c *Capture) Level() string {
	switch {
	case c.Values != 0:
		return "full"
	case c.Tiles != 0:
		return "tiles"
	}
	return "stats"
}
