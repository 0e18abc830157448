package lazy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"tensormorph/internal/tensor"
)

// pool is the values of several tensors, end to end.
type pool struct {
	members []tensor.Tensor
	// starts has the position of each member's first value, and then the number of all values.
	starts []int64
}

// Pool gives the values of tensors of any shapes and types as one vector, so that they can be counted together.
func Pool(members []tensor.Tensor) tensor.Tensor {
	p := &pool{starts: []int64{0}}
	for _, member := range members {
		if count := member.Shape().Count(); count > 0 {
			p.members, p.starts = append(p.members, member), append(p.starts, p.count()+count)
		}
	}
	return p
}

func (p *pool) count() int64 { return p.starts[len(p.members)] }

func (p *pool) Shape() tensor.Shape { return tensor.Shape{p.count()} }

// DType is the members' own if they agree, and otherwise the one that holds most of any.
func (p *pool) DType() tensor.DType {
	differs := func(member tensor.Tensor) bool { return member.DType() != p.members[0].DType() }
	if len(p.members) == 0 || slices.ContainsFunc(p.members, differs) {
		return tensor.F64
	}
	return p.members[0].DType()
}

func (p *pool) Identity() tensor.Identity {
	if len(p.members) == 0 {
		return tensor.Identity{}
	}
	var digest []byte
	for _, member := range p.members {
		digest = fmt.Appendf(digest, "%q %d ", member.Identity(), member.Shape())
	}
	return tensor.Identity{Source: p.members[0].Identity().Source, Key: fmt.Sprintf("pool %x", sha256.Sum256(digest))}
}

func (p *pool) Cost() (total tensor.Cost) {
	for _, member := range p.members {
		cost := member.Cost()
		total.Bytes, total.Remote = total.Bytes+cost.Bytes, total.Remote+cost.Remote
	}
	return total
}

func (p *pool) Fetch(ctx context.Context) error {
	for _, member := range p.members {
		if err := member.Fetch(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *pool) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	return readPool(ctx, p, region, dst, tensor.Tensor.Read32)
}

func (p *pool) Read64(ctx context.Context, region tensor.Region, dst []float64) error {
	return readPool(ctx, p, region, dst, tensor.Tensor.Read64)
}

func (p *pool) Scalar(ctx context.Context, position int64) (tensor.Scalar, error) {
	member, within := p.locate(position)
	return member.Scalar(ctx, within)
}

// locate gives a position outside the pool to the nearest member, which refuses it.
func (p *pool) locate(position int64) (member tensor.Tensor, within int64) {
	number, isFirst := slices.BinarySearch(p.starts[:len(p.members)], position)
	if !isFirst {
		number = max(number-1, 0)
	}
	return p.members[number], position - p.starts[number]
}

func readPool[T tensor.Float](
	ctx context.Context, p *pool, region tensor.Region, dst []T, read func(tensor.Tensor, context.Context, tensor.Region, []T) error,
) error {
	for done := int64(0); done < region.Count(); {
		row, col := done/region.Cols, done%region.Cols
		member, within := p.locate(region.Start + row*region.Stride + col)
		count := max(1, min(region.Cols-col, member.Shape().Count()-within))
		if err := read(member, ctx, tensor.Run(within, count), dst[done:done+count]); err != nil {
			return err
		}
		done += count
	}
	return nil
}
