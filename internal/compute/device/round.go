package device

import (
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/tensor"
)

// longestRun is the most values that one thread rounds.
const longestRun = 128

// The scratch buffers of a rounding.
const (
	gridsScratch = iota
	tableScratch
	roundedScratch
)

// gridSource says where a run's grid comes from.
type gridSource uint32

const (
	fromTheRun gridSource = iota
	oneForEachGroup
	oneForAll
)

// shifts are the powers of two that the WGSL kernel can scale weights by. The second is for weights beyond 2^64.
var shifts = []int32{32, -32}

// runs is a window cut into lines, its lines into groups, and its groups into runs.
type runs struct {
	window
	down                    bool
	lines, length, group    int
	perGroup, groupsPerLine int
}

// runsOf cuts a window in the way that is quickest to read if all its values share a grid.
func runsOf(w window, rounding accelerator.Rounding) runs {
	r := runs{window: w, lines: w.rows, length: w.cols, group: rounding.Group}
	switch {
	case rounding.Group == 0:
		r.group = longestRun
	case rounding.Down:
		r.down, r.lines, r.length = true, w.cols, w.rows
	}
	r.group = min(r.group, r.length)
	r.perGroup, r.groupsPerLine = (r.group+longestRun-1)/longestRun, (r.length+r.group-1)/r.group
	return r
}

func (r runs) groups() int { return r.lines * r.groupsPerLine }

func (r runs) count() int { return r.groups() * r.perGroup }

// launch gives each run a thread. The parameters follow the kernels' struct Runs.
func (r runs) launch(kernel string, params ...uint32) Launch {
	var down uint32
	if r.down {
		down = 1
	}
	launch := Launch{Kernel: kernel, Types: []tensor.DType{r.dtype}, Groups: (r.count() + Threads - 1) / Threads}
	cuts := []uint32{down, uint32(r.group), uint32(r.perGroup), uint32(r.perGroup * r.groupsPerLine)}
	copy(launch.Params[:], slices.Concat(r.params(), cuts, params))
	return launch
}

// lossRecord is what a group of threads writes.
type lossRecord struct {
	finite, zeros, clipped, unsure uint32
	weights, errors                scaledSquares
}

// scaledSquares is a sum of squares in units of the last place of the largest magnitude.
type scaledSquares struct{ largest, sum float32 }

func (s scaledSquares) total() float64 {
	return math.Ldexp(float64(s.sum), 2*lastPlaceOf(s.largest))
}

// lastPlaceOf is the power of two of a magnitude's last bit.
func lastPlaceOf(magnitude float32) int {
	return max(int(math.Float32bits(magnitude)>>23&0xff), 1) - 150
}

// Round leaves a view to the CPU if the scheme overflows, or if it holds weights both beyond 2^64 and under 2^-48.
func (b *Backend) Round(view accelerator.View, rounding accelerator.Rounding) (accelerator.Loss, error) {
	w, err := b.windowOf(view)
	if err != nil {
		return accelerator.Loss{}, err
	}
	if !canRound(rounding) {
		return accelerator.Loss{}, fmt.Errorf("the search for a K-quant's scales: %w", accelerator.ErrNoKernel)
	}
	cut := runsOf(w, rounding)
	source, err := b.placeGrids(cut, rounding)
	if err != nil {
		return accelerator.Loss{}, err
	}
	for _, shift := range shifts {
		if loss, sure, err := b.roundRuns(cut, rounding.Code, source, shift); sure || err != nil {
			return loss, err
		}
	}
	block, err := b.fetch(w, 0, 0, w.rows, w.cols)
	if err != nil {
		return accelerator.Loss{}, err
	}
	return quantise.LinesIn(block, rounding.Down).Losses(rounding)[0], nil
}

func canRound(rounding accelerator.Rounding) bool {
	if rounding.Code.Rule == quantise.AsQ8 {
		return rounding.Group > 0 && rounding.Group <= longestRun
	}
	return rounding.Code.Rule <= quantise.ByThreshold && rounding.Group >= 0
}

// placeGrids fills the buffer of grids, unless each thread can fit its own.
func (b *Backend) placeGrids(cut runs, rounding accelerator.Rounding) (gridSource, error) {
	switch {
	case rounding.Group == 0:
		return oneForAll, b.writeGrids([]quantise.Grid{rounding.Grid})
	case cut.perGroup == 1 && !needsSums(rounding.Code):
		return fromTheRun, nil
	}
	grids, err := b.fitGrids(cut, rounding.Code)
	if err != nil {
		return 0, err
	}
	return oneForEachGroup, b.writeGrids(grids)
}

func (b *Backend) writeGrids(grids []quantise.Grid) error {
	data := compute.BytesOf(grids)
	buffer, err := b.reserve(gridsScratch, int64(len(data)))
	if err != nil {
		return err
	}
	return b.driver.Write(buffer, 0, data)
}

// gridsBuffer holds what writeGrids has written, if anything. Kernels are given it even where they do not read it.
func (b *Backend) gridsBuffer() (Buffer, error) {
	return b.reserve(gridsScratch, int64(len(compute.BytesOf(make([]quantise.Grid, 1)))))
}

func (b *Backend) tableBuffer(levels quantise.Levels) (Buffer, error) {
	table := compute.BytesOf(slices.Concat(quantise.NF4Levels[:], quantise.NF4Borders[:]))
	buffer, err := b.reserve(tableScratch, int64(len(table)))
	if err != nil || levels != quantise.NF4 {
		return buffer, err
	}
	return buffer, b.driver.Write(buffer, 0, table)
}

func (b *Backend) roundRuns(
	cut runs, code quantise.Code, source gridSource, shift int32,
) (loss accelerator.Loss, sure bool, err error) {
	grids, err := b.gridsBuffer()
	if err != nil {
		return loss, false, err
	}
	table, err := b.tableBuffer(code.Levels)
	if err != nil {
		return loss, false, err
	}
	bits, format := math.Float32bits, code.Format
	launch := cut.launch("round", uint32(code.Rule), uint32(code.Levels), bits(code.Lowest), bits(code.Highest),
		bits(format.Spacing), bits(format.SmallestNormal), bits(format.Largest), uint32(source), uint32(shift))
	launch.Inputs = []Buffer{cut.buffer, grids, table}
	records := make([]lossRecord, launch.Groups)
	if err := b.launchRuns(launch, compute.BytesOf(records)); err != nil {
		return loss, false, err
	}
	for _, record := range records {
		if record.unsure != 0 {
			return accelerator.Loss{}, false, nil
		}
		loss.Merge(accelerator.Loss{
			Finite: int64(record.finite), Zeros: int64(record.zeros), Clipped: int64(record.clipped),
			Squares: record.weights.total(), ErrorSquares: record.errors.total(), LargestError: float64(record.errors.largest),
		})
	}
	return loss, true, nil
}

// launchRuns gives a launch its one output, and reads that.
func (b *Backend) launchRuns(launch Launch, into []byte) error {
	output, err := b.reserve(roundedScratch, int64(len(into)))
	if err != nil {
		return err
	}
	launch.Outputs = []Buffer{output}
	if err := b.driver.Launch(launch); err != nil {
		return err
	}
	return b.driver.Read(output, 0, into)
}
