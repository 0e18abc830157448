package portable

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"tensormorph/internal/ledger"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func keyOf(number int) ledger.Key { return xxh3.Hash128Seed(nil, uint64(number)) }

func parcelOf(number int) ledger.Parcel {
	return ledger.Parcel{Record: []byte{byte(number)}, Frames: [][]byte{{1, byte(number)}, {2, byte(number >> 8)}}}
}

func fileOf(t *testing.T, entries int) []byte {
	weights := Weights{Name: "weights", File: storage.NewMemoryFile("weights", make([]byte, 5000))}
	stamp, err := weights.Stamp(t.Context(), []int64{77})
	testkit.Check(t, err)
	path := filepath.Join(t.TempDir(), "file")
	testkit.Check(t, Write(path, Manifest{Files: []Stamp{stamp}}, func(w *Writer) error {
		for number := range entries {
			w.Add(keyOf(number), parcelOf(number))
		}
		return nil
	}))
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	return content
}

func TestOneEntryCostsOnePage(t *testing.T) {
	r, err := Open(t.Context(), storage.NewMemoryFile("file", fileOf(t, 2000)))
	testkit.Check(t, err)
	parcel, err := r.Parcel(t.Context(), keyOf(1500), 100)
	read := 0
	for i := range r.pages {
		read += len(r.pages[i].lines)
	}
	if err != nil || !reflect.DeepEqual(parcel, parcelOf(1500)) || read > 2*pageEntries {
		t.Errorf("got %v and %v, by reading %d entries", parcel, err, read)
	}
	if _, err := r.Parcel(t.Context(), keyOf(1500), 10); !errors.Is(err, ErrDamaged) {
		t.Errorf("an entry beyond its room gives %v", err)
	}
	if _, err := r.Record(t.Context(), keyOf(2000)); !errors.Is(err, ErrAbsent) {
		t.Errorf("an unknown key gives %v", err)
	}
}

func TestEveryFlipAndEveryCutIsNoticed(t *testing.T) {
	const entries = 3
	whole := fileOf(t, entries)
	isServed := func(content []byte) bool {
		r, err := Open(t.Context(), storage.NewMemoryFile("file", content))
		for number := 0; number < entries && err == nil; number++ {
			_, err = r.Parcel(t.Context(), keyOf(number), 100)
		}
		return err == nil
	}
	if !isServed(whole) {
		t.Fatal("the whole file is refused")
	}
	for at := range whole {
		flipped := slices.Clone(whole)
		if flipped[at] ^= 0x10; isServed(flipped) || isServed(whole[:at]) {
			t.Fatalf("damage at %d of %d passes", at, len(whole))
		}
	}
}

// A checksum keeps out accidents, but a faulty writer seals whatever it has.
func TestASealedManifestMayHoldAnything(t *testing.T) {
	whole := fileOf(t, 3)
	end := len(whole) - trailerSize
	start := end - int(binary.LittleEndian.Uint32(whole[end:]))
	weights := Weights{File: storage.NewMemoryFile("other", make([]byte, 5000))}
	rapid.Check(t, func(rt *rapid.T) {
		manifest := slices.Clone(whole[start : end-checksumSize])
		at := rapid.IntRange(0, len(manifest)-1).Draw(rt, "at")
		manifest = slices.Replace(manifest, at, at+1, binary.AppendUvarint(nil, rapid.Uint64().Draw(rt, "number"))...)
		content := binary.LittleEndian.AppendUint32(seal(slices.Clone(whole[:start]), manifest, manifestSeed), uint32(len(manifest)+checksumSize))
		r, err := Open(t.Context(), storage.NewMemoryFile("file", content))
		if err != nil {
			return
		}
		for _, stamp := range r.Files {
			if _, err := stamp.Compare(t.Context(), weights, 100); err != nil {
				rt.Fatal(err)
			}
		}
		if parcel, err := r.Parcel(t.Context(), keyOf(1), 100); err == nil && !reflect.DeepEqual(parcel, parcelOf(1)) {
			rt.Fatalf("served %v", parcel)
		}
	})
}

func TestPartsGetRunsOfAboutEqualSize(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		sizes := rapid.SliceOfN(rapid.Int64Range(1, 1<<50), 1, 60).Draw(rt, "sizes")
		dealer := Dealer{Parts: rapid.Int64Range(1, MostParts).Draw(rt, "parts")}
		for _, size := range sizes {
			dealer.Total += size
		}
		loads, last := map[int64]int64{}, int64(1)
		for _, size := range sizes {
			part := dealer.Deal(size)
			if loads[part] += size; part < last || part > dealer.Parts || loads[part] > dealer.Total/dealer.Parts+slices.Max(sizes)+1 {
				rt.Fatalf("part %d follows %d, and has %d", part, last, loads[part])
			}
			last = part
		}
	})
}
