package workspace_test

import (
	"math"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func TestARemotePairFetchesNothingUnaskedAndASharedShardOnce(t *testing.T) {
	const first, second = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
	machine := newMachine(t)
	shared := testkit.Safetensors(normalMatrix("frozen", 1, 300, 300))
	for i, name := range []string{"org/base", "org/tuned"} {
		machine.hub.Repo(name).Commit(hubtest.Files{
			first: shared, second: testkit.Safetensors(normalMatrix("trained", uint64(2+i), 300, 300)), "config.json": []byte("{}"),
		})
	}
	m, err := machine.launch().Browse(t.Context(), "org/base..org/tuned")
	testkit.Check(t, err)
	machine.hub.ClearLog()
	look(t, m, "trained")
	explained, err := m.ExplainUnder(t.Context(), m.Graph.Root, false)
	testkit.Check(t, err)
	cost := m.MeasureCost(m.Graph.Tensors())
	// The headers have brought the start of each file with them.
	if cost.Download <= 2*tensorBytes || cost.Download > 3*tensorBytes || explained.Pending == nil || len(machine.hub.Requests()) > 0 {
		t.Fatalf("the cost is %+v, after %v", cost, machine.hub.Requests())
	}

	testkit.Check(t, m.Measure(t.Context(), m.Graph.Tensors()))
	if fetched := machine.hub.BytesOf(first); fetched > int64(len(shared)) {
		t.Errorf("%d bytes were fetched of a shard of %d", fetched, len(shared))
	}
	// Two independent normal matrices differ by √2 of either, and half of the model is the same on both sides.
	if relf := pairFigure(t, m, "/", "relf"); math.Abs(relf.Number-1) > 0.01 || pairFigure(t, m, "/", "unchanged").Number != 0.5 {
		t.Errorf("the whole has relf %v", relf)
	}
}

func TestASampleOfAPairTakesTheSameRowsOfBothAndIsMarked(t *testing.T) {
	const rows, cols = 2048, 1024
	machine := newMachine(t)
	values := testkit.Normal(1, rows*cols)
	for _, name := range []string{"org/base", "org/doubled"} {
		machine.hub.Repo(name).Commit(hubtest.Files{weightsFile: testkit.Safetensors(testkit.F32("w", []int64{rows, cols}, values...))})
		for i := range values {
			values[i] *= 2
		}
	}
	m := machine.open("org/base..org/doubled")
	machine.hub.ClearLog()
	sample, err := m.Sample(t.Context(), node(t, m, "w"))
	testkit.Check(t, err)
	figures := figureTexts(sample.Figures)
	if figures["rms_ratio"] != "≈ 2" || figures["changed"] != "≈ 100%" || !strings.HasPrefix(figures["max_change"], "≥ ") {
		t.Errorf("the figures are %v", figures)
	}
	if fetched := machine.hub.BytesOf(weightsFile); fetched > api.SampleBytes || m.Comparison().Measured != 0 {
		t.Errorf("the sample fetched %d bytes, or was kept", fetched)
	}
}
