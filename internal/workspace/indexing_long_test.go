package workspace_test

import (
	"errors"
	"testing"
	"time"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/progress"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// Its 100,000² correlations take 16 multiply-adds each.
const correlations = `model["w"].row_corr()`

func TestCorrelationsStateTheCostOfReadingThem(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 100_000, 16))
	const want = "160 billion multiply-adds"
	detail, err := m.Detail("=" + correlations)
	testkit.Check(t, err)
	planned, err := m.Picture(t.Context(), node(t, m, "w"), api.PictureRequest{Shading: "row_corr"})
	testkit.Check(t, err)
	exported, err := m.Export(correlations, "npy", false)
	testkit.Check(t, err)
	if *detail.Pending != (api.Pending{Cost: want, Costly: true}) || planned.Cost().String() != want || exported.Cost().String() != want {
		t.Errorf("a view states %v, a picture %v and a file %v", detail.Pending, planned.Cost(), exported.Cost())
	}
	for query, want := range map[string]string{correlations + ".max": want, correlations + "[:75000].max": "120 billion multiply-adds"} {
		_, err := m.Query(t.Context(), query, func(cost tql.Cost) error { return errors.New(cost.String()) })
		if err == nil || err.Error() != want {
			t.Errorf("%s states %v, want %s", query, err, want)
		}
	}
}

func TestLongReadingIsAJobThatCanBeCancelled(t *testing.T) {
	board := new(progress.Board)
	w := workspace.New(newMachine(t).settings, board)
	t.Cleanup(func() { _ = w.Close() })
	file := testkit.Safetensors(normalMatrix("w", 1, 20_000, 32))
	m, err := w.Open(t.Context(), testkit.Folder(t, map[string][]byte{"model.safetensors": file}))
	testkit.Check(t, err)
	shown, ended := node(t, m, "="+correlations), make(chan error)
	go func() { ended <- m.Prepare(t.Context(), shown) }()
	for {
		for _, job := range board.Snapshot() {
			if job.Total == 20_000*20_000 && job.Done > 0 {
				w.CancelJob(job.ID)
			}
		}
		select {
		case err := <-ended:
			if !errors.Is(err, analysis.ErrCancelled) {
				t.Errorf("it ended in %v", err)
			}
			return
		case <-time.After(time.Millisecond):
		}
	}
}
