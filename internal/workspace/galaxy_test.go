package workspace_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const mixtureExperts, mixtureWidth, mixtureNeurons = 12, 32, 12

// mixtureFiles has two layers of down projections. In layer 1, expert 10 is expert 2 times 3, expert 7 is expert 4
// with its neurons reversed, and expert 5 is all zeros.
func mixtureFiles(stacked bool) hubtest.Files {
	const size = mixtureWidth * mixtureNeurons
	// It keeps the experts out of the bytes that come with a remote header.
	tensors := []testkit.Tensor{normalMatrix("model.embed_tokens.weight", 9, 8192, mixtureWidth)}
	for layer := range 2 {
		all := testkit.Normal(uint64(layer+1), mixtureExperts*size)
		experts := slices.Collect(slices.Chunk(all, size))
		if layer == 1 {
			for i, value := range experts[2] {
				experts[10][i] = 3 * value
			}
			copy(experts[7], experts[4])
			for row := range slices.Chunk(experts[7], mixtureNeurons) {
				slices.Reverse(row)
			}
			clear(experts[5])
		}
		name := fmt.Sprintf("model.layers.%d.mlp.experts.", layer)
		if stacked {
			tensors = append(tensors, testkit.F32(name+"down_proj", []int64{mixtureExperts, mixtureWidth, mixtureNeurons}, all...))
			continue
		}
		for number, values := range experts {
			tensors = append(tensors, testkit.F32(fmt.Sprint(name, number, ".down_proj.weight"), []int64{mixtureWidth, mixtureNeurons}, values...))
		}
	}
	config := `{"model_type": "qwen3_moe", "hidden_size": 32, "num_experts": 12, "moe_intermediate_size": 12}`
	return hubtest.Files{weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(config)}
}

func openPlantedExperts(t *testing.T, stacked bool) *workspace.Model {
	return newMachine(t).open(testkit.Folder(t, mixtureFiles(stacked)))
}

func galaxyOf(t *testing.T, m *workspace.Model, by string) api.Galaxy {
	t.Helper()
	state, err := m.Galaxy(t.Context(), node(t, m, "/layer/1"), api.GalaxyRequest{By: by, Compute: true})
	testkit.Check(t, err)
	return *state.Galaxy
}

// closestStars gives each expert the one that is placed nearest to it.
func closestStars(galaxy api.Galaxy) map[int64]int64 {
	closest := map[int64]int64{}
	for _, star := range galaxy.Stars {
		least := math.Inf(1)
		for _, other := range galaxy.Stars {
			apart := math.Hypot(math.Hypot(star.At.X-other.At.X, star.At.Y-other.At.Y), star.At.Z-other.At.Z)
			if other.Number != star.Number && apart < least {
				least, closest[star.Number] = apart, other.Number
			}
		}
	}
	return closest
}

func TestCopiedExpertsAreNeighboursWhetherStackedOrNot(t *testing.T) {
	apart, stacked := openPlantedExperts(t, false), openPlantedExperts(t, true)
	for by, copies := range map[string]map[int64]int64{"weights": {2: 10}, "subspaces": {2: 10, 4: 7}} {
		galaxy := galaxyOf(t, apart, by)
		closest := closestStars(galaxy)
		for place, pair := range galaxy.Nearest {
			if isCopy := copies[int64(pair.A)] == int64(pair.B); isCopy != (place < len(copies)) || isCopy != (pair.Value > 0.9999) {
				t.Errorf("by %s, pair %d is %+v", by, place, pair)
			}
		}
		for a, b := range copies {
			if closest[a] != b || closest[b] != a {
				t.Errorf("by %s, %d and %d lie nearest to %d and %d", by, a, b, closest[a], closest[b])
			}
		}
		if _, isPlaced := closest[5]; isPlaced || len(closest) != mixtureExperts-1 {
			t.Errorf("by %s, these are placed: %v", by, closest)
		}
		if other := galaxyOf(t, stacked, by); !reflect.DeepEqual(galaxy, other) {
			t.Errorf("by %s, the stack gives %+v, want %+v", by, other, galaxy)
		}
	}
}

