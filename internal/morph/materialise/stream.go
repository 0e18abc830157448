package materialise

import (
	"context"
	"maps"
	"slices"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

const (
	// pieceValues is what one step computes and one call writes. It changes no bits.
	pieceValues = 1 << 19
	// pieceMemory covers a piece's values, its bytes, and the reads behind them.
	pieceMemory = 8 << 20
	// While one tensor waits for the disk or folds a pass, others use the cores. Few enough are under way that what a
	// pass has read is still in the page cache when it is written.
	tensorsAtOnce = 3
	// mostPiecesAtOnce bounds the memory of a tensor's pieces that wait for a slow disk.
	mostPiecesAtOnce = 16
	// A pass of more multiply-adds for each value than heavyWork is a factorisation, which holds memory between steps.
	heavyWork = 32
)

// stream computes tensors and writes them. Every piece has its offset beforehand, so their order does not matter.
type stream struct {
	env  *analysis.Env
	task *progress.Task
	// folder is the subject of errors.
	folder string
}

// writeSmall writes files side by side, so that they share their waits for the disk.
func (s stream) writeSmall(ctx context.Context, files map[string][]byte, pathOf func(name string) string) error {
	const atOnce = 16
	names := slices.Collect(maps.Keys(files))
	return schedule.ForEach(ctx, atOnce, len(names), func(_ context.Context, i int) error {
		content := files[names[i]]
		defer s.task.Add(int64(len(content)))
		return explainWrite(s.folder, writeSynced(pathOf(names[i]), content))
	})
}

// writeShards writes each shard to the path that pathOf gives for its name, and syncs it.
func (s stream) writeShards(ctx context.Context, shards []Shard, pathOf func(name string) string) ([]NonFinite, error) {
	type item struct {
		placed
		file  *shardFile
		found tally
	}
	var items []*item
	for _, shard := range shards {
		file := newShardFile(pathOf(shard.Name), shard)
		defer file.abandon()
		for _, t := range shard.tensors {
			items = append(items, &item{placed: t, file: file})
		}
	}
	var heavy sync.Mutex
	err := schedule.ForEach(ctx, tensorsAtOnce, len(items), func(ctx context.Context, i int) error {
		one := items[i]
		if err := prepare(analysis.WithSubject(ctx, one.Name), one.Tensor.Tensor, &heavy); err != nil {
			return err
		}
		if err := s.writeTensor(ctx, one.placed, one.file, &one.found); err != nil {
			return err
		}
		return explainWrite(s.folder, one.file.tensorIsDone())
	})
	var found []NonFinite
	for _, one := range items {
		if summary := one.found.summary(one.Tensor); summary.count() > 0 {
			found = append(found, summary)
		}
	}
	slices.SortFunc(found, func(a, b NonFinite) int { return text.CompareNaturally(a.Name, b.Name) })
	return found, err
}

// prepare runs the passes of t. Heavy ones take turns.
func prepare(ctx context.Context, t tensor.Tensor, heavy *sync.Mutex) error {
	if tensor.PendingWork(t) > heavyWork*float64(t.Shape().Count()) {
		heavy.Lock()
		defer heavy.Unlock()
	}
	return tensor.Prepare(ctx, t)
}

func (s stream) writeTensor(ctx context.Context, t placed, file *shardFile, found *tally) error {
	shape, bits := t.Tensor.Tensor.Shape(), int64(t.WrittenAs.Bits())
	count, length := shape.Count(), pieceLength(shape, bits)
	encode, err := encoderOf(t.Tensor, found)
	if err != nil {
		return err
	}
	width := min(s.env.Scheduler.Workers(), mostPiecesAtOnce)
	return schedule.ForEach(ctx, width, int(tensor.CeilDiv(count, length)), func(ctx context.Context, i int) error {
		start := int64(i) * length
		piece := tensor.Run(start, min(length, count-start))
		data, release := tensor.Scratch[byte](tensor.CeilDiv(piece.Count()*bits, 8))
		defer release()
		if err := s.env.Scheduler.Step(ctx, pieceMemory, func() error { return encode(ctx, piece, data) }); err != nil {
			return err
		}
		// Outside the step, so that waiting for the disk takes no core.
		if err := file.writeAt(data, t.offset+start*bits/8); err != nil {
			return explainWrite(s.folder, err)
		}
		s.task.Add(int64(len(data)))
		return nil
	})
}

// pieceLength is whole rows where they fit, since lazy tensors compute a box at a time. It is always whole bytes.
func pieceLength(shape tensor.Shape, bits int64) int64 {
	if len(shape) == 0 || bits < 8 {
		return pieceValues
	}
	row := shape[len(shape)-1]
	if row == 0 || row > pieceValues {
		return pieceValues
	}
	return pieceValues / row * row
}
