package ggml

import (
	"strconv"

	"tensormorph/internal/tensor"
)

// levelsOf lists what a code can stand for, before it is scaled.
func levelsOf(c coding) []float32 {
	var count int
	switch c := c.(type) {
	case linear:
		count = 1 << c.width()
	case signedBytes:
		count = 1 << c.width()
	case tabled:
		count = len(c.levels)
	case ternary:
		count = 3
	case vector:
		count = 2 << signBit
	}
	return tabulate(count, c.level)
}

// limits is tensor.Grouping's. Codes that choose several levels at once have no outermost one.
func (p *packed) limits() func() [2]tensor.Tensor {
	if _, isVector := p.coding.(vector); isVector {
		return nil
	}
	return func() (limits [2]tensor.Tensor) {
		for end, level := range tensor.LimitsOfLevels(levelsOf(p.coding)) {
			spread := func(d *decoder, b *batch, dst []float32, blocks []byte) { d.spreadLevel(b, dst, blocks, level) }
			limits[end] = tensor.NewComputed(p.recipe("limit "+strconv.Itoa(end), stage{tensor.F32, p.BlockValues, spread}))
		}
		return limits
	}
}

// spreadLevel gives each value what one level stands for in its group.
func (d *decoder) spreadLevel(b *batch, dst []float32, blocks []byte, level float32) {
	scales, biases := b.scales[:len(dst)/d.groupValues], b.biases[:len(dst)/d.groupValues]
	d.scales(b, scales, blocks)
	if clear(biases); d.biases != nil {
		d.biases(b, biases, blocks)
	}
	for group, scale := range scales {
		value, values := float32(level*scale)+biases[group], dst[group*d.groupValues:][:d.groupValues]
		for i := range values {
			values[i] = value
		}
	}
}
