package analysis_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// bench makes targets whose reads are counted.
type bench struct {
	analysis.Searcher
	made      int
	bytesRead atomic.Int64
}

func newBench(t *testing.T) *bench {
	scheduler := schedule.New(2, 1<<30)
	return &bench{Searcher: analysis.Searcher{Index: index.New(t.TempDir(), scheduler, placement.On(cpu.New())), Scheduler: scheduler}}
}

type countingFile struct {
	storage.File
	bytesRead *atomic.Int64
}

func (f countingFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	f.bytesRead.Add(int64(len(dst)))
	return f.File.ReadAt(ctx, dst, offset)
}

func (b *bench) target(shape tensor.Shape, values []float32) analysis.Target {
	b.made++
	file := countingFile{storage.NewMemoryFile("", testkit.F32("", shape, values...).Data), &b.bytesRead}
	return analysis.Target{
		Tensor: tensor.NewStored(file, fmt.Sprint(b.made), 0, tensor.F32, shape),
		Layout: tensor.LayoutOf(shape),
	}
}

func above(threshold float64) analysis.Predicate {
	return analysis.Predicate{
		Passes:  func(value float64) bool { return value > threshold },
		MayHold: func(summary *stats.Summary) bool { return summary.Max > threshold || summary.Inf > 0 },
	}
}

var rankings = map[string]analysis.Ranking{
	"largest": analysis.Largest, "highest": analysis.Highest, "lowest": analysis.Lowest,
}

func (b *bench) search(
	t *testing.T, name string, threshold float64, limit int, targets ...analysis.Target,
) (found analysis.Found) {
	var err error
	if ranking, ranks := rankings[name]; ranks {
		found.Hits, err = b.Extremes(t.Context(), targets, ranking, limit)
	} else if name == "nonfinite" {
		found, err = b.NonFinite(t.Context(), targets, limit)
	} else {
		found, err = b.Where(t.Context(), targets, above(threshold), limit)
	}
	testkit.Check(t, err)
	return found
}

func TestSearchesAgreeWithNumPy(t *testing.T) {
	var records []struct {
		Search      string
		Shape       tensor.Shape
		Total       int64
		Coordinates [][]int64
	}
	testkit.ReadJSON(t, "testdata/numpy.json", &records)
	b := newBench(t)
	for _, record := range records {
		values := make([]float32, record.Shape.Count())
		for i := range values {
			switch {
			case i%20_011 == 77:
				values[i] = float32(math.Inf(-1))
			case i%9_973 == 500:
				values[i] = float32(math.NaN())
			default:
				values[i] = float32(i*i%10_007-5_003) / 8
			}
		}
		found := b.search(t, record.Search, 620, 25, b.target(record.Shape, values))
		var coordinates [][]int64
		for _, hit := range found.Hits {
			coordinates = append(coordinates, hit.Coordinates)
		}
		if !reflect.DeepEqual(coordinates, record.Coordinates) || (found.Exact && found.Total != record.Total) {
			t.Errorf("%s in %v: %d at %v, want %+v", record.Search, record.Shape, found.Total, coordinates, record)
		}
	}
}

func TestSearchesOfManyTensorsEqualAFullScan(t *testing.T) {
	b := newBench(t)
	shapes := rapid.SampledFrom([]tensor.Shape{{}, {0, 3}, {5}, {5000}, {130, 260}, {2, 2300}, {2, 64, 130}, {140, 2, 3}})
	odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 1, -1, 2, -2, 3})
	rapid.Check(t, func(rt *rapid.T) {
		var targets []analysis.Target
		var all []analysis.Hit
		name := rapid.SampledFrom([]string{"largest", "highest", "lowest", "nonfinite", "above"}).Draw(rt, "search")
		threshold := rapid.SampledFrom([]float64{-1, 0, 2}).Draw(rt, "threshold")
		_, ranks := rankings[name]
		for number, shape := range rapid.SliceOfN(shapes, 0, 3).Draw(rt, "shapes") {
			values := make([]float32, shape.Count())
			for range min(len(values), 12) {
				values[rapid.IntRange(0, len(values)-1).Draw(rt, "place")] = float32(odd.Draw(rt, "value"))
			}
			targets = append(targets, b.target(shape, values))
			for position, narrow := range values {
				value := float64(narrow)
				isFinite := !math.IsNaN(value) && !math.IsInf(value, 0)
				if (ranks && isFinite) || (name == "nonfinite" && !isFinite) || (name == "above" && value > threshold) {
					all = append(all, analysis.Hit{Target: number, Position: int64(position), Value: value})
				}
			}
		}
		if ranks {
			key := map[string]func(float64) float64{
				"largest": func(v float64) float64 { return -math.Abs(v) },
				"highest": func(v float64) float64 { return -v },
				"lowest":  func(v float64) float64 { return v },
			}[name]
			slices.SortStableFunc(all, func(a, b analysis.Hit) int { return cmp.Compare(key(a.Value), key(b.Value)) })
		}
		limit := rapid.IntRange(0, 40).Draw(rt, "limit")
		found, want, total := b.search(t, name, threshold, limit, targets...), all[:min(limit, len(all))], int64(len(all))
		same := func(a, b analysis.Hit) bool {
			return a.Target == b.Target && a.Position == b.Position && cmp.Compare(a.Value, b.Value) == 0
		}
		if !slices.EqualFunc(found.Hits, want, same) {
			rt.Fatalf("found %v, want %v", found.Hits, want)
		}
		mustBeExact := name == "nonfinite" || (name == "above" && len(all) < limit)
		if found.Total > total || (found.Exact && found.Total != total) || (mustBeExact && !found.Exact) {
			rt.Fatalf("the total is %d (exact: %t), want %d", found.Total, found.Exact, total)
		}
	})
}

func TestOneOutlierCostsOneTile(t *testing.T) {
	const rows, cols, tileBytes = 1024, 4096, 4 * stats.TileSide * stats.TileSide
	b, shape := newBench(t), tensor.Shape{rows, cols}
	values := testkit.Normal(1, rows*cols)
	healthy := b.target(shape, values)
	values[700*cols+3000], values[5*cols+9] = 90, float32(math.NaN())
	targets := []analysis.Target{healthy, b.target(shape, values), b.target(shape, make([]float32, rows*cols))}
	b.search(t, "nonfinite", 0, 0, targets...)
	if indexed := b.bytesRead.Load(); indexed != 3*4*rows*cols {
		t.Fatalf("indexing read %d bytes", indexed)
	}
	for _, test := range []struct {
		search  string
		limit   int
		targets []analysis.Target
		want    []int64
	}{
		{"largest", 1, targets, []int64{700, 3000}},
		{"above", 100, targets, []int64{700, 3000}},
		{"nonfinite", 100, targets, []int64{5, 9}},
		{"largest", 1, targets[2:], []int64{0, 0}},
	} {
		b.bytesRead.Store(0)
		hits := b.search(t, test.search, 20, test.limit, test.targets...).Hits
		if read := b.bytesRead.Load(); len(hits) != 1 || !slices.Equal(hits[0].Coordinates, test.want) || read != tileBytes {
			t.Errorf("%s read %d bytes and found %v", test.search, read, hits)
		}
	}
	b.bytesRead.Store(0)
	found := b.search(t, "above", 0, 10, targets...)
	if read := b.bytesRead.Load(); found.Exact || read > 16*tileBytes {
		t.Errorf("the first ten of many took %d bytes; exact: %t", read, found.Exact)
	}
}
