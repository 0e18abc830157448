package cpu

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"testing"

	"golang.org/x/sys/unix"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// panicOf returns what work panics with while memory faults are panics, or nil. While the frames that panicked are still
// there, it checks that the runtime can find its way back through them.
func panicOf(t *testing.T, work func()) (recovered any) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		recovered = recover()
		if stack := debug.Stack(); !bytes.Contains(stack, []byte("testing.tRunner")) {
			t.Errorf("the stack ends early:\n%s", stack)
		}
	}()
	work()
	return nil
}

// cutShort maps a file of the block's bytes, and then takes the last two thirds of the file away.
func cutShort(t *testing.T, block compute.Block) compute.Block {
	path := filepath.Join(t.TempDir(), "weights")
	testkit.Check(t, os.WriteFile(path, block.Data, 0o600))
	file, err := os.Open(path)
	testkit.Check(t, err)
	block.Data, err = unix.Mmap(int(file.Fd()), 0, len(block.Data), unix.PROT_READ, unix.MAP_SHARED)
	testkit.Check(t, err)
	t.Cleanup(func() { testkit.Check(t, unix.Munmap(block.Data)) })
	testkit.Check(t, file.Close())
	testkit.Check(t, os.Truncate(path, int64(len(block.Data)/3)))
	return block
}

func TestFileCutShortUnderItsMappingIsRecoverable(t *testing.T) {
	forEachDType(t, func(t *testing.T, dtype tensor.DType, random *rand.Rand) {
		// The first width is read in place, and the second is copied first. Both blocks span several pages of 64 KiB.
		for _, s := range []shape{{rows: 20, cols: 256, gap: 8192}, {rows: 20, cols: 125, gap: 8192}} {
			whole := newBlock(dtype, s, weights(random))
			cut, tiles := cutShort(t, whole), make([]stats.Pair, tilesIn(s.cols))
			// The panic is held to that of a plain read, since QEMU leaves the address out of a bus error.
			want, isFault := panicOf(t, func() { runtime.KeepAlive(bytes.Clone(cut.Data)) }).(runtime.Error)
			if !isFault {
				t.Fatal("the whole file could still be read")
			}
			for _, backend := range backends() {
				works := map[string]func(){
					"a summary":         func() { summarise(backend, cut) },
					"a comparison of A": func() { backend.Compare(cut, whole, tiles) },
					"a comparison of B": func() { backend.Compare(whole, cut, tiles) },
				}
				if dtype != tensor.F64 {
					works["a fine level"] = func() { backend.Coarsen(cut, 1, 1, newLevel(cut, 1, 1)) }
				}
				for name, work := range works {
					got, _ := panicOf(t, work).(runtime.Error)
					if reflect.TypeOf(got) != reflect.TypeOf(want) || got.Error() != want.Error() {
						t.Errorf("%s: %s ended in %v, want a memory fault", backend.Name(), name, got)
					}
				}
			}
			check(t, "the call after a fault", whole)
			checkPair(t, "the call after a fault", whole, whole)
		}
	})
}
