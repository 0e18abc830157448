package placement_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// The usual piece of these tests, and what it costs. Only these costs move the clock.
const (
	side       = 256
	pieceBytes = 4 * side * side

	readTime   = 2 * time.Millisecond
	kernelTime = 10 * time.Millisecond
	deviceTime = 2 * time.Millisecond
	uploadTime = 25 * time.Millisecond
)

type clock struct{ passed atomic.Int64 }

func (c *clock) now() time.Time             { return time.Unix(1, c.passed.Load()) }
func (c *clock) advance(time time.Duration) { c.passed.Add(int64(time)) }

// slowCPU takes kernelTime for any statistics.
type slowCPU struct {
	compute.Backend
	clock *clock
}

func (s slowCPU) Summarise(block compute.Block, out compute.BlockStats) {
	s.clock.advance(kernelTime)
	s.Backend.Summarise(block, out)
}

// matrix is a Source of normal values, which counts its loans.
type matrix struct {
	block    compute.Block
	name     compute.Name
	clock    *clock
	readTime time.Duration
	loans    atomic.Int64
}

func (m *matrix) Name() compute.Name  { return m.name }
func (m *matrix) DType() tensor.DType { return m.block.DType }

func (m *matrix) Lend(_ context.Context, box tensor.Box, use func(compute.Block) error) error {
	m.loans.Add(1)
	m.clock.advance(m.readTime)
	return use(m.block.Cut(int(box.Row), int(box.Col), int(box.Rows), int(box.Cols)))
}

func (m *matrix) whole() placement.Piece {
	return placement.Piece{Source: m, Box: tensor.Box{Rows: int64(m.block.Rows), Cols: int64(m.block.Cols)}}
}

// standIn is a device that runs the CPU's kernels on copies, and declares costs.
type standIn struct {
	description accelerator.Description
	// before runs ahead of each upload and kernel, and its error is the call's.
	before func(call string) error

	blocks   map[accelerator.Handle]compute.Block
	uploads  int
	held     int64
	mostHeld int64
	isClosed bool
}

func newStandIn(name string) *standIn {
	s := &standIn{blocks: map[accelerator.Handle]compute.Block{}, before: func(string) error { return nil }}
	s.description = accelerator.Description{
		Name: name, Memory: 1 << 30, LargestBlock: 1 << 30, Kernels: map[accelerator.Operation][]tensor.DType{},
		Costs: accelerator.Costs{
			Upload: accelerator.Cost{PerCall: uploadTime.Seconds()}, Operations: map[accelerator.Operation]accelerator.Cost{},
		},
	}
	for _, operation := range accelerator.Operations {
		s.description.Kernels[operation] = []tensor.DType{tensor.F32}
		s.description.Costs.Operations[operation] = accelerator.Cost{PerCall: deviceTime.Seconds()}
	}
	return s
}

func (s *standIn) Describe() accelerator.Description { return s.description }

func (s *standIn) Upload(block compute.Block) (accelerator.Handle, error) {
	if err := s.before("upload"); err != nil {
		return 0, err
	}
	if accelerator.ResidentBytes(block) > s.description.LargestBlock {
		return 0, errors.New("the block is too large")
	}
	s.uploads++
	block.Data = slices.Clone(block.Data)
	s.blocks[accelerator.Handle(s.uploads)] = block
	s.held += accelerator.ResidentBytes(block)
	s.mostHeld = max(s.mostHeld, s.held)
	return accelerator.Handle(s.uploads), nil
}

func (s *standIn) Free(handle accelerator.Handle) error {
	block, found := s.blocks[handle]
	if !found {
		return errors.New("the block is not resident")
	}
	s.held -= accelerator.ResidentBytes(block)
	delete(s.blocks, handle)
	return nil
}

func (s *standIn) at(view accelerator.View) compute.Block {
	if view.Col%accelerator.ColumnAlignment != 0 {
		panic("the view is not aligned")
	}
	return s.blocks[view.Block].Cut(view.Row, view.Col, view.Rows, view.Cols)
}

func (s *standIn) Summarise(view accelerator.View, level int, out compute.BlockStats) error {
	if err := s.before("kernel"); err != nil {
		out.Tiles[0].Finite, out.RowSquares[0] = -1, -1
		return err
	}
	if level == 0 {
		cpu.New().Summarise(s.at(view), out)
		return nil
	}
	whole := &out.Tiles[0]
	out.Tiles = statsFor(tensor.Box{Rows: int64(view.Rows), Cols: int64(view.Cols)}).Tiles
	cpu.New().Summarise(s.at(view), out)
	*whole = merged(out.Tiles)
	return nil
}

func (s *standIn) Compare(a, b accelerator.View, tiles []stats.Pair) error {
	cpu.New().Compare(s.at(a), s.at(b), tiles)
	return s.before("kernel")
}

func (s *standIn) Coarsen(view accelerator.View, rowLevel, colLevel int, out compute.Level) error {
	cpu.New().Coarsen(s.at(view), rowLevel, colLevel, out)
	return s.before("kernel")
}

func (s *standIn) Round(view accelerator.View, rounding accelerator.Rounding) (accelerator.Loss, error) {
	return quantise.LinesIn(s.at(view), rounding.Down).Losses(rounding)[0], s.before("kernel")
}

func (s *standIn) MultiplyAdd(sum compute.Matrix[float32], left, right accelerator.Operand) error {
	if err := s.before("kernel"); err != nil {
		return err
	}
	factor := func(operand accelerator.Operand) compute.Matrix[float32] {
		m := valuesOf(s.at(operand.View))
		if operand.Transposed {
			return m.T()
		}
		return m
	}
	cpu.New().MultiplyAdd32(sum, factor(left), factor(right))
	return nil
}

func (s *standIn) Close() error {
	s.isClosed = true
	return nil
}

// rig is an engine with stand-ins and a clock of its own.
type rig struct {
	*placement.Engine
	t      *testing.T
	clock  *clock
	starts atomic.Int64
	seeds  uint64

	mu    sync.Mutex
	notes []string
}

func newDormantRig(t *testing.T, options placement.Options, devices ...*standIn) *rig {
	r := &rig{t: t, clock: new(clock)}
	for _, d := range devices {
		start := func(context.Context) (accelerator.Backend, error) {
			r.starts.Add(1)
			return d, nil
		}
		options.Candidates = append(options.Candidates, placement.Candidate{Name: d.description.Name, Start: start})
	}
	options.Notify = func(note string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.notes = append(r.notes, note)
	}
	r.Engine = placement.New(slowCPU{cpu.New(), r.clock}, options)
	r.SetClock(r.clock.now)
	t.Cleanup(func() { testkit.Check(t, r.Close()) })
	return r
}

func newRig(t *testing.T, options placement.Options, devices ...*standIn) *rig {
	r := newDormantRig(t, options, devices...)
	testkit.Check(t, r.Start())
	return r
}

func (r *rig) matrix(rows, cols int) *matrix {
	r.seeds++
	data := testkit.F32("", nil, testkit.Normal(r.seeds, int64(rows*cols))...).Data
	return &matrix{
		block: compute.Block{DType: tensor.F32, Data: data, Rows: rows, Cols: cols, Pitch: 4 * cols},
		name:  compute.Name{Number: int64(r.seeds)}, clock: r.clock, readTime: readTime,
	}
}
