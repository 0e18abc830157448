package measure_test

import (
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestAnotherRunReadsNoValues(t *testing.T) {
	s, root := newSample(3, tensor.BF16, tensor.BF16, 2, 130, 140), t.TempDir()
	first := build(t, newStore(root, 2), s.Operands)
	s.bytesRead()

	store := newStore(root, 2)
	if known, found := store.Lookup(s.Operands); !found || known != first || build(t, store, s.Operands) != first {
		t.Errorf("the cache gives %+v, want %+v", known, first)
	}
	checkTiles(t, store, s, 1)
	if read := s.bytesRead(); read > 0 {
		t.Errorf("%d bytes were read again", read)
	}

	rewritten := sideOf("rewritten", tensor.BF16, s.A.Shape(), s.valuesB)
	for name, other := range map[string]measure.Operands{
		"swapped sides":  {A: s.B, B: s.A, Layout: s.Layout},
		"another A":      {A: rewritten, B: s.B, Layout: s.Layout},
		"another B":      {A: s.A, B: rewritten, Layout: s.Layout},
		"another layout": {A: s.A, B: s.B, Layout: tensor.KernelLayout(s.A.Shape())},
	} {
		if _, found := store.Lookup(other); found {
			t.Errorf("the cache answers for %s", name)
		}
	}
}

func TestAnInterruptedPassResumes(t *testing.T) {
	s, root := newSample(3, tensor.F32, tensor.F32, 4, 64, 64), t.TempDir()
	size := s.B.Cost().Bytes
	s.b.file.failFrom = size / 4 * 3
	if _, err := newStore(root, 1).Build(t.Context(), s.Operands, nil); err == nil {
		t.Fatal("the pass outlived a failed read")
	}
	s.b.file.failFrom = size
	s.bytesRead()

	store := newStore(root, 1)
	if _, found := store.Lookup(s.Operands); found {
		t.Error("three matrices of four count as the whole")
	}
	wantPair(t, "the total", build(t, store, s.Operands), s.total())
	if read := s.bytesRead(); read != 2*size/4 {
		t.Errorf("%d bytes were read, want those of one matrix of each side", read)
	}
}

func TestDamageIsMeasuredAgain(t *testing.T) {
	s := newSample(3, tensor.F32, tensor.BF16, 130, 140)
	for _, name := range []string{"totals.tmpair", "tiles.tmpair"} {
		for how, damage := range map[string]func([]byte) []byte{
			"emptied":   func([]byte) []byte { return nil },
			"cut short": func(data []byte) []byte { return data[:len(data)-1] },
			"with a flipped bit": func(data []byte) []byte {
				data[len(data)-20] ^= 1
				return data
			},
		} {
			root := t.TempDir()
			build(t, newStore(root, 1), s.Operands)
			paths, err := filepath.Glob(filepath.Join(root, "*", name))
			testkit.Check(t, err)
			data, err := os.ReadFile(paths[0])
			testkit.Check(t, err)
			testkit.Write(t, paths[0], damage(data))

			for _, mustRead := range []bool{true, false} {
				s.bytesRead()
				store := newStore(root, 1)
				wantPair(t, "the total", build(t, store, s.Operands), s.total())
				checkTiles(t, store, s, 0)
				if read := s.bytesRead(); (read > 0) != mustRead {
					t.Errorf("%s %s: %d bytes were read, and the first run after it = %v", name, how, read, mustRead)
				}
			}
		}
	}
}

func TestAnUnwritableCacheCostsOnlyTime(t *testing.T) {
	s, root := newSample(3, tensor.F32, tensor.F32, 130, 140), filepath.Join(t.TempDir(), "a file")
	testkit.Write(t, root, nil)
	store := newStore(root, 1)
	wantPair(t, "the total", build(t, store, s.Operands), s.total())
	checkTiles(t, store, s, 0)
	if _, found := store.Lookup(s.Operands); !found || store.WriteError() == nil {
		t.Errorf("known = %v, write error = %v", found, store.WriteError())
	}
}
