package render

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/index"
	"tensormorph/internal/stats"
)

// Shading is a way to turn a block of values into a colour.
type Shading struct {
	Figure func(*index.Block) float64
	Ramp   Ramp
	// OfBlock and OfCell say what the colour stands for.
	OfBlock, OfCell string
	// IsShare marks a figure from 0 to 1.
	IsShare bool
	// InPercent writes as percentages a figure that is no share.
	InPercent bool
	// IsProbability gives every picture the same range, which ends at 1.
	IsProbability bool
}

// The shadings of a block's own figures.
var (
	RMS     = Shading{Figure: (*index.Block).RMS, Ramp: Magnitude, OfBlock: "RMS", OfCell: "Magnitude"}
	Mean    = Shading{Figure: (*index.Block).Mean, Ramp: Signed, OfBlock: "Mean", OfCell: "Value"}
	Extreme = Shading{Figure: (*index.Block).Extreme, Ramp: Signed, OfBlock: "Signed extreme", OfCell: "Value"}
)

// Probability shows a block's largest, so that a thin diagonal is as bright from afar as up close.
var Probability = Shading{
	Figure: (*index.Block).Extreme, OfBlock: "Largest probability", OfCell: "Probability", IsProbability: true,
}

// leastProbability is where a log scale of them begins.
const leastProbability = 1e-4

// Those of a change. Its RMS is grey for noise, and takes the colour of a direction that a block's values share.
var (
	RMSChange     = Shading{Figure: (*index.Block).RMS, Ramp: ChangeSize, OfBlock: "RMS Δ", OfCell: "Magnitude of Δ"}
	MeanChange    = Shading{Figure: (*index.Block).Mean, Ramp: Change, OfBlock: "Mean Δ", OfCell: "Δ = B − A"}
	ExtremeChange = Shading{Figure: (*index.Block).Extreme, Ramp: Change, OfBlock: "Signed extreme Δ", OfCell: "Δ = B − A"}
)

// leanOf is from −1, where all of a block fell alike, to 1, where it rose.
func leanOf(block *index.Block) float32 {
	if block.RMS() == 0 {
		return 0
	}
	share := clamp(block.Mean()/block.RMS(), -1, 1)
	return float32(share * math.Abs(share))
}

// Style is all that decides the colours of a heatmap.
type Style struct {
	// Far is used from afar, and Near where single cells can be made out.
	Far, Near Shading
	// Spacing, if empty, is Log for magnitudes and Linear for the rest.
	Spacing Spacing
	// Range, if nil, is one that a few wild blocks cannot stretch.
	Range *Range
	// Floor leaves the magnitudes of a signed figure uncoloured up to it. It needs a Range.
	Floor float64
}

// colouring is a Style that has seen the values.
type colouring struct {
	scale
	shading Shading
	ramp    stops
	zero    color.NRGBA
	// absolute drops the sign, which a log scale cannot show.
	absolute bool
}

func (s Style) colouring(theme *Theme, shading Shading, grids []*grid) colouring {
	usual := Linear
	if shading.Ramp == Magnitude && !shading.IsShare && !shading.IsProbability {
		usual = Log
	}
	c := colouring{shading: shading, zero: theme.zero(), ramp: theme.ramps[Magnitude]}
	if shading.Ramp.isOfChange() {
		c.zero, c.ramp = unchangedColor, theme.ramps[ChangeSize]
	}
	c.spacing, c.floor = cmp.Or(s.Spacing, usual), s.Floor
	c.absolute = c.spacing == Log && shading.Ramp.isSigned() && s.Floor == 0
	switch {
	case s.Range == nil && shading.IsProbability:
		c.Range = Range{High: 1}
		if c.spacing == Log {
			c.Low = leastProbability
		}
	case s.Range == nil:
		c.Range = c.robustRange(grids)
	case !shading.Ramp.isSigned() || c.absolute:
		// A range that was meant for signed values still says where to end.
		c.Range = Range{max(s.Range.Low, -s.Range.High, 0), max(s.Range.High, -s.Range.Low)}
		if c.Low == 0 && c.spacing == Log {
			c.Low = c.High / symlogKnee
		}
	default:
		c.Range = *s.Range
	}
	if c.diverging = shading.Ramp.isSigned() && c.Low < 0 && c.High > 0; c.diverging {
		c.ramp = theme.ramps[shading.Ramp]
	}
	return c
}

