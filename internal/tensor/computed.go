package tensor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
)

// Plane is a tensor that another is made from, or that shows how it is made.
type Plane struct {
	// Role is one word, unique among its siblings, and the last step of its address: "packed", "scales", "delta".
	Role string
	// Name is the plane's own in the checkpoint, if it has one.
	Name   string
	Tensor Tensor
	// IsAspect is set by PlanesOf for a plane that takes no bytes of its own.
	IsAspect bool
}

// Recipe describes a tensor whose float32 values are computed from others: a dequantised one, or base + LoRA.
type Recipe struct {
	Shape Shape
	// DType names the scheme, such as "Q4_K". It is F32 for values that stand for no code.
	DType DType
	// Key holds all that the values depend on, apart from the shape, the type and the inputs.
	Key string
	// Inputs hold the stored bytes, at least one. The first is the largest, and says where the index is kept.
	Inputs []Plane
	// Aspects are further planes that take no bytes of their own, such as the unpacked codes.
	Aspects []Plane
	// Width is the length of a row for Fill. It divides the number of values, and 0 stands for the last axis.
	Width int64
	// Fill writes a box of the tensor, seen as rows of Width, to dst. It reads no more than the box needs.
	Fill func(ctx context.Context, box Box, dst []float32) error
	// Explain gives the Formula and the Terms of the value at a position, and its File and Offset. It may be nil.
	Explain func(ctx context.Context, position int64) (Scalar, error)
	// Pass must have run before Fill is called. It may be nil.
	Pass Pass
	// WorkPerValue is the multiply-adds that Fill takes for each value, where they are many.
	WorkPerValue float64
	// Grouping says which values of a quantised tensor share a scale. It is nil for any other.
	Grouping *Grouping
	// Sealed says that the Inputs are steps of a computation, which may be long and use one step many times. They are
	// then no planes, and the identity and the cost take each of them once.
	Sealed bool
	// Bytes stands in for the inputs' stored bytes in the Cost of a sealed tensor, unless it is 0.
	Bytes int64
}

// Computed is a Tensor made by a Recipe.
type Computed struct {
	recipe   Recipe
	identity func() Identity
	// sources are the tensors that hold its bytes: the inputs, or for a sealed one what lies under them all.
	sources func() []Tensor
}

// NewComputed reads nothing.
func NewComputed(recipe Recipe) *Computed {
	if recipe.Width == 0 && len(recipe.Shape) > 0 {
		recipe.Width = recipe.Shape[len(recipe.Shape)-1]
	}
	recipe.Width = max(recipe.Width, 1)
	return &Computed{recipe: recipe, identity: sync.OnceValue(recipe.identity), sources: sync.OnceValue(recipe.sources)}
}

func (r Recipe) identity() Identity {
	inputs := make([]Identity, len(r.Inputs))
	for i, input := range r.Inputs {
		inputs[i] = input.Tensor.Identity()
	}
	key := fmt.Sprintf("%s %d %q of %q", r.DType, r.Shape, r.Key, inputs)
	if r.Sealed {
		key = fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	}
	return Identity{Source: inputs[0].Source, Key: key}
}

// KeptUnder is the same tensor with another Source, so that caches keep what they know of it apart from its inputs.
func (c *Computed) KeptUnder(source string) *Computed {
	kept := *c
	kept.identity = sync.OnceValue(func() Identity { return Identity{Source: source, Key: c.Identity().Key} })
	return &kept
}

// PlanesOf lists what a tensor is made from, and then its aspects. A stored tensor has none.
func PlanesOf(t Tensor) []Plane {
	computed, ok := t.(*Computed)
	if !ok {
		return nil
	}
	inputs := computed.recipe.Inputs
	if computed.recipe.Sealed {
		inputs = nil
	}
	planes := slices.Concat(inputs, computed.recipe.Aspects)
	for i := range planes {
		planes[i].IsAspect = i >= len(inputs)
	}
	return planes
}

// computedIn also finds the Computed that another package's tensor embeds. It is nil for any other tensor.
func computedIn(t Tensor) *Computed {
	if holder, ok := t.(interface{ computed() *Computed }); ok {
		return holder.computed()
	}
	return nil
}

func (c *Computed) computed() *Computed { return c }

func (c *Computed) Shape() Shape { return c.recipe.Shape }

func (c *Computed) DType() DType { return c.recipe.DType }

func (c *Computed) Identity() Identity { return c.identity() }

func (c *Computed) Cost() (total Cost) {
	for _, source := range c.sources() {
		cost := source.Cost()
		total.Bytes += cost.Bytes
		total.Remote += cost.Remote
	}
	total.Bytes = cmp.Or(c.recipe.Bytes, total.Bytes)
	return total
}

func (c *Computed) Fetch(ctx context.Context) error {
	for _, source := range c.sources() {
		if err := source.Fetch(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *Computed) whyUnreadable() error {
	for _, source := range c.sources() {
		if err := WhyUnreadable(source); err != nil {
			return err
		}
	}
	return nil
}

func (c *Computed) Read32(ctx context.Context, region Region, dst []float32) error {
	if err := checkRegion(c.recipe.Shape, region); err != nil {
		return err
	}
	for box := range region.boxes(c.recipe.Width) {
		if err := c.recipe.Fill(ctx, box, dst[:box.Count()]); err != nil {
			return err
		}
		dst = dst[box.Count():]
	}
	return nil
}

func (c *Computed) Read64(ctx context.Context, region Region, dst []float64) error {
	if err := checkRegion(c.recipe.Shape, region); err != nil {
		return err
	}
	narrow, release := Scratch[float32](region.Count())
	defer release()
	err := c.Read32(ctx, region, narrow)
	for i, value := range narrow {
		dst[i] = float64(value)
	}
	return err
}

// Scalar takes its Value from Fill, so that it is the one that every figure and picture saw.
func (c *Computed) Scalar(ctx context.Context, position int64) (scalar Scalar, err error) {
	var value [1]float32
	if err := c.Read32(ctx, Run(position, 1), value[:]); err != nil {
		return scalar, err
	}
	if c.recipe.Explain != nil {
		scalar, err = c.recipe.Explain(ctx, position)
	}
	scalar.Value, scalar.Computed = float64(value[0]), true
	return scalar, err
}
