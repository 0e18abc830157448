package ggml

import (
	"sync"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

const (
	// batchValues are decoded together, stage by stage. Their codes and tables stay in the first-level cache.
	batchValues = 4096
	// smallestGroup is the fewest values that share a scale.
	smallestGroup = 16
	largestBlock  = 256
)

// batch is the room in which the stages work.
type batch struct {
	codes                        [batchValues / 8]uint64
	numbers                      [batchValues / 4]uint32
	scales, biases, blockFactors [mostGroups]float32
	// subCodes has room to spare, which lets a kernel unpack the last block too.
	subCodes [2 * mostGroups]byte
	// spare takes a block of which only a part is wanted.
	spare [largestBlock]float32
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (t *Type) batchBlocks() int { return batchValues / t.BlockValues }

// decoder is a block type, compiled.
type decoder struct {
	unpack unpacker
	expander
	codes          *unpack.Levels // as their plane shows them
	scales, biases reader
	groupValues    int // those that share a scale
}

var decoders = lazyDecoders()

func lazyDecoders() map[*Type]func() *decoder {
	lazy := map[*Type]func() *decoder{}
	for _, t := range types {
		lazy[t] = sync.OnceValue(t.compile)
	}
	return lazy
}

func (t *Type) compile() *decoder {
	d := &decoder{unpack: t.coding.unpacker(t), scales: t.scale.reader(t), groupValues: t.BlockValues / t.scale.perBlock()}
	if t.bias != nil {
		d.biases = t.bias.reader(t)
	}
	_, shown := t.coding.codes()
	levels := levelsOf(t.coding)
	d.expander, d.codes = newExpander(levels), unpack.NewLevels(tabulate(len(levels), shown))
	return d
}

// stage is a kind of number that a block decodes to, so many to a block.
type stage struct {
	dtype    tensor.DType
	perBlock int
	// read fills dst from as many whole blocks as it has room for, which are at most a batch.
	read func(d *decoder, b *batch, dst []float32, blocks []byte)
}

func (d *decoder) readValues(b *batch, dst []float32, blocks []byte) {
	codes, groups := b.codes[:len(dst)/8], len(dst)/d.groupValues
	d.unpack(b, codes, blocks)
	scales, biases := b.scales[:groups], noBiases
	d.scales(b, scales, blocks)
	if d.biases != nil {
		biases = b.biases[:groups]
		d.biases(b, biases, blocks)
	}
	d.expand(dst, b.codeBytes()[:], scales, biases, d.groupValues)
}

func (d *decoder) readCodes(b *batch, dst []float32, blocks []byte) {
	d.unpack(b, b.codes[:len(dst)/8], blocks)
	d.codes.LookUp(dst, b.codeBytes()[:])
}

func (d *decoder) readScales(b *batch, dst []float32, blocks []byte) { d.scales(b, dst, blocks) }

// spreadScales repeats each scale for the values that share it.
func (d *decoder) spreadScales(b *batch, dst []float32, blocks []byte) {
	scales := b.scales[:len(dst)/d.groupValues]
	d.scales(b, scales, blocks)
	for i := range dst {
		dst[i] = scales[i/d.groupValues]
	}
}

func (d *decoder) readBiases(b *batch, dst []float32, blocks []byte) { d.biases(b, dst, blocks) }
