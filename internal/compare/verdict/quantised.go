package verdict

import (
	"context"
	"fmt"
	"math"
	"regexp"

	"tensormorph/internal/tensor"
)

const (
	// runLength divides the group of every scheme in use, so the values of an aligned run share their levels.
	runLength = 16
	// Runs are sampled from sampledBoxes boxes of up to these sides.
	sampledBoxes, sampledRows, sampledColumns = 4, 64, 256
	fewestMerges                              = 8
	// Rounding each value to its nearest level swaps no pair. A stray swap is let through.
	strayShare = 0.01
	// Only a grid of few levels merges more than coarseShare of the pairs.
	coarseShare = 0.03

	foldedScales = "with channel scales folded in"
	notNearest   = "with more error than rounding to the nearest level gives"
)

// nearestLevel matches the schemes whose quantisers all give each value its nearest level: llama.cpp's plain and K types.
var nearestLevel = regexp.MustCompile(`^Q\d_[01K]$`)

// order compares the pairs within runs. Quantising is a staircase: it merges close values, and never swaps two. An
// update does both alike. That holds for any levels, and for values that were stored as plain numbers afterwards.
type order struct {
	pairs, swapped, mergedInA, mergedInB int64
}

func (o *order) addRun(a, b []float64, stride int64) {
	for i := int64(0); i < runLength*stride; i += stride {
		for j := i + stride; j < runLength*stride; j += stride {
			inA, inB := a[j]-a[i], b[j]-b[i]
			o.pairs++
			// Pruning merges values too, but only at zero.
			switch {
			case inA*inB < 0:
				o.swapped++
			case inB == 0 && inA != 0 && b[i] != 0:
				o.mergedInB++
			case inA == 0 && inB != 0 && a[i] != 0:
				o.mergedInA++
			}
		}
	}
}

func (o *order) merge(other order) {
	o.pairs += other.pairs
	o.swapped += other.swapped
	o.mergedInA += other.mergedInA
	o.mergedInB += other.mergedInB
}

func (o *order) counts() string {
	return fmt.Sprintf("Of %s sampled pairs of neighbours, %s were merged and %s swapped.",
		grouped(o.pairs), grouped(o.merged()), grouped(o.swapped))
}

func (o *order) sides() (coarse, fine string) {
	if o.mergedInA > o.mergedInB {
		return "A", "B"
	}
	return "B", "A"
}

// onLevels is the verdict on values that kept their order.
func (o *order) onLevels(levels, size string) *Verdict {
	coarse, fine := o.sides()
	return finding(Quantization, "", "%s is %s on %s (%s). %s An update would swap them too.", coarse, fine, levels, size, o.counts())
}

// levelsOf takes an empty scheme for plain numbers.
func levelsOf(scheme tensor.DType) string {
	if scheme == "" {
		return "a few levels, though it is stored as plain numbers"
	}
	return "the levels of " + string(scheme)
}

// merged is by how many more pairs one side is merged than the other.
func (o *order) merged() int64 { return max(o.mergedInA-o.mergedInB, o.mergedInB-o.mergedInA) }

// disorder is the swaps for each merge.
func (o *order) disorder() float64 {
	if o.merged() < fewestMerges {
		return math.Inf(1)
	}
	return ratio(o.swapped, o.merged())
}

// sampleOrder tries runs along the rows and down the columns, since groups lie either way, and gives the more orderly.
func (x *examination) sampleOrder(ctx context.Context, factors scaling) (order, error) {
	var along, down order
	height, width := min(x.length(rows), sampledRows), x.length(columns)
	width = min(width, sampledRows*sampledColumns/height/runLength*runLength)
	boxes := min(sampledBoxes, x.length(rows)/height)
	for i := range boxes {
		box := tensor.Box{Row: x.length(rows) / boxes * i / runLength * runLength, Rows: height, Cols: width}
		err := x.engine.Scheduler.Step(ctx, pieceMemory, func() error {
			return x.lend(ctx, box, func(p *piece) {
				factors.apply(p)
				for at := range p.Count() {
					row, column := at/width, at%width
					if column%runLength == 0 && column+runLength <= width {
						along.addRun(p.a[at:], p.b[at:], 1)
					}
					if row%runLength == 0 && row+runLength <= height {
						down.addRun(p.a[at:], p.b[at:], width)
					}
				}
			})
		})
		if err != nil {
			return along, err
		}
	}
	if down.disorder() < along.disorder() {
		return down, nil
	}
	return along, nil
}

func (x *examination) quantisation(ctx context.Context) (*Verdict, error) {
	isDeclared := x.scheme != ""
	isAboveRounding := x.SumDD > 3*max(x.floorA, x.whole.floor) && 3*x.whole.edited > x.whole.kept
	if !isDeclared && (!isAboveRounding || !(x.Cosine() > quantisedCosine)) {
		return nil, nil
	}
	found, err := x.sampleOrder(ctx, scaling{})
	if err != nil {
		return nil, err
	}
	coarse, fine := found.sides()
	levels, counts := levelsOf(x.scheme), found.counts()
	if found.disorder() <= strayShare {
		return found.onLevels(levels, x.size()), nil
	}
	if isDeclared {
		if verdict, err := x.scaledQuantisation(ctx); verdict != nil || err != nil {
			return verdict, err
		}
	}
	switch {
	case !(x.Cosine() > quantisedCosine):
	case isDeclared && found.merged() < fewestMerges && ratio(found.swapped, max(1, found.pairs)) <= strayShare:
		return finding(Quantization, "", "One side is stored as %s, and close values keep their order (%s).",
			x.scheme, x.size()), nil
	case nearestLevel.MatchString(string(x.scheme)):
	case isDeclared && (found.disorder() <= 1 || x.hasScatteredGroups()),
		found.disorder() <= 1 && ratio(found.merged(), found.pairs) > coarseShare:
		return finding(Quantization, notNearest, "%s lies on %s (%s), but not always on the one nearest to %s. %s "+
			"A quantiser that compensates for its errors does that, such as GPTQ, and so does some training before it.",
			coarse, levels, x.size(), fine, counts), nil
	}
	if isDeclared {
		x.doubt = fmt.Sprintf("That is more than storing it as %s explains. %s", x.scheme, counts)
	}
	return nil, nil
}

// hasScatteredGroups reports groups that are no runs, as under GPTQ's activation order.
func (x *examination) hasScatteredGroups() bool {
	for _, values := range []tensor.Tensor{x.a.Tensor, x.b.Tensor} {
		if groups := tensor.GroupingOf(values); groups != nil && groups.Rows*groups.Cols < runLength {
			return true
		}
	}
	return false
}

// scaledQuantisation finds AWQ and its kin, which scale channels first and undo that in the neighbouring tensors.
func (x *examination) scaledQuantisation(ctx context.Context) (*Verdict, error) {
	factors, left, err := x.fitScaling(ctx)
	if err != nil || factors[rows] == nil {
		return nil, err
	}
	found, err := x.sampleOrder(ctx, factors)
	if err != nil || found.disorder() > 1 {
		return nil, err
	}
	return finding(Quantization, foldedScales, "One side is stored as %s, after its channels were scaled, as AWQ does. "+
		"With a factor for each row and column, the change (%s) falls to %s of B's norm.",
		x.scheme, x.size(), percent(math.Sqrt(left/x.SumBB))), nil
}
