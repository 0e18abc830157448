// Package digest reduces the steps of a run block by block, and keeps the blocks. So a longer stretch of steps, or a
// run that has grown, costs only what is new.
package digest

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// A stretch is cut into long blocks, what remains into short ones, and the rest is not kept.
const (
	longBlock  = 256
	shortBlock = 16
	// stepMemory is about what the records of a large model's step take.
	stepMemory = 8 << 20
)

// Source reads a step by its number.
type Source func(ctx context.Context, number int64) (*tmrun.Recorded, error)

// Reduction says how steps become a T, which encoding/gob must be able to save.
type Reduction[T any] struct {
	// Label names the job. Key holds all that a block depends on besides its steps, a version of the method included.
	Label, Key string
	Add        func(ctx context.Context, block *T, step *tmrun.Recorded) error
}

// Each hands visit the blocks of the steps, in order. Nobody may change a block. Many steps make a job.
func Each[T any](
	ctx context.Context, env *analysis.Env, read Source, steps []int64, reduction Reduction[T], visit func(*T),
) error {
	blocks := cut(steps)
	work := func(ctx context.Context, advance func(int64)) error {
		// Only one block for each core is held at a time.
		width := env.Scheduler.Workers()
		for first := 0; first < len(blocks); first += width {
			reduced := make([]*T, min(width, len(blocks)-first))
			err := schedule.ForEach(ctx, width, len(reduced), func(ctx context.Context, i int) (err error) {
				reduced[i], err = reduction.recall(ctx, env, read, blocks[first+i])
				advance(int64(len(blocks[first+i])))
				return err
			})
			if err != nil {
				return err
			}
			for _, block := range reduced {
				visit(block)
			}
		}
		return nil
	}
	if len(steps) < longBlock {
		return work(ctx, func(int64) {})
	}
	return env.Job(ctx, reduction.Label, int64(len(steps)), func(ctx context.Context, task *progress.Task) error {
		return work(ctx, task.Add)
	})
}

func cut(steps []int64) (blocks [][]int64) {
	for _, size := range []int{longBlock, shortBlock} {
		for ; len(steps) >= size; steps = steps[size:] {
			blocks = append(blocks, steps[:size])
		}
	}
	if len(steps) > 0 {
		blocks = append(blocks, steps)
	}
	return blocks
}

// recall knows a block by its last step, since a file only grows.
func (r Reduction[T]) recall(ctx context.Context, env *analysis.Env, read Source, steps []int64) (*T, error) {
	if len(steps) < shortBlock {
		return r.reduce(ctx, env, read, steps)
	}
	last, err := read(ctx, steps[len(steps)-1])
	if err != nil {
		return nil, err
	}
	of := tensor.Identity{Source: last.Source, Key: last.Data.Identity()}
	return analysis.Cached(ctx, env, of, fmt.Sprint(r.Key, " ", len(steps)), func(ctx context.Context) (*T, error) {
		return r.reduce(ctx, env, read, steps)
	})
}

func (r Reduction[T]) reduce(ctx context.Context, env *analysis.Env, read Source, steps []int64) (*T, error) {
	block := new(T)
	for _, number := range steps {
		err := env.Scheduler.Step(ctx, stepMemory, func() error {
			step, err := read(ctx, number)
			if err != nil {
				return err
			}
			return r.Add(ctx, block, step)
		})
		if err != nil {
			return nil, err
		}
	}
	return block, nil
}
