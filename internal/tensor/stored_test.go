package tensor_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// loanBytes is the most that a read may hold at a time.
const loanBytes = 4 << 20

func ownPosition(position int64) float64 { return float64(position) }

func TestRandomRegions(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		stored, _ := counting(1+rng.Int64N(30), 1+rng.Int64N(30))
		checkRead(t, stored, randomRegion(rng, stored.Shape().Count()), ownPosition)
	}
}

func TestLargeRegionsAreReadInBoundedLoans(t *testing.T) {
	const loanValues = loanBytes / 4
	stored, file := counting(loanValues + 5000)
	for name, region := range map[string]tensor.Region{
		"one value over a loan": tensor.Run(7, loanValues+1),
		"two runs over a loan":  {Start: 1, Rows: 2, Cols: loanValues + 3, Stride: 11},
		"short gaps":            {Start: 9, Rows: 1052, Cols: 5, Stride: 1001},
		"long gaps":             {Start: 9, Rows: 350, Cols: 5, Stride: 3001},
	} {
		t.Run(name, func(t *testing.T) {
			file.reads = nil
			checkRead(t, stored, region, ownPosition)
			checkLoans(t, file, loanBytes)
		})
	}
}

func TestF4AtOddPositionsAcrossLoans(t *testing.T) {
	const count = 2*loanBytes + 4000
	data := make([]byte, count/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	file := newRemoteFile(data)
	stored := tensor.NewStored(file, file.Identity(), 0, tensor.F4, tensor.Shape{count})
	codes := [16]float64{0, 0.5, 1, 1.5, 2, 3, 4, 6, math.Copysign(0, -1), -0.5, -1, -1.5, -2, -3, -4, -6}
	want := func(position int64) float64 {
		if position%2 == 0 {
			return codes[data[position/2]&15]
		}
		return codes[data[position/2]>>4]
	}
	checkReader(t, stored.Read32, tensor.Run(1, 2*loanBytes+3), want)
	checkRead(t, stored, tensor.Region{Start: 3, Rows: count / 1001, Cols: 3, Stride: 1001}, want)
	checkRead(t, stored, tensor.Region{Start: 1, Rows: count / 20001, Cols: 4, Stride: 20001}, want)
	checkRead(t, stored, tensor.Run(count-1, 1), want)
	// A loan that begins inside a byte also ends inside one.
	checkLoans(t, file, loanBytes+1)
}

func checkLoans(t *testing.T, file *remoteFile, limit int64) {
	t.Helper()
	for _, span := range file.reads {
		if span.Length > limit {
			t.Fatalf("one read took %d bytes, over the limit of %d", span.Length, limit)
		}
	}
}

func TestShortGapsAreReadThroughAndLongOnesSkipped(t *testing.T) {
	stored, file := counting(10_000)
	for stride, want := range map[int64][]storage.Span{
		100:  {{Offset: countingOffset, Length: 4 * 102}},
		5000: {{Offset: countingOffset, Length: 8}, {Offset: countingOffset + 4*5000, Length: 8}},
	} {
		file.reads = nil
		checkReader(t, stored.Read32, tensor.Region{Rows: 2, Cols: 2, Stride: stride}, ownPosition)
		if !slices.Equal(file.reads, want) {
			t.Errorf("stride %d read %v, want %v", stride, file.reads, want)
		}
	}
}

func TestEmptyRegionsReadNothing(t *testing.T) {
	for _, shape := range []tensor.Shape{{0}, {0, 5}, {5, 0}} {
		stored, file := counting(shape...)
		layout := tensor.LayoutOf(shape)
		checkRead(t, stored, layout.Box(0, 0, 0, layout.Rows, layout.Cols), ownPosition)
		if len(file.reads) > 0 {
			t.Errorf("shape %v read %v", shape, file.reads)
		}
	}
}

func TestRegionsOutsideTheTensorAreRefused(t *testing.T) {
	// The file goes on past both tensors, so only their own checks can refuse.
	whole, file := counting(100)
	stored := tensor.NewStored(file, file.Identity(), countingOffset+40, tensor.F32, tensor.Shape{4, 5})
	view := viewOf(whole, 10, steps{{4, 5}, {5, 1}})
	for _, from := range []tensor.Tensor{stored, view} {
		for _, region := range []tensor.Region{
			tensor.Run(-1, 2),
			tensor.Run(0, 21),
			tensor.Run(20, 1),
			tensor.Run(math.MaxInt64, 2),
			{Start: 1, Rows: 4, Cols: 5, Stride: 5},
			{Rows: -1, Cols: 1, Stride: 1},
			{Rows: 1, Cols: -1, Stride: 1},
			{Start: 10, Rows: 2, Cols: 1, Stride: -1},
			{Rows: 5, Cols: 1, Stride: 1 << 62},
			{Rows: 2, Cols: math.MaxInt64, Stride: 2},
			{Rows: 1 << 32, Cols: 1 << 32, Stride: 1},
		} {
			if err := from.Read64(t.Context(), region, make([]float64, 32)); err == nil {
				t.Errorf("%T read %+v", from, region)
			}
		}
		for _, position := range []int64{-1, 20} {
			if _, err := from.Scalar(t.Context(), position); err == nil {
				t.Errorf("%T gave a scalar at %d", from, position)
			}
		}
	}
	if len(file.reads) > 0 {
		t.Errorf("refused regions read %v", file.reads)
	}
}

func TestCancelledReadsFail(t *testing.T) {
	stored, _ := counting(4, 5)
	transposed := viewOf(stored, 0, steps{{5, 1}, {4, 5}})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, from := range []tensor.Tensor{stored, transposed} {
		_, scalarErr := from.Scalar(ctx, 0)
		readErr := from.Read32(ctx, tensor.Run(0, 20), make([]float32, 20))
		for _, err := range []error{scalarErr, readErr, from.Fetch(ctx)} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%T returned %v, want the cancellation", from, err)
			}
		}
	}
}

