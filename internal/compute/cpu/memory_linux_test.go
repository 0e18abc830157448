package cpu

import (
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestNothingOutsideTheBlockIsTouched(t *testing.T) {
	const room = 1 << 20
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, page+room+page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	testkit.Check(t, err)
	defer func() { testkit.Check(t, unix.Munmap(memory)) }()
	fenced := memory[page:][:room]
	widths := []int{1, 3, 31, 32, 33, 64, 127, 128, 129, 160, 576}
	if !testing.Short() {
		widths = append(widths, 2048, 2049, 4544)
	}

	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		for _, cols := range widths {
			block := newBlock(dtype, shape{rows: 1 + random.IntN(9), cols: cols, gap: random.IntN(5)}, weights(random))
			data := block.Data
			for _, start := range []int{0, room - len(data)} {
				block.Data = fenced[start:][:len(data)]
				testkit.Check(t, unix.Mprotect(fenced, unix.PROT_READ|unix.PROT_WRITE))
				copy(block.Data, data)
				testkit.Check(t, unix.Mprotect(fenced, unix.PROT_READ))
				check(t, "fenced weights", block)
				if dtype != tensor.F64 {
					testkit.Check(t, coarseningFault(block, random.IntN(4), random.IntN(7)))
				}
				for _, otherType := range testedTypes() {
					other := newBlock(otherType, shape{rows: block.Rows, cols: cols}, weights(random))
					checkPair(t, "a fenced A", block, other)
					checkPair(t, "a fenced B", other, block)
				}
			}
		}
	})
}
