// Package lineage measures where a morph's tensors lie among their parents, and where the parents' signs conflict.
package lineage

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/tensor"
)

// Family is a tensor of a morph with what its parents have in its place. All have one shape.
type Family struct {
	Result tensor.Tensor
	// Parents holds at least one. Numbers says which of the morph's parents each is, and Layers which of that one's layers.
	Parents []tensor.Tensor
	Numbers []int
	Layers  []int64
	// FirstIsBase says that the other parents are taken as changes to the first.
	FirstIsBase bool
}

// OfTaskVectors reports whether conflicts are between the changes to a base, and not between the weights themselves.
func (f Family) OfTaskVectors() bool { return f.FirstIsBase && len(f.Parents) > 2 }

// Part is the family of a view into the result, such as the q of a fused qkv.
func (f Family) Part(view *tensor.View) Family {
	f.Result, f.Parents = view, slices.Clone(f.Parents)
	for i, parent := range f.Parents {
		f.Parents[i] = view.Over(parent)
	}
	return f
}

// members lists the parents, and then the result.
func (f Family) members() []tensor.Tensor { return append(slices.Clone(f.Parents), f.Result) }

// Count is the number of values in each member.
func (f Family) Count() int64 { return f.Result.Shape().Count() }

// Cost is that of reading the family. The result is computed from the parents' bytes, so those are not counted twice.
func (f Family) Cost() (total tensor.Cost) {
	for _, parent := range f.Parents {
		cost := parent.Cost()
		total.Bytes += cost.Bytes
		total.Remote += cost.Remote
	}
	total.Remote = max(total.Remote, f.Result.Cost().Remote)
	return total
}

// Fetch brings all the members' bytes onto this machine.
func (f Family) Fetch(ctx context.Context) error {
	for _, member := range f.members() {
		if err := member.Fetch(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Work is about how many multiply-adds Measure takes, once the members can be read.
func (f Family) Work() float64 {
	parents := len(f.Parents)
	return float64(f.Count()) * (float64(parents*(parents+1)/2+1) + tensor.WorkPerValue(f.Result))
}

// PendingWork is what must be computed over whole tensors before any value can be read, such as a TIES threshold.
func (f Family) PendingWork() (total float64) {
	for _, member := range f.members() {
		total += tensor.PendingWork(member)
	}
	return total
}

func (f Family) prepare(ctx context.Context) error {
	for _, member := range f.members() {
		if err := tensor.Prepare(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

// key holds all that the sums depend on, apart from the result.
func (f Family) key() string {
	identities := make([]tensor.Identity, len(f.Parents))
	for i, parent := range f.Parents {
		identities[i] = parent.Identity()
	}
	return fmt.Sprintf("lineage 1 of %q, task vectors %t", identities, f.OfTaskVectors())
}

func (f Family) width() int64 { return max(1, f.Result.Shape().LastAxis()) }
