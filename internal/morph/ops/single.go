package ops

import (
	"math"
)

// single rounds a parameter to float32, and refuses one that would become infinite.
func (c Call) single(name string) (float32, error) {
	value := c.Params.Number(name)
	if math.IsInf(float64(float32(value)), 0) {
		return 0, c.refuse("the %s of %s is %g, which float32 cannot hold", name, c.Op, value).WithCure("keep it within ±3.4e38")
	}
	return float32(value), nil
}
