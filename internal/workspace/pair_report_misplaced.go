package workspace

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/model"
	"tensormorph/internal/report"
	"tensormorph/internal/tensor"
)

const (
	// A tensor is recognised by signatureValues of its values, if their cosine reaches twinCosine. Two bits keep that much.
	signatureValues, twinCosine = 1024, 0.9
	// mostTrials bounds the pairs of tensors that are tried, since a model may have thousands of one shape.
	mostTrials = 1 << 22
)

// findMisplaced looks for each matrix of B that has nothing of A's among A's other matrices, as when layers were swapped.
// It reads only what is on this machine.
func (d *differ) findMisplaced(ctx context.Context, diff *report.Diff) error {
	var strangers []int
	for i := range diff.Tensors {
		if one := &diff.Tensors[i]; one.Verdict == verdict.Unrelated && one.IsMatrix && !isRemote(d.nodes[i]) {
			strangers = append(strangers, i)
		}
	}
	if d.pair.Alignment.Unrelated != "" || len(strangers)*len(d.nodes) > mostTrials {
		return nil
	}
	var misplaced []*report.Tensor
	ofA := map[*model.Node][]float64{}
	for _, i := range strangers {
		twin, err := d.twinInA(ctx, d.nodes[i], ofA)
		if err != nil {
			return err
		}
		if twin != nil {
			one := &diff.Tensors[i]
			one.TwinInA = twin.Path
			one.Evidence += fmt.Sprintf(" It holds the values of A's %s.", twin.Path)
			misplaced = append(misplaced, one)
		}
	}
	// A converter that numbers all the layers wrongly leaves nothing in place, and still no stranger.
	if diff.Unrelated && 2*len(misplaced) > len(strangers) {
		diff.Unrelated, diff.Story = false, diff.Story[1:]
	}
	if len(misplaced) > 0 && !diff.Unrelated {
		diff.Story = slices.Insert(diff.Story, 0, fmt.Sprintf("B has %d of A's matrices in the wrong place: its %s holds the values of A's %s.",
			len(misplaced), misplaced[0].Path, misplaced[0].TwinInA))
	}
	return nil
}

// twinInA is the node whose side A is most like this one's side B, or nil. ofA keeps the signatures that were read.
func (d *differ) twinInA(ctx context.Context, node *model.Node, ofA map[*model.Node][]float64) (twin *model.Node, err error) {
	operands, _ := d.pair.OperandsOf(node)
	sought, err := signatureOf(ctx, operands.B)
	if err != nil {
		return nil, err
	}
	best := twinCosine
	for _, other := range d.nodes {
		if other == node || !d.isComparable(other) || isRemote(other) || !slices.Equal(other.Tensor.Shape(), node.Tensor.Shape()) {
			continue
		}
		if ofA[other] == nil {
			operands, _ := d.pair.OperandsOf(other)
			if ofA[other], err = signatureOf(ctx, operands.A); err != nil {
				return nil, err
			}
		}
		if cosine := cosineOf(sought, ofA[other]); cosine > best {
			twin, best = other, cosine
		}
	}
	return twin, nil
}

// signatureOf takes values from the middle, since the first rows of an embedding may be padding.
func signatureOf(ctx context.Context, values tensor.Tensor) ([]float64, error) {
	if err := tensor.Prepare(ctx, values); err != nil {
		return nil, err
	}
	count := values.Shape().Count()
	signature := make([]float64, min(count, signatureValues))
	taken := int64(len(signature))
	return signature, values.Read64(ctx, tensor.Run((count-taken)/2, taken), signature)
}

func cosineOf(a, b []float64) float64 {
	var ab, aa, bb float64
	for i := range a {
		ab += a[i] * b[i]
		aa += a[i] * a[i]
		bb += b[i] * b[i]
	}
	return ab / math.Sqrt(aa*bb)
}
