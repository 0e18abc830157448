package index_test

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// countedFile counts the bytes that are read from it.
type countedFile struct {
	storage.File
	read atomic.Int64
}

func (f *countedFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	f.read.Add(int64(len(p)))
	return f.File.ReadAt(ctx, p, offset)
}

type sample struct {
	tensor.Matrix
	values []float32
	file   *countedFile
}

// newSample holds normal values, with a NaN, an Inf, a zero and an outlier among them. All share one source.
func newSample(seed uint64, rows, cols int64) sample {
	values := testkit.Normal(seed, rows*cols)
	for i, odd := range []float64{math.NaN(), math.Inf(-1), 0, -50} {
		values[(int64(seed%1000)+int64(i)*7919)%(rows*cols)] = float32(odd)
	}
	file := &countedFile{File: storage.NewMemoryFile("sample", testkit.F32("", nil, values...).Data)}
	shape := tensor.Shape{rows, cols}
	stored := tensor.NewStored(file, "source", 0, tensor.F32, shape)
	return sample{Matrix: tensor.Matrix{Tensor: stored, Layout: tensor.LayoutOf(shape)}, values: values, file: file}
}

// summary adds up a box value by value.
func (s sample) summary(box tensor.Box) (total stats.Summary) {
	for row := box.Row; row < min(box.Row+box.Rows, s.Layout.Rows); row++ {
		for col := box.Col; col < min(box.Col+box.Cols, s.Layout.Cols); col++ {
			total.Add(float64(s.values[row*s.Layout.Cols+col]))
		}
	}
	return total
}

func newIndex(root string, workers int) *index.Index {
	return index.New(root, schedule.New(workers, 64<<20), placement.On(cpu.New()))
}

func near(got, want, scale float64) bool { return math.Abs(got-want) <= testkit.Tolerance*scale }

func TestBlocksEqualTheirValuesAtEveryZoom(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := newSample(rapid.Uint64().Draw(rt, "seed"), rapid.Int64Range(1, 280).Draw(rt, "rows"), rapid.Int64Range(1, 280).Draw(rt, "cols"))
		levels := rapid.SampledFrom([]int{0, 1, 3, 6, 7, 8, 12})
		zoom := index.Zoom{RowLevel: levels.Draw(rt, "rowLevel"), ColLevel: levels.Draw(rt, "colLevel")}
		height, width := int64(1)<<zoom.RowLevel, int64(1)<<zoom.ColLevel
		cells := tensor.Box{
			Row: rapid.Int64Range(0, (s.Layout.Rows-1)/height).Draw(rt, "row") * height,
			Col: rapid.Int64Range(0, (s.Layout.Cols-1)/width).Draw(rt, "col") * width,
		}
		cells.Rows, cells.Cols = s.Layout.Rows-cells.Row, s.Layout.Cols-cells.Col

		blocks, err := newIndex(t.TempDir(), 2).Blocks(t.Context(), s.Matrix, cells, zoom)
		if err != nil || blocks.Window.Count() != tensor.CeilDiv(cells.Rows, height)*tensor.CeilDiv(cells.Cols, width) {
			rt.Fatalf("window %+v, error %v", blocks.Window, err)
		}
		for i, got := range blocks.Blocks {
			row, col := int64(i)/blocks.Window.Cols, int64(i)%blocks.Window.Cols
			want := s.summary(tensor.Box{Row: cells.Row + row*height, Col: cells.Col + col*width, Rows: height, Cols: width})
			if got.Finite != want.Finite || got.NonFinite != want.NaN+want.Inf || math.Abs(got.Extreme()) != want.AbsMax() ||
				!near(got.Sum, want.Sum, want.SumAbs) || !near(got.SumSquares, want.SumSquares, want.SumSquares) {
				rt.Fatalf("block %d, %d is %+v, want %+v", row, col, got, want)
			}
		}
	})
}

func TestNormsAreThoseOfRowsAndColumns(t *testing.T) {
	s, root := newSample(1, 300, 170), t.TempDir()
	_, err := newIndex(root, 2).Build(t.Context(), s.Tensor, s.Layout, nil)
	testkit.Check(t, err)
	norms, err := newIndex(root, 2).Norms(t.Context(), s.Matrix)
	testkit.Check(t, err)
	check := func(got float64, box tensor.Box) {
		if want := math.Sqrt(s.summary(box).SumSquares); !near(got, want, want) {
			t.Errorf("the norm of %+v is %v, want %v", box, got, want)
		}
	}
	for row := range s.Layout.Rows {
		check(norms.Rows[row], tensor.Box{Row: row, Rows: 1, Cols: s.Layout.Cols})
	}
	for col := range s.Layout.Cols {
		check(norms.Cols[col], tensor.Box{Col: col, Rows: s.Layout.Rows, Cols: 1})
	}
}

