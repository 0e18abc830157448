package analysis_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var someValues = tensor.Identity{Source: "file", Key: "w"}

func launch(folder string) *analysis.Env {
	return &analysis.Env{Cache: analysis.NewCache(folder, schedule.New(1, 1<<30))}
}

// computes reports whether asking for a result did the work.
func computes(t *testing.T, env *analysis.Env, of tensor.Identity, key string) (worked bool) {
	t.Helper()
	got, err := analysis.Cached(t.Context(), env, of, key, func(context.Context) ([]float64, error) {
		worked = true
		return []float64{1.5, math.NaN()}, nil
	})
	if testkit.Check(t, err); len(got) != 2 || got[0] != 1.5 || !math.IsNaN(got[1]) {
		t.Errorf("got %v", got)
	}
	return worked
}

func TestAResultIsKeptForItsOwnValuesAndKey(t *testing.T) {
	folder := t.TempDir()
	if _, found := analysis.Recall[[]float64](launch(folder), someValues, "a"); found || !computes(t, launch(folder), someValues, "a") {
		t.Error("it was known before it was computed")
	}
	if _, found := analysis.Recall[[]float64](launch(folder), someValues, "a"); !found || computes(t, launch(folder), someValues, "a") {
		t.Error("the next run does not have it")
	}
	if !computes(t, launch(folder), someValues, "b") || !computes(t, launch(folder), tensor.Identity{Source: "file", Key: "v"}, "a") {
		t.Error("it answers another question")
	}
}

func TestADamagedResultIsComputedAgain(t *testing.T) {
	folder := t.TempDir()
	computes(t, launch(folder), someValues, "a")
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v", files)
	}
	whole, err := os.ReadFile(files[0])
	testkit.Check(t, err)
	for place := range whole {
		flipped := append([]byte{}, whole...)
		flipped[place] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:place]} {
			testkit.Write(t, files[0], damaged)
			if _, found := analysis.Recall[[]float64](launch(folder), someValues, "a"); found {
				t.Fatalf("damage at byte %d goes unnoticed", place)
			}
		}
	}
	if !computes(t, launch(folder), someValues, "a") || computes(t, launch(folder), someValues, "a") {
		t.Error("the file was not mended")
	}
}

func TestAnUnwritableCacheStillServesThisRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	testkit.Write(t, file, nil)
	if env := launch(file); !computes(t, env, someValues, "a") || computes(t, env, someValues, "a") {
		t.Error("the work was not done exactly once")
	}
}

func TestAJobIsListedAndCancelledAndLeavesNothing(t *testing.T) {
	env := launch(t.TempDir())
	env.Board = new(progress.Board)
	_, err := analysis.Cached(analysis.WithSubject(t.Context(), "w"), env, someValues, "a", func(ctx context.Context) ([]float64, error) {
		return nil, env.Job(ctx, "Sums", 10, func(ctx context.Context, task *progress.Task) error {
			task.Add(4)
			listed := env.Board.Snapshot()[0]
			if listed != (progress.State{ID: listed.ID, Label: "Sums of w", Done: 4, Total: 10, IsJob: true}) {
				t.Errorf("the job is listed as %+v", listed)
			}
			env.Board.Cancel(listed.ID)
			return ctx.Err()
		})
	})
	if !errors.Is(err, analysis.ErrCancelled) || len(env.Board.Snapshot()) > 0 || !computes(t, env, someValues, "a") {
		t.Errorf("the job ended in %v, and left %v", err, env.Board.Snapshot())
	}
}
