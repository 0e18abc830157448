package tensor

import (
	"context"
	"errors"
)

// ErrIncomparable is wrapped by the reason why a tensor of a comparison has no values, when nothing is damaged: one
// side lacks it, or has another shape.
var ErrIncomparable = errors.New("the tensor is not comparable")

// Unreadable is a tensor that can be listed and not read: its bytes are damaged, or its type is not decoded.
type Unreadable struct {
	shape Shape
	dtype DType
	bytes int64
	why   error
}

// NewUnreadable returns a tensor whose every read fails with why.
func NewUnreadable(dtype DType, shape Shape, bytes int64, why error) *Unreadable {
	return &Unreadable{shape: shape, dtype: dtype, bytes: bytes, why: why}
}

// WhyUnreadable returns the error that any read of t would give, or nil if t has values.
func WhyUnreadable(t Tensor) error {
	switch t := t.(type) {
	case *Unreadable:
		return t.why
	case *Summarised:
		return t.why
	case *View:
		return WhyUnreadable(t.base)
	case *Computed:
		return t.whyUnreadable()
	}
	return nil
}

// IsDamaged reports whether t has no values although it should.
func IsDamaged(t Tensor) bool {
	why := WhyUnreadable(t)
	return why != nil && !errors.Is(why, ErrIncomparable) && !errors.Is(why, ErrNotCaptured)
}

func (u *Unreadable) Shape() Shape { return u.shape }

func (u *Unreadable) DType() DType { return u.dtype }

func (u *Unreadable) Identity() Identity { return Identity{} }

func (u *Unreadable) Cost() Cost { return Cost{Bytes: u.bytes} }

func (u *Unreadable) Fetch(context.Context) error { return u.why }

func (u *Unreadable) Read32(context.Context, Region, []float32) error { return u.why }

func (u *Unreadable) Read64(context.Context, Region, []float64) error { return u.why }

func (u *Unreadable) Scalar(context.Context, int64) (Scalar, error) { return Scalar{}, u.why }
