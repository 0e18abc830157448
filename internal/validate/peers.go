package validate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Sizes are compared in octaves: as log₂ of the RMS.
const (
	fewestLayers  = 4
	nearestLayers = 5
	// A tensor is out of line beyond these distances, and beyond so many times the scatter of its role.
	matrixOctaves = 2
	vectorOctaves = 3
	scatters      = 6
	// The first and the last layer have work of their own, and get more room.
	edgeOctaves = 1
)

// peerKey appends what peers share: an address without the numbers of its layer and expert, and a shape.
func peerKey(key []byte, node *model.Node) []byte {
	isNumbered := false
	for word := range strings.SplitSeq(node.Address, "/") {
		if rest := strings.TrimLeft(word, "0123456789"); isNumbered && rest != word {
			key = append(key, rest...)
		} else {
			key = append(append(key, '/'), word...)
		}
		isNumbered = word == string(model.KindLayer) || word == string(model.KindExpert)
	}
	for _, length := range node.Tensor.Shape() {
		key = strconv.AppendInt(append(key, ' '), length, 10)
	}
	return key
}

// peersOf groups the learned tensors of the layers by role and shape. All experts of a role are one group.
func peersOf(graph *model.Graph) (groups [][]*model.Node) {
	placeOf := map[string]int{}
	var key []byte
	for _, node := range graph.Tensors() {
		if node.Enclosing(model.KindLayer) == nil || !isLearned(node) || tensor.WhyUnreadable(node.Tensor) != nil {
			continue
		}
		key = peerKey(key[:0], node)
		place, seen := placeOf[string(key)]
		if !seen {
			place, groups = len(groups), append(groups, nil)
			placeOf[string(key)] = place
		}
		groups[place] = append(groups[place], node)
	}
	return groups
}

// sample is a tensor, or one expert of a stack.
type sample struct {
	*subject
	expert  int64
	summary *stats.Summary
	layer   int // its place among the layers that have the role
	size    float64
}

func findOutOfLine(ctx context.Context, peers []*subject) (findings []Finding, err error) {
	samples, levels, err := samplesOf(ctx, peers)
	if err != nil || len(levels) < fewestLayers {
		return nil, err
	}
	expected := expectations(levels)
	distances := make([]float64, len(samples))
	for i, one := range samples {
		distances[i] = math.Abs(one.size - expected[one.layer])
	}
	const sigmasPerMedianDistance = 1.4826
	usualRoom := float64(matrixOctaves)
	if peers[0].Layout.Rows == 1 {
		usualRoom = vectorOctaves
	}
	usualRoom = max(usualRoom, scatters*sigmasPerMedianDistance*median(distances))
	for i, one := range samples {
		room := usualRoom
		if one.layer == 0 || one.layer == len(levels)-1 {
			room += edgeOctaves
		}
		if distances[i] > room {
			found, err := one.outOfLine(ctx, expected[one.layer])
			if err != nil {
				return nil, err
			}
			findings = joinExperts(append(findings, found))
		}
	}
	return findings, nil
}

// joinExperts lets one finding stand for a stack once the last ones are on all of its experts.
func joinExperts(findings []Finding) []Finding {
	stack := findings[len(findings)-1].Node
	first := len(findings) - int(stack.Layout.Matrices)
	if stack.Layout.Matrices == 1 || first < 0 || findings[first].Node != stack {
		return findings
	}
	findings[first].Coordinates = nil
	findings[first].Problem.Cause += ", and every other expert is out of line too"
	return findings[:first+1]
}

// samplesOf also gives the median size in each layer. It leaves out what other checks report, and what is too
// small to have a steady size.
func samplesOf(ctx context.Context, peers []*subject) (samples []sample, levels []float64, err error) {
	const fewestValues = 16
	var sizes [][]float64
	var lastLayer *model.Node
	for _, peer := range peers {
		summaries := []*stats.Summary{&peer.profile.Summary}
		if peer.isExpertStack() {
			if summaries, err = peer.summaries(ctx); err != nil {
				return nil, nil, err
			}
		}
		for expert, summary := range summaries {
			size := math.Log2(rmsOf(summary, peer.GainFromOne))
			if summary.Finite < fewestValues || isNonFinite(size) || overflowsF16(summary) {
				continue
			}
			if layer := peer.Enclosing(model.KindLayer); layer != lastLayer {
				sizes, lastLayer = append(sizes, nil), layer
			}
			layer := len(sizes) - 1
			sizes[layer] = append(sizes[layer], size)
			samples = append(samples, sample{peer, int64(expert), summary, layer, size})
		}
	}
	for _, inLayer := range sizes {
		levels = append(levels, median(inLayer))
	}
	return samples, levels, nil
}

func rmsOf(summary *stats.Summary, gainFromOne bool) float64 {
	squares := summary.SumSquares
	if gainFromOne {
		squares += 2*summary.Sum + float64(summary.Finite)
	}
	return math.Sqrt(squares / float64(summary.Finite))
}

// expectations says what each layer's level would be, going by its nearest layers and the trend with depth.
// Medians keep one stray layer from moving what is expected of the others.
func expectations(levels []float64) []float64 {
	steps := make([]float64, len(levels)-1)
	for i := range steps {
		steps[i] = levels[i+1] - levels[i]
	}
	trend := median(steps)
	expected := make([]float64, len(levels))
	for layer := range levels {
		var others []int
		for other := max(0, layer-nearestLayers); other < min(len(levels), layer+nearestLayers+1); other++ {
			if other != layer {
				others = append(others, other)
			}
		}
		distance := func(other int) int { return max(other-layer, layer-other) }
		slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
		var guesses []float64
		for _, other := range others[:min(len(others), nearestLayers)] {
			guesses = append(guesses, levels[other]+trend*float64(layer-other))
		}
		expected[layer] = median(guesses)
	}
	return expected
}

func (s sample) outOfLine(ctx context.Context, expected float64) (Finding, error) {
	var at []int64
	whose := "its RMS"
	if s.isExpertStack() {
		at, whose = []int64{s.expert}, fmt.Sprintf("expert %d's RMS", s.expert)
	}
	factor := metric.Value{Number: math.Exp2(math.Abs(s.size - expected)), Defined: true}.Text(metric.Ratio)
	direction := "above"
	if s.size < expected {
		direction = "below"
	}
	problem := fault.New("", "%s of %s is %s× %s the %s that the nearest layers suggest",
		whose, figure(math.Exp2(s.size)), factor, direction, figure(math.Exp2(expected))).
		WithCure("look for a scale that was lost or applied twice, or a layer that was initialised anew")

	absMax := s.summary.AbsMax()
	if s.size > expected && absMax == s.profile.AbsMax() && absMax*absMax > s.summary.SumSquares/2 {
		peak, err := s.largest(ctx)
		if err != nil {
			return Finding{}, err
		}
		at = peak
		problem.Cause += ", mostly through one value of " + extremeAt(s.summary, peak)
		problem.Cure = "compare that value with an earlier checkpoint's; a flipped bit looks like this"
	}
	return s.finding(at, problem), nil
}
