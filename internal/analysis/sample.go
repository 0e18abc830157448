package analysis

import (
	"context"
	"errors"
	"slices"

	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	// mostRuns bounds the requests that a sample makes of each stored plane.
	mostRuns = 32
	// pieceValues stands in for a row that is too long to take whole. It holds whole blocks of every packed type.
	pieceValues = 256
	// largestReadUnit is more than any file fetches to read one byte in place.
	largestReadUnit = 64 << 10
)

// ErrScattered says that a few rows of a tensor cannot be read without most of its bytes.
var ErrScattered = errors.New("the rows are scattered")

// Sample is Runs of Length neighbouring rows, spread evenly over a tensor. It holds only places, so it takes the same
// values of any tensor with that shape.
type Sample struct {
	// Width is the length of a row: the layout's, or that of a piece if those are too long.
	Width                       int64
	First, Stride, Runs, Length int64
}

// Rows counts the rows that are taken.
func (s Sample) Rows() int64 { return s.Runs * s.Length }

// PlanSample chooses as many rows as can be downloaded within a number of bytes. It may read three values to learn
// how they are stored. The tensor holds at least one value.
func PlanSample(ctx context.Context, scheduler *schedule.Scheduler, target Target, budget int64) (Sample, error) {
	t, width := target.Tensor, target.Layout.Cols
	count := t.Shape().Count()
	// Reads are rounded up to the cache's blocks, at both ends of each run of each plane.
	budget -= budget / 8
	if t.Cost().Remote <= budget {
		return Sample{Width: width, Runs: 1, Length: count / width}, nil
	}
	if !readsInPlace(t) {
		return Sample{}, ErrScattered
	}
	valueBytes := float64(t.Cost().Bytes) / float64(count)
	if valueBytes*float64(width) > float64(budget/4) || count == width {
		width = min(pieceValues, width)
	}
	rowBytes := valueBytes * float64(width)
	if _, isStored := t.(*tensor.Stored); !isStored && count > width {
		pitch, err := rowPitch(ctx, scheduler, t, width)
		if err != nil {
			return Sample{}, err
		}
		rowBytes = max(rowBytes, float64(pitch))
	}
	all := count / width
	rows := min(all, int64(float64(budget)/rowBytes))
	if rows == 0 {
		return Sample{}, ErrScattered
	}
	sample := Sample{Width: width, Runs: min(rows, mostRuns)}
	sample.Length, sample.Stride = rows/sample.Runs, all/sample.Runs
	sample.First = (all - (sample.Runs-1)*sample.Stride - sample.Length) / 2
	return sample, nil
}

// readsInPlace is false if any of the bytes lie in a compressed archive, which is read from its start.
func readsInPlace(t tensor.Tensor) bool {
	switch t := t.(type) {
	case *tensor.Stored:
		file, span := t.Location()
		return file.Missing(storage.Span{Offset: span.Offset, Length: min(span.Length, 1)}) <= largestReadUnit
	case *tensor.View:
		return readsInPlace(t.Base())
	}
	planes := tensor.PlanesOf(t)
	return len(planes) > 0 && !slices.ContainsFunc(planes, func(p tensor.Plane) bool { return !p.IsAspect && !readsInPlace(p.Tensor) })
}

// rowPitch is the bytes from one row to the next. A row must end before the next begins, as it does not where codes
// are packed down the columns.
func rowPitch(ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor, width int64) (int64, error) {
	var offsets []int64
	err := scheduler.Transfer(ctx, func() error {
		for _, position := range []int64{0, width - 1, width} {
			scalar, err := t.Scalar(ctx, position)
			if err != nil {
				return err
			}
			if scalar.File == "" {
				return ErrScattered
			}
			offsets = append(offsets, scalar.Offset)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	if !slices.IsSorted(offsets) {
		return 0, ErrScattered
	}
	return offsets[2] - offsets[0], nil
}

// Take downloads the sampled rows of a tensor, and returns them as a matrix that reads nothing from the network.
func (s Sample) Take(ctx context.Context, scheduler *schedule.Scheduler, t tensor.Tensor) (tensor.Tensor, error) {
	length := s.Length * s.Width
	err := schedule.ForEach(ctx, schedule.Transfers-1, int(s.Runs), func(ctx context.Context, i int) error {
		return scheduler.Transfer(ctx, func() error {
			if length == t.Shape().Count() {
				return t.Fetch(ctx)
			}
			// A remote file keeps what is read, and only a read knows which bytes of which planes it takes.
			values, release := tensor.Scratch[float32](length)
			defer release()
			return t.Read32(ctx, tensor.Run((s.First+int64(i)*s.Stride)*s.Width, length), values)
		})
	})
	if err != nil {
		return nil, err
	}
	return tensor.NewView(t, tensor.Shape{s.Rows(), s.Width}, s.First*s.Width,
		tensor.Step{Count: s.Runs, Stride: s.Stride * s.Width}, tensor.Step{Count: length, Stride: 1})
}