func TestLendRawShowsTheRegionWithItsGaps(t *testing.T) {
	stored, file := counting(4, 5)
	var got []byte
	keep := func(data []byte) error {
		got = slices.Clone(data)
		return nil
	}
	err := stored.LendRaw(t.Context(), tensor.Region{Start: 6, Rows: 2, Cols: 3, Stride: 5}, keep)
	if want := file.data[countingOffset:][4*6 : 4*14]; err != nil || !bytes.Equal(got, want) {
		t.Errorf("lent % x (error: %v), want % x", got, err, want)
	}
	if err := stored.LendRaw(t.Context(), tensor.Region{Start: 6, Rows: 2, Cols: 3, Stride: -5}, keep); err == nil {
		t.Error("lent a region that runs backwards")
	}
}

func TestFetchBringsOnlyTheTensor(t *testing.T) {
	_, file := counting(100)
	stored := tensor.NewStored(file, file.Identity(), 43, tensor.BF16, tensor.Shape{3, 5})
	checkFetch(t, stored, file, tensor.Cost{Bytes: 30, Remote: 30})
}

// checkFetch holds a tensor on a fresh file to its cost, and Fetch to what that cost announced.
func checkFetch(t *testing.T, from tensor.Tensor, file *remoteFile, want tensor.Cost) {
	t.Helper()
	if got := from.Cost(); got != want {
		t.Errorf("Cost() = %+v, want %+v", got, want)
	}
	if err := from.Fetch(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := from.Cost(); got != (tensor.Cost{Bytes: want.Bytes}) || file.fetchedBytes() != want.Remote {
		t.Errorf("Fetch brought %d bytes of %d, and left the cost at %+v", file.fetchedBytes(), want.Remote, got)
	}
	count := from.Shape().Count()
	if err := from.Read32(t.Context(), tensor.Run(0, count), make([]float32, count)); err != nil {
		t.Fatal(err)
	}
	for _, span := range file.reads {
		if file.Missing(span) > 0 {
			t.Errorf("a read needs %+v, which Fetch did not bring", span)
		}
	}
}

func TestDifferentValuesHaveDifferentIdentities(t *testing.T) {
	base, file := counting(4, 4)
	shape := base.Shape()
	transposed := viewOf(base, 0, steps{{4, 1}, {4, 4}})
	seen := map[tensor.Identity]string{}
	for name, from := range map[string]tensor.Tensor{
		"base":           base,
		"another source": tensor.NewStored(file, "other", countingOffset, tensor.F32, shape),
		"another offset": tensor.NewStored(file, file.Identity(), 0, tensor.F32, shape),
		"another type":   tensor.NewStored(file, file.Identity(), countingOffset, tensor.I32, shape),
		"fewer values":   tensor.NewStored(file, file.Identity(), countingOffset, tensor.F32, tensor.Shape{4}),
		"transposed":     transposed,
		"row 1":          viewOf(base, 4, steps{{4, 1}}),
		"row 2":          viewOf(base, 8, steps{{4, 1}}),
		"column 1":       viewOf(transposed, 4, steps{{4, 1}}),
	} {
		if other, taken := seen[from.Identity()]; taken {
			t.Errorf("%s and %s share the identity %v", name, other, from.Identity())
		}
		seen[from.Identity()] = name
	}
	if again, _ := counting(4, 4); again.Identity() != base.Identity() {
		t.Errorf("the same tensor has the identities %v and %v", base.Identity(), again.Identity())
	}
}
