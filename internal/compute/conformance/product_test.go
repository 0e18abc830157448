package conformance

import (
	"slices"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// crampedDriver declares buffers of two tiles of a product, once it is tight.
type crampedDriver struct {
	device.Driver
	isTight bool
}

func (c *crampedDriver) Info() device.Info {
	info := c.Driver.Info()
	if c.isTight {
		info.LargestBuffer = 2 * 64 * 64 * 4
	}
	return info
}

// Small buffers cut the first product into panels, and the second one's inner dimension into launches.
func TestAProductsBitsDoNotDependOnHowItIsCut(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, driver device.Driver) {
		for _, size := range [][3]int{{65, 20, 130}, {3, 2050, 5}} {
			rows, inner, cols := size[0], size[1], size[2]
			left := factorIn(pattern{"", rows, inner, false, weights}, tensor.BF16, 1, false)
			right := factorIn(pattern{"", inner, cols, false, weights}, tensor.F32, 2, false)
			var products [2][]float32
			for i := range products {
				cramped := &crampedDriver{Driver: driver}
				backend, sum := device.New(cramped), compute.NewMatrix[float32](rows, cols)
				testkit.Check(t, left.resident(backend, func(a accelerator.View) error {
					return right.resident(backend, func(b accelerator.View) error {
						cramped.isTight = i == 1
						return backend.MultiplyAdd(sum, accelerator.Operand{View: a}, accelerator.Operand{View: b})
					})
				}))
				testkit.Check(t, judgeCell(sum.At(rows-1, cols-1), 0, left.matrix, right.matrix, rows-1, cols-1))
				products[i] = sum.Data
			}
			if !slices.Equal(products[0], products[1]) {
				t.Errorf("cutting changes a product of %v", size)
			}
		}
	})
}
