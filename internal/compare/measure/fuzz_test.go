package measure_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/ledger"
	"tensormorph/internal/metric"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// cargo is what a part or a published index holds of one matrix.
type cargo interface {
	Export(ctx context.Context) (ledger.Parcel, error)
	Check(parcel ledger.Parcel) error
	Import(ctx context.Context, parcel ledger.Parcel) error
}

// FuzzParcel takes the payloads of an index's files and of a pair's, as another machine might send them.
func FuzzParcel(f *testing.F) {
	s := newSample(1, tensor.F32, tensor.F32, 3, 130)
	matrix := tensor.Matrix{Tensor: s.A, Layout: s.Layout}
	scheduler, backend := schedule.New(1, 64<<20), placement.On(cpu.New())
	tiles, pairs := index.New(f.TempDir(), scheduler, backend), newStore(f.TempDir(), 1)
	ofIndex, ofPair := tiles.EntryOf(matrix), pairs.EntryOf(s.Operands, 0)
	for _, entry := range []cargo{ofIndex, ofPair} {
		parcel, err := entry.Export(f.Context())
		testkit.Check(f, err)
		f.Add(parcel.Record, parcel.Frames[0], parcel.Frames[len(parcel.Frames)-1])
	}
	f.Fuzz(func(t *testing.T, record, first, second []byte) {
		fuzzkit.LimitMemory(t, len(record)+len(first)+len(second))
		takes := func(entry cargo, frames ...[]byte) bool {
			parcel := ledger.Parcel{Record: record, Frames: frames}
			return entry.Check(parcel) == nil && entry.Import(t.Context(), parcel) == nil
		}
		if takes(ofIndex, first, second) {
			profile, _ := tiles.Lookup(s.A, s.Layout)
			_, badNorms := tiles.Norms(t.Context(), matrix)
			top, badLevel := tiles.Level(t.Context(), matrix, 40)
			testkit.Check(t, errors.Join(badNorms, badLevel))
			profile.Merge(&stats.Profile{Summary: top.Blocks[0]})
			encodeFigures(t, &metric.Subject{Profile: &profile, IsMatrix: true})
		}
		if takes(ofPair, first) {
			grid, err := pairs.Tiles(t.Context(), s.Operands, 0)
			testkit.Check(t, err)
			for _, pair := range grid.Blocks {
				encodeFigures(t, &metric.Subject{Pair: &pair, IsMatrix: true})
			}
		}
	})
}

func encodeFigures(t *testing.T, subject *metric.Subject) {
	for _, figure := range metric.All() {
		_, err := json.Marshal(figure.Of(subject))
		testkit.Check(t, err)
	}
}