func TestAnExpertsFiguresComeFromAllItsValues(t *testing.T) {
	for _, stacked := range []bool{false, true} {
		m := openPlantedExperts(t, stacked)
		layer, request := node(t, m, "/layer/1"), api.RosterRequest{Color: "l2", Size: "stable_rank"}
		before, err := m.Roster(t.Context(), layer, request)
		if err != nil || before.Lacking.Pending != mixtureExperts || before.Lacking.Cost == "" || before.Experts[0].Size != nil {
			t.Errorf("unasked: %+v, %v", before.Lacking, err)
		}
		request.Compute = true
		roster, err := m.Roster(t.Context(), layer, request)
		testkit.Check(t, err)
		original, zeros, tripled := roster.Experts[2], roster.Experts[5], roster.Experts[10]
		if tripled.Address != "/layer/1/moe/expert/10" || tripled.Stacked != stacked || roster.Lacking != (api.Lacking{}) {
			t.Errorf("%+v, and %+v is lacking", tripled, roster.Lacking)
		}
		if *zeros.Color.Value != 0 || *tripled.Color.Value != 1 || math.Abs(*original.Color.Value-1.0/3) > 1e-6 {
			t.Errorf("the shades are %v, %v and %v", *zeros.Color.Value, *original.Color.Value, *tripled.Color.Value)
		}
		if original.Size.Text != tripled.Size.Text || !strings.HasSuffix(roster.Size.Meaning, "mean of its tensors") {
			t.Errorf("the sizes are %+v and %+v, on %+v", original.Size, tripled.Size, roster.Size)
		}
	}
}

func TestRemoteExpertsWaitForConsentAndAreComparedOnce(t *testing.T) {
	machine := newMachine(t)
	ref := "org/mixture@" + machine.hub.Repo("org/mixture").Commit(mixtureFiles(false))
	m := machine.open(ref)
	machine.hub.ClearLog()
	layer, request := node(t, m, "/layer/0"), api.GalaxyRequest{By: "weights", Compute: true}
	state, err := m.Galaxy(t.Context(), layer, request)
	testkit.Check(t, err)
	survey, err := m.ExpertSurvey(t.Context(), request)
	testkit.Check(t, err)
	roster, err := m.Roster(t.Context(), layer, api.RosterRequest{Color: "rms", Compute: true})
	testkit.Check(t, err)
	if !strings.Contains(state.Pending.Cost, "18 KiB") || !strings.Contains(survey.Pending.Cost, "36 KiB") ||
		roster.Lacking.Remote != mixtureExperts || len(machine.hub.Requests()) > 0 {
		t.Errorf("%+v, %+v and %+v, after %v", state.Pending, survey.Pending, roster.Lacking, machine.hub.Requests())
	}

	request.Confirmed = true
	_, err = m.ExpertSurvey(t.Context(), request)
	testkit.Check(t, err)
	survey, err = machine.open(ref).ExpertSurvey(t.Context(), api.GalaxyRequest{By: "weights"})
	testkit.Check(t, err)
	if survey.Pending != nil || len(survey.Layers) != 2 || survey.Layers[0].Label != "layer 1" || survey.Layers[0].Nearest.B != 10 {
		t.Errorf("the next run knows %+v", survey)
	}
}

func TestALayerThatCannotBeComparedLeavesTheOthers(t *testing.T) {
	name := func(layer, expert int) string {
		return fmt.Sprintf("model.layers.%d.mlp.experts.%d.up_proj.weight", layer, expert)
	}
	zeros := make([]float32, 16)
	m := newMachine(t).openTensors(
		normalMatrix(name(0, 0), 1, 4, 4), normalMatrix(name(0, 1), 2, 2, 4),
		testkit.F32(name(1, 0), []int64{4, 4}, zeros...), testkit.F32(name(1, 1), []int64{4, 4}, zeros...),
		normalMatrix(name(2, 3), 3, 4, 4), normalMatrix(name(2, 9), 3, 4, 4),
		normalMatrix(name(3, 0), 4, 4, 4),
	)
	survey, err := m.ExpertSurvey(t.Context(), api.GalaxyRequest{By: "weights", Compute: true})
	testkit.Check(t, err)
	if len(survey.Refusals) != 2 || len(survey.Layers) != 1 || survey.Layers[0].Nearest != (api.Pair{A: 3, B: 9, Value: 1}) {
		t.Errorf("%+v", survey)
	}
	if galaxy := galaxyOf(t, m, "subspaces"); len(galaxy.Stars) > 0 || galaxy.Median != nil {
		t.Errorf("experts of zeros give %+v", galaxy)
	}
	_, err = m.Galaxy(t.Context(), node(t, m, "/layer/3"), api.GalaxyRequest{By: "weights"})
	testkit.WantError(t, err, "two experts or more")
	_, err = newMachine(t).openTensors(normalMatrix("w", 1, 2, 2)).ExpertsReport(t.Context(), "weights", nil)
	testkit.WantError(t, err, "no experts are recognised")
}
