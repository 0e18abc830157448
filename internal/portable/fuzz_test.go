package portable

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"

	"tensormorph/internal/ledger"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzFile seals a frame, a page and a manifest as a writer would. The first two lie at fixed offsets, which a change
// in their lengths does not move.
func FuzzFile(f *testing.F) {
	const frameAt, pageAt = 16, 128
	k, weights := keyOf(1), Weights{Name: "weights", File: storage.NewMemoryFile("weights", make([]byte, 5000))}
	stamp, err := weights.Stamp(f.Context(), []int64{77, 4990})
	testkit.Check(f, err)
	line := ledger.AppendCounts(ledger.AppendRun(nil, []byte("record")), frameAt, 1, int64(len("frame")+checksumSize))
	page := ledger.AppendRun(ledger.AppendKey(nil, k), line)
	manifest := Manifest{Figures: "TMIDX 2", Files: []Stamp{stamp}, Part: Part{Number: 1, Count: 2}}
	f.Add([]byte("frame"), page, manifest.encode([]storage.Span{{Offset: pageAt, Length: int64(len(page) + checksumSize)}}), uint8(0))
	f.Fuzz(func(t *testing.T, frame, page, manifest []byte, lost uint8) {
		content := make([]byte, pageAt)
		copy(content, versionLine())
		copy(content[frameAt:], seal(nil, frame, frameSeed(k, 0)))
		content = seal(seal(content, page, pageSeed(0)), manifest, manifestSeed)
		content = binary.LittleEndian.AppendUint32(content, uint32(len(manifest)+checksumSize))
		content = content[:max(0, len(content)-int(lost))]
		fuzzkit.LimitMemory(t, len(content))
		isRefusal := func(err error) bool {
			if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrAbsent) {
				t.Fatalf("not one of the reasons: %v", err)
			}
			return err != nil
		}
		r, err := Open(t.Context(), storage.NewMemoryFile("file", content))
		if isRefusal(err) {
			return
		}
		r.CameWith(weights)
		for i := range r.Files {
			_, err := r.Files[i].Compare(t.Context(), weights, 4)
			testkit.Check(t, err)
		}
		parcel, err := r.Parcel(t.Context(), k, 1<<20)
		if isRefusal(err) {
			return
		}
		for number, want := range parcel.Frames {
			if got, err := r.Frame(t.Context(), k, number, 1<<20); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("frame %d is %q in the parcel, and %q alone (%v)", number, want, got, err)
			}
		}
	})
}
