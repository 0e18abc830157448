package conformance

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// flaw is a mistake that a kernel might make, before or after the CPU's kernels have done its work.
type flaw struct {
	input  func(view *accelerator.View)
	output func(out compute.BlockStats, call int)
	// report is part of what the suite must say.
	report string
}

// flawed declares statistics of BF16, and nothing else.
type flawed struct {
	accelerator.Backend
	flaw
	block compute.Block
	calls int
}

func (f *flawed) Describe() accelerator.Description {
	return accelerator.Description{Kernels: map[accelerator.Operation][]tensor.DType{accelerator.Statistics: {tensor.BF16}}}
}

func (f *flawed) Upload(block compute.Block) (accelerator.Handle, error) {
	f.block = block
	return 1, nil
}

func (f *flawed) Free(accelerator.Handle) error { return nil }

func (f *flawed) Summarise(view accelerator.View, _ int, out compute.BlockStats) error {
	if f.input != nil {
		f.input(&view)
	}
	cpu.New().Summarise(f.block.Cut(view.Row, view.Col, view.Rows, view.Cols), out)
	if f.calls++; f.output != nil {
		f.output(out, f.calls)
	}
	return nil
}

func inFirstTile(report string, change func(s *stats.Summary)) flaw {
	return flaw{report: report, output: func(out compute.BlockStats, _ int) { change(&out.Tiles[0]) }}
}

var flaws = map[string]flaw{
	"a sum that is slightly off": inFirstTile("tile 0: the sum of squares", func(s *stats.Summary) { s.SumSquares *= 1.00003 }),
	"fourth powers in float32": inFirstTile("huge values: level 0: tile 0: the sum of fourth powers is +Inf", func(s *stats.Summary) {
		s.SumFourths = float64(float32(s.SumFourths))
	}),
	"Inf taken for NaN": inFirstTile("the count of NaN", func(s *stats.Summary) { s.NaN, s.Inf = s.NaN+s.Inf, 0 }),
	"no lowest octave":  inFirstTile("the histogram", func(s *stats.Summary) { s.Octaves.Counts[stats.OctaveCount-1] = 0 }),
	"a negative zero":   inFirstTile("the minimum is -0, not 0", func(s *stats.Summary) { s.Min = -math.Abs(s.Min) }),
	"an ignored offset": {report: "a view inside NaN", input: func(view *accelerator.View) { view.Col = 0 }},
	"a faint row flushed": {report: "tiny rows and columns: level 0: row 5", output: func(out compute.BlockStats, _ int) {
		for row, squares := range out.RowSquares {
			if squares < 0x1p-126*out.Tiles[0].SumSquares {
				out.RowSquares[row] = 0
			}
		}
	}},
	"a last bit that varies": {report: "a second run gave other bits", output: func(out compute.BlockStats, call int) {
		out.ColSquares[0] *= 1 + float64(call%2)*0x1p-52
	}},
}

func TestSubtleFlawsAreFound(t *testing.T) {
	for name, flaw := range flaws {
		result := CheckOperation(t.Context(), &flawed{flaw: flaw}, accelerator.Statistics)
		if err := result.Err(); err == nil || !strings.Contains(err.Error(), flaw.report) {
			t.Errorf("%s: got %v, want %q", name, err, flaw.report)
		}
	}
}

func TestOnlyWhatIsDeclaredIsChecked(t *testing.T) {
	for _, result := range Check(t.Context(), &flawed{}) {
		declared := result.Operation == accelerator.Statistics
		if result.Err() != nil || result.Passed != result.Cases || declared != (result.Cases > 0) {
			t.Errorf("%+v", result)
		}
	}
}

func TestCancellingIsNoPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	backend := &flawed{flaw: flaw{input: func(*accelerator.View) { cancel() }}}
	if result := CheckOperation(ctx, backend, accelerator.Statistics); result.Passed != 1 || !errors.Is(result.Err(), context.Canceled) {
		t.Errorf("%+v", result)
	}
}
