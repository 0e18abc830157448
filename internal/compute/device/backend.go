package device

import (
	"errors"
	"fmt"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

const (
	// largestBlock keeps counts of values, and kernels' indexes, within 31 bits.
	largestBlock = 2<<30 - 16
	// stagingBytes is how much of a block is repacked for one write.
	stagingBytes = 4 << 20
)

var kernelTypes = []tensor.DType{tensor.BF16, tensor.F16, tensor.F32}

// Backend is an accelerator.Backend and an accelerator.Copier.
type Backend struct {
	driver   Driver
	blocks   map[accelerator.Handle]resident
	uploaded accelerator.Handle
	// scratch is kept between calls, since allocating costs more than a launch.
	scratch [MostBuffers]room
	fetched int
}

// resident is a block on the device. Its rows are padded with zeros.
type resident struct {
	buffer     Buffer
	dtype      tensor.DType
	rows, cols int
	pitch      int // in bytes, a multiple of 16
}

type room struct {
	buffer Buffer
	bytes  int64
}

// New takes over a driver.
func New(driver Driver) *Backend {
	return &Backend{driver: driver, blocks: map[accelerator.Handle]resident{}}
}

// Describe declares every operation on every type.
func (b *Backend) Describe() accelerator.Description {
	info := b.driver.Info()
	kernels := map[accelerator.Operation][]tensor.DType{}
	for _, operation := range accelerator.Operations {
		kernels[operation] = kernelTypes
	}
	return accelerator.Description{
		Name: info.Name, Device: info.Device, Driver: info.Driver, Software: info.Software,
		Memory: info.Memory, LargestBlock: min(info.LargestBuffer, largestBlock), Kernels: kernels,
	}
}

// Upload copies a block to the device.
func (b *Backend) Upload(block compute.Block) (accelerator.Handle, error) {
	description, bytes := b.Describe(), accelerator.ResidentBytes(block)
	if !description.Has(accelerator.Statistics, block.DType) || bytes == 0 || bytes > description.LargestBlock {
		return 0, fmt.Errorf("a block of %d × %d %s: %w", block.Rows, block.Cols, block.DType, accelerator.ErrNoKernel)
	}
	buffer, err := b.driver.Alloc(bytes)
	if err != nil {
		return 0, err
	}
	held := resident{buffer, block.DType, block.Rows, block.Cols, int(bytes) / block.Rows}
	if err := b.write(held, block); err != nil {
		return 0, errors.Join(err, b.driver.Free(buffer))
	}
	b.uploaded++
	b.blocks[b.uploaded] = held
	return b.uploaded, nil
}

func (b *Backend) write(to resident, block compute.Block) error {
	rowBytes := block.Cols * block.DType.Bits() / 8
	if block.Pitch == rowBytes && to.pitch == rowBytes {
		return b.driver.Write(to.buffer, 0, block.Data[:block.Rows*rowBytes])
	}
	height := min(max(stagingBytes/to.pitch, 1), block.Rows)
	staging := make([]byte, height*to.pitch)
	for first := 0; first < block.Rows; first += height {
		rows := min(height, block.Rows-first)
		for row := range rows {
			copy(staging[row*to.pitch:], block.Data[(first+row)*block.Pitch:][:rowBytes])
		}
		if err := b.driver.Write(to.buffer, int64(first*to.pitch), staging[:rows*to.pitch]); err != nil {
			return err
		}
	}
	return nil
}

// Free releases a block.
func (b *Backend) Free(block accelerator.Handle) error {
	held, found := b.blocks[block]
	if !found {
		return fmt.Errorf("block %d is not resident", block)
	}
	delete(b.blocks, block)
	return b.driver.Free(held.buffer)
}

// Copy overwrites one block with another.
func (b *Backend) Copy(to, from accelerator.Handle) error {
	target, source := b.blocks[to], b.blocks[from]
	bytes := int64(source.rows * source.pitch)
	if bytes == 0 || bytes != int64(target.rows*target.pitch) {
		return fmt.Errorf("blocks %d and %d are not resident and of one size", to, from)
	}
	if err := b.driver.Copy(target.buffer, source.buffer, bytes); err != nil {
		return err
	}
	return b.driver.Read(target.buffer, 0, make([]byte, wordBytes))
}

// Fetched is how many boxes have been read back for the CPU to redo.
func (b *Backend) Fetched() int { return b.fetched }

// Close releases the device, and with it every block.
func (b *Backend) Close() error { return b.driver.Close() }

// reserve returns the scratch buffer of that number, with at least that many bytes of no certain content.
func (b *Backend) reserve(number int, bytes int64) (Buffer, error) {
	kept := &b.scratch[number]
	if kept.bytes >= bytes {
		return kept.buffer, nil
	}
	if bytes > b.driver.Info().LargestBuffer {
		return 0, fmt.Errorf("results of %d bytes: %w", bytes, accelerator.ErrNoKernel)
	}
	if kept.bytes > 0 {
		kept.bytes = 0
		if err := b.driver.Free(kept.buffer); err != nil {
			return 0, err
		}
	}
	buffer, err := b.driver.Alloc(bytes)
	if err == nil {
		*kept = room{buffer, bytes}
	}
	return buffer, err
}
