package workspace_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/space"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func folderOfExperts(t *testing.T, experts int) string {
	t.Helper()
	var tensors []testkit.Tensor
	for i := range 2 * experts * 3 {
		name := fmt.Sprintf("model.layers.%d.mlp.experts.%d.%s_proj.weight", i/3/experts, i/3%experts, []string{"gate", "up", "down"}[i%3])
		tensors = append(tensors, testkit.F32(name, []int64{1, 2}, 1, 2))
	}
	return testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...)})
}

func TestWorkOnManyTensorsAllocatesLittleForEach(t *testing.T) {
	testkit.WithoutRaceDetector(t) // the race detector also changes what is allocated
	const few, many = 128, 640
	// The limits are allocations for each further tensor.
	limits := map[string]float64{"open": 6, "list": 0.01, "search": 0.05, "overview": 0.01, "architecture": 0.5}
	counts := map[string]float64{}
	for experts, sign := range map[int]float64{few: -1, many: 1} {
		folder := folderOfExperts(t, experts)
		var m *workspace.Model
		count := func(what string, work func() error) {
			counts[what] += sign * testing.AllocsPerRun(1, func() { testkit.Check(t, work()) }) / (6 * (many - few))
		}
		count("open", func() error {
			m = newMachine(t).open(folder)
			return nil
		})
		count("list", func() error { return m.WriteInfo(bufio.NewWriter(io.Discard), nil) })
		count("search", func() error {
			m.SearchWithin("expert 127 up", nil)
			return nil
		})
		count("overview", func() error {
			_, err := m.Table(m.Graph.Root, nil, workspace.Order{}, 0, 10)
			return err
		})
		fresh := 0
		count("architecture", func() error {
			fresh++
			request := api.SceneRequest{IDs: []string{space.Top}, Options: space.Options{"run": fmt.Sprint(fresh)}}
			_, err := m.OpenSolids(t.Context(), "architecture", request)
			return err
		})
	}
	for what, limit := range limits {
		if counts[what] > limit {
			t.Errorf("%s allocates %.2f times for each tensor, and may %g", what, counts[what], limit)
		}
	}
}

func TestWriteInfoWritesWhatEncodingJSONWould(t *testing.T) {
	odd := newMachine(t).openTensors(
		testkit.F32("scalar", []int64{}, 1), normalMatrix(`a "b" <é>`, 1, 2, 2), normalMatrix("c&d", 1, 2, 3),
	)
	for _, m := range []*workspace.Model{odd, newMachine(t).open("demo:q4"), newMachine(t).openTensors()} {
		var got, want bytes.Buffer
		out := bufio.NewWriter(&got)
		testkit.Check(t, m.WriteInfo(out, nil))
		testkit.Check(t, out.Flush())
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		testkit.Check(t, encoder.Encode(m.Info()))
		if got.String() != want.String() {
			t.Errorf("got %s, want %s", &got, &want)
		}
	}
}

func TestAPageOfAFinishedIndexRecallsOnlyItsOwnTensors(t *testing.T) {
	computer, folder := newMachine(t), folderOfExperts(t, 4)
	first := computer.open(folder)
	testkit.Check(t, first.Index(t.Context(), first.Graph.Tensors()))
	testkit.Check(t, first.Close())

	m := computer.open(folder)
	table, err := m.Table(m.Graph.Root, nil, workspace.Order{}, 3, 5)
	testkit.Check(t, err)
	root, err := m.Detail("/")
	testkit.Check(t, err)
	if table.Rows[0].Node.Health.Indexed != 1 || root.Node.Health.Indexed != 5 {
		t.Errorf("the first row has %+v, and the model %+v", table.Rows[0].Node.Health, root.Node.Health)
	}
}
