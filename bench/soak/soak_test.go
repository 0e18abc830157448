package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

func TestMain(m *testing.M) {
	serveIfChild()
	os.Exit(m.Run())
}

// Each client ends the visit that it has begun, so every kind is made once however slow the machine is.
func TestAShortSoak(t *testing.T) {
	var report strings.Builder
	if err := soak(options{length: time.Second, interval: time.Second, clients: 16, seed: 1}, &report); err != nil {
		t.Errorf("%v\n%s", err, report.String())
	}
}

func TestTheJudgeNoticesAWrongAnswer(t *testing.T) {
	folder := t.TempDir()
	about := subject{ref: filepath.Join(folder, "model.safetensors"), isNew: true}
	asked := question{call: get("patch", "node", weights[0])}
	answerFor := func(seed uint64) answer {
		testkit.Check(t, writeModel(about.ref, seed, 32))
		other := newQuiet(filepath.Join(folder, "other"))
		defer other.close()
		return other.answer(about, asked.call)
	}
	stale, right, oneBitOff := answerFor(1), answerFor(2), answerFor(2)
	oneBitOff.body[len(oneBitOff.body)-1] ^= 1

	judge := newJudge(folder)
	defer judge.close()
	judge.review(about, []exchange{{asked, right}})
	testkit.Check(t, judge.tally.verdict())
	for i, got := range []answer{stale, oneBitOff, {200, right.body[:len(right.body)-1]}, {400, right.body}, {}} {
		judge.review(about, []exchange{{asked, got}})
		if _, wrongOnes := judge.tally.totals(); wrongOnes != i+1 || judge.tally.verdict() == nil {
			t.Fatalf("wrong answer %d has passed", i)
		}
	}
}

func TestGrowthIsToldFromCachesThatFill(t *testing.T) {
	for name, c := range map[string]struct {
		at    func(sample int) vitals
		grows bool
	}{
		"caches fill": {func(i int) vitals { return vitals{Heap: min(i, 7) << 24, Goroutines: 30 + i%3*10} }, false},
		"heap":        {func(i int) vitals { return vitals{Heap: (40 + 2*i) << 20} }, true},
		"goroutines":  {func(i int) vitals { return vitals{Goroutines: 30 + 5*i} }, true},
		"files":       {func(i int) vitals { return vitals{Files: 30 + 5*i} }, true},
	} {
		var samples []vitals
		for i := range 20 {
			samples = append(samples, c.at(i))
		}
		if err := growthIn(samples); (err != nil) != c.grows {
			t.Errorf("%s: %v", name, err)
		}
	}
}