// everything is what an index serves of a matrix, but for norms, which it rounds when it stores them.
type everything struct {
	profile stats.Profile
	tiles   *index.Grid
	top     *index.Grid
}

func readAll(t *testing.T, x *index.Index, s sample) (all everything) {
	t.Helper()
	var errs [3]error
	all.profile, errs[0] = x.Build(t.Context(), s.Tensor, s.Layout, nil)
	all.tiles, errs[1] = x.Level(t.Context(), s.Matrix, 0)
	all.top, errs[2] = x.Level(t.Context(), s.Matrix, 40)
	if errs != [3]error{} {
		t.Error(errs)
	}
	return all
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	s := newSample(2, 2100, 2000) // several steps
	alone := readAll(t, newIndex(t.TempDir(), 1), s)
	if together := readAll(t, newIndex(t.TempDir(), 7), s); !reflect.DeepEqual(alone, together) {
		t.Errorf("one thread gives %+v, seven %+v", alone.profile, together.profile)
	}
}

func TestSecondRunReadsNoValues(t *testing.T) {
	s, root := newSample(3, 300, 300), t.TempDir()
	first := readAll(t, newIndex(root, 2), s)
	if read := s.file.read.Swap(0); read != s.file.Size() {
		t.Errorf("the first run read %d of %d bytes", read, s.file.Size())
	}
	if second := readAll(t, newIndex(root, 2), s); !reflect.DeepEqual(first, second) || s.file.read.Load() != 0 {
		t.Errorf("the second run read %d bytes and found %+v", s.file.read.Load(), second.profile)
	}
}

func TestNoDamagedCacheIsBelieved(t *testing.T) {
	s, root := newSample(4, 130, 130), t.TempDir()
	x := newIndex(root, 2)
	want := readAll(t, x, s)
	whole := map[string][]byte{}
	for _, name := range []string{"index.tmidx", "index.tmtiles"} {
		content, err := os.ReadFile(filepath.Join(x.Folder(s.Tensor), name))
		testkit.Check(t, err)
		whole[name] = content
	}
	rapid.Check(t, func(rt *rapid.T) {
		victim := rapid.SampledFrom([]string{"index.tmidx", "index.tmtiles"}).Draw(rt, "file")
		damaged := append([]byte{}, whole[victim]...)
		at := rapid.IntRange(0, len(damaged)-1).Draw(rt, "at")
		if damaged[at] ^= 0x40; rapid.Bool().Draw(rt, "cut") {
			damaged = damaged[:at]
		}
		for name, content := range whole {
			if name == victim {
				content = damaged
			}
			testkit.Write(t, filepath.Join(x.Folder(s.Tensor), name), content)
		}
		if got := readAll(t, newIndex(root, 2), s); !reflect.DeepEqual(got, want) {
			rt.Fatalf("served %+v", got)
		}
		s.file.read.Store(0)
		if readAll(t, newIndex(root, 2), s); s.file.read.Load() != 0 {
			rt.Fatal("the cache was not mended")
		}
	})
}

func TestUnwritableCacheChangesOnlySpeed(t *testing.T) {
	s := newSample(5, 200, 200)
	x := newIndex(filepath.Join(testkit.Folder(t, map[string][]byte{"file": {}}), "file"), 2)
	if !reflect.DeepEqual(readAll(t, x, s), readAll(t, newIndex(t.TempDir(), 2), s)) || x.WriteError() == nil {
		t.Errorf("other results, or no complaint: %v", x.WriteError())
	}
}

func TestAClosedIndexWritesNothing(t *testing.T) {
	root := t.TempDir()
	x := newIndex(root, 2)
	x.Close()
	readAll(t, x, newSample(5, 200, 200))
	if written, _ := filepath.Glob(filepath.Join(root, "*")); len(written) > 0 || x.WriteError() != nil {
		t.Errorf("it wrote %v, and says %v", written, x.WriteError())
	}
}

func TestSeveralProcessesShareTheFiles(t *testing.T) {
	root := t.TempDir()
	var samples []sample
	var writers sync.WaitGroup
	for rows := range int64(12) {
		s := newSample(6, 100+rows, 150)
		samples = append(samples, s)
		writers.Go(func() { readAll(t, newIndex(root, 1), s) })
	}
	writers.Wait()
	later := newIndex(root, 1)
	for _, s := range samples {
		s.file.read.Store(0)
		if got := readAll(t, later, s); s.file.read.Load() != 0 || got.top.Blocks[0].Count() != s.Whole().Count() {
			t.Errorf("the index of %+v was lost or mixed up", s.Layout)
		}
	}
}