func (c *colouring) robustRange(grids []*grid) Range {
	sample := magnitudesOf(grids)
	quantile := func(share float64) float64 {
		if len(sample) == 0 {
			return 1
		}
		return sample[int(math.Round(share*float64(len(sample)-1)))]
	}
	median := quantile(0.5)
	end := func(value, least, most float64) float64 {
		const twoDigitMax = 1.7e308
		return rounded(clamp(clamp(value, median*least, median*most), math.SmallestNonzeroFloat64, twoDigitMax), 2)
	}
	isSigned := c.shading.Ramp.isSigned() && !c.absolute
	chosen := Range{High: end(quantile(0.995), 1.6, 256)}
	switch {
	case c.spacing == Symlog:
		chosen.High = end(quantile(1), 16, 1024)
	case isSigned:
		chosen.High = end(quantile(0.99), 1, 256)
	case c.spacing == Log:
		// The fewer values a block has, the more often all of them are tiny by chance. That tail would waste the ramp.
		rows, cols := grids[0].blockSides()
		chosen.Low = end(quantile(max(0.2/float64(rows*cols), 0.01)), 1.0/64, 1/1.4)
	}
	if isSigned {
		chosen.Low = -chosen.High
	}
	if c.shading.IsShare {
		chosen.High = min(chosen.High, 1)
	}
	return chosen
}

// magnitudesOf is the non-zero ones of an even sample of blocks, in rising order.
func magnitudesOf(grids []*grid) []float64 {
	const sampleSize = 1 << 16
	var blocks int
	for _, g := range grids {
		blocks += len(g.figures)
	}
	stride := max(float64(blocks)/sampleSize, 1)
	var sample []float64
	for _, g := range grids {
		for k := 0.0; k*stride < float64(len(g.figures)); k++ {
			// A fixed stride could visit the same few columns in every row. The golden ratio scatters it.
			block := min(int(k*stride+math.Mod(k*math.Phi, 1)*(stride-1)), len(g.figures)-1)
			if magnitude := math.Abs(g.figures[block]); magnitude > 0 && stats.IsFinite(magnitude) {
				sample = append(sample, magnitude)
			}
		}
	}
	slices.Sort(sample)
	return sample
}

func (c *colouring) colorOf(g *grid, block int) color.NRGBA {
	figure, nonFinite := g.figures[block], float64(g.nonFinite[block])
	if c.absolute {
		figure = math.Abs(figure)
	}
	switch {
	case nonFinite == 1 || math.IsNaN(figure):
		return nonFiniteColor
	case figure == 0 && c.spacing == Log:
		return mix(c.zero, nonFiniteColor, nonFinite)
	}
	if g.leans != nil {
		return mix(c.leaning(c.share(figure), float64(g.leans[block])), nonFiniteColor, nonFinite)
	}
	return mix(c.ramp.at(c.share(figure)), nonFiniteColor, nonFinite)
}

func (c *colouring) leaning(share, lean float64) color.NRGBA {
	return mix(c.ramp.at(share), changeStops.at(0.5+math.Copysign(share/2, lean)), math.Abs(lean))
}

// caption says what a colour stands for, such as "RMS of 64 × 1 values, log scale".
func (c *colouring) caption(grids []*grid) string {
	rows, cols := grids[0].blockSides()
	caption := c.shading.OfBlock + " of " + humanize.Comma(rows) + " × " + humanize.Comma(cols) + " values"
	differs := func(g *grid) bool {
		otherRows, otherCols := g.blockSides()
		return otherRows != rows || otherCols != cols
	}
	if slices.ContainsFunc(grids, differs) {
		caption = c.shading.OfBlock + " of a block of values"
	} else if rows*cols == 1 {
		caption = c.shading.OfCell
	}
	if c.absolute {
		caption += ", without sign"
	}
	switch {
	case c.spacing == Log || c.floor > 0:
		caption += ", log scale"
	case c.spacing == Symlog:
		caption += ", symmetric log scale"
	}
	return caption
}
