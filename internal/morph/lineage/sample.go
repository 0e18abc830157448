package lineage

import (
	"context"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// A sample is one patch from each of so many equal bands of rows. The patches also move across the columns.
const (
	strata      = 4
	patchValues = 1024
	patchCols   = 256
)

// IsSampledWhole reports whether the family is so small that its sample is all of it.
func (f Family) IsSampledWhole() bool { return f.Count() <= strata*patchValues }

// Sample estimates what Measure would find, from a few thousand values. The places depend only on the shape, so the
// estimate moves smoothly with the recipe. Any PendingWork is done first.
func Sample(ctx context.Context, scheduler *schedule.Scheduler, f Family) (*stats.Descent, error) {
	if err := f.prepare(ctx); err != nil {
		return nil, err
	}
	regions := patches(f)
	var taken int64
	for _, region := range regions {
		taken += region.Count()
	}
	found, err := pass{Family: f, scheduler: scheduler, regions: regions}.run(ctx)
	sums := stats.NewDescent(len(f.Parents))
	sums.Add(&found.Descent, float64(f.Count())/float64(max(1, taken)))
	return &sums, err
}

func patches(f Family) []tensor.Region {
	if f.IsSampledWhole() {
		return steps(f)
	}
	width := f.width()
	height := f.Count() / width
	regions := make([]tensor.Region, strata)
	for i := range int64(strata) {
		top := i * height / strata
		band := max(1, (i+1)*height/strata-top)
		rows := min(band, patchValues/min(width, patchCols))
		cols := min(width, patchValues/rows)
		apart := band / rows
		row, col := top+apart/2, (width-cols)*i/(strata-1)
		regions[i] = tensor.Region{Start: row*width + col, Rows: rows, Cols: cols, Stride: apart * width}
	}
	return regions
}
