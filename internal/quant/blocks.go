package quant

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"tensormorph/internal/tensor"
)

// groupsOf is the blocks of a scheme with a scale for every size values of a row.
func groupsOf(shape tensor.Shape, size int64) []int64 {
	return withLast(slices.Repeat(tensor.Shape{1}, len(shape)), size)
}

// describeBlocks finishes a scheme whose scales have the axes of its values.
func (m *module) describeBlocks(scheme *Scheme, codes string) (err error) {
	if scheme.Scales.Stored == nil {
		return errors.New("its scales are missing")
	}
	m.detail = codes + ", with a scale"
	if scheme.Zeros.Stored != nil {
		m.detail += " and a zero point"
	} else if m.config.wantsZeros() {
		return errors.New("its zero points are missing")
	}
	grid := scheme.Scales.values().Shape()
	if scheme.Groups.Stored != nil {
		if len(grid) == 0 || !slices.Equal(grid, withLast(m.shape, last(grid))) {
			return m.misfit(grid)
		}
		scheme.Blocks = groupsOf(m.shape, 0)
		m.detail += fmt.Sprintf(" for each of a row's %d groups, chosen by an index", last(grid))
		return nil
	}
	if len(m.shape) == 2 && len(grid) == 4 && grid[1] == 1 && grid[3] == 1 {
		grid = tensor.Shape{grid[0], grid[2]} // ModelOpt keeps an axis for each side of a block
	}
	scheme.Blocks, err = m.findBlocks(grid)
	m.detail += " for " + blocksInWords(scheme.Blocks)
	return err
}

func (m *module) misfit(scales tensor.Shape) error {
	return fmt.Errorf("scales of %s do not fit values of %s", scales, m.shape)
}

// findBlocks works out which values share each scale: as the config says, if that fits, or else from the shapes.
func (m *module) findBlocks(scales tensor.Shape) ([]int64, error) {
	if scales.Count() == 1 {
		return nil, nil
	}
	rank := len(m.shape)
	if len(scales) > rank || len(scales) < rank && !slices.Equal(scales, m.shape[:len(scales)]) {
		return nil, m.misfit(scales)
	}
	blocks := make([]int64, rank)
	for axis, count := range scales {
		switch size := m.shape[axis]; {
		case count == size:
			blocks[axis] = 1
		case count < 1 || count > size || axis < rank-2 && count > 1:
			return nil, m.misfit(scales)
		case count > 1:
			if blocks[axis] = m.blockSize(size, count, axis == rank-1); blocks[axis] == 0 {
				m.cure = wantConfig
				return nil, fmt.Errorf("the size of its blocks does not follow from scales of %s", scales)
			}
		}
	}
	return blocks, nil
}

// blockSize is the size of count blocks that cover an axis, or 0. Edge blocks may be partial, so several may fit.
func (m *module) blockSize(size, count int64, alongRows bool) int64 {
	var stated []int64
	for _, weights := range m.config.weights {
		block := weights.rows
		if alongRows {
			block = weights.cols
		}
		if block > 0 && tensor.CeilDiv(size, block) == count && !slices.Contains(stated, block) {
			stated = append(stated, block)
		}
	}
	if len(stated) == 1 {
		return stated[0]
	}
	block := int64(1) << bits.Len64(uint64(tensor.CeilDiv(size, count)-1)) // the only power of two that can fit
	switch {
	case block*count == size:
		return block
	case tensor.CeilDiv(size, block) == count:
	case size%count == 0:
		block = size / count
	default:
		return 0
	}
	m.assumption = fmt.Sprintf("no config gives the size of its blocks, so %d values with %d scales are read in blocks of %d",
		size, count, block)
	return block
}

// blocksInWords finishes "a scale for…".
func blocksInWords(blocks []int64) string {
	if len(blocks) < 2 {
		return "the whole tensor"
	}
	switch rows, cols := blocks[len(blocks)-2], last(blocks); {
	case rows == 0 && cols == 0:
		return "each matrix"
	case rows == 1 && cols == 0:
		return "each row"
	case rows == 1:
		return fmt.Sprintf("each group of %d", cols)
	case rows == 0 && cols == 1:
		return "each column"
	case rows == 0:
		return fmt.Sprintf("every %d columns", cols)
	case cols == 0:
		return fmt.Sprintf("every %d rows", rows)
	default:
		return fmt.Sprintf("each block of %d × %d", rows, cols)
	}
}
