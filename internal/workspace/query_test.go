package workspace_test

import (
	"errors"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func ask(t *testing.T, m *workspace.Model, request api.QueryRequest) api.QueryResult {
	t.Helper()
	request.Limit = max(request.Limit, 2)
	result, err := m.QueryPage(t.Context(), request)
	if testkit.Check(t, err); result.Problem != nil {
		t.Fatalf("%s: %+v", request.Text, result.Problem)
	}
	return result
}

func TestAQueryDownloadsNoMoreThanItsFieldsNeed(t *testing.T) {
	for query, want := range map[string]int64{
		`name != "a" | sort bytes | select shape, parameters`: 0,
		`group by dtype select sum(bytes)`:                    0,
		`(model["a"] @ model["b"]).shape`:                     0,
		`rms > 0 and rank == 3`:                               0,
		`rms > 0 and name == "b"`:                             tensorBytes,
		`rms > 0 | sort kurtosis | where name == "b"`:         tensorBytes,
		`select rms | top 1`:                                  tensorBytes,
		`name in ["b", "first"] or rms > 0 | select name`:     2 * tensorBytes,
		`group by name select max(rms) | where name == "b"`:   tensorBytes,
		`name == "a" and rms < 2 * model["b"].rms`:            2 * tensorBytes,
		`model.nonfinite() | where name == "b"`:               tensorBytes,
		`model.where(value > 4 and name == "b")`:              tensorBytes,
		`model.where(name in ["a", "c"]).largest(1)`:          2 * tensorBytes,
		`model["b"][7]`:                                       300 * 4,
		`model["a"] - model["b"].T`:                           2 * tensorBytes,
	} {
		machine := newMachine(t)
		// Opening reads ahead into the first tensor, which the queries therefore leave alone.
		machine.hub.Repo("org/model").Commit(hubtest.Files{weightsFile: testkit.Safetensors(
			normalMatrix("first", 1, 1, 90_000), normalMatrix("a", 2, 300, 300), normalMatrix("b", 3, 300, 300),
			normalMatrix("c", 4, 300, 300))})
		m := machine.open("org/model")
		machine.hub.ClearLog()
		var stated int64
		_, err := m.Query(t.Context(), query, func(cost tql.Cost) error {
			if stated = cost.Download; len(machine.hub.Requests()) > 0 {
				t.Errorf("%s read before it asked", query)
			}
			return nil
		})
		testkit.Check(t, err)
		if got := machine.hub.BytesOf(weightsFile); got != want || stated < got {
			t.Errorf("%s fetched %d bytes, having stated %d; want %d", query, got, stated, want)
		}
	}
}

func TestAnIndexedModelIsNotReadAgain(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	first := machine.open(ref)
	request := api.QueryRequest{Text: "rms > 0"}
	machine.hub.ClearLog()
	if result := ask(t, first, request); !strings.HasPrefix(result.Cost, "This needs a download of ") || len(machine.hub.Requests()) > 0 {
		t.Errorf("%+v, after %v", result, machine.hub.Requests())
	}
	request.Confirmed = true
	ask(t, first, request)

	// With the weights gone, only the index can answer.
	machine.settings.Hub.CacheDir = t.TempDir()
	again := machine.open(ref)
	if workspace.RemoteBytes(again.Graph.Tensors()) < 2*tensorBytes {
		t.Fatal("the weights are still here")
	}
	machine.hub.ClearLog()
	for query, rows := range map[string]int{"top 2 by kurtosis": 2, "model.nonfinite()": 0, "model.where(abs(value) > 50)": 0} {
		if result := ask(t, again, api.QueryRequest{Text: query}); result.Total != rows || result.Cost != "" {
			t.Errorf("%s: %+v", query, result)
		}
	}
	if requests := machine.hub.Requests(); len(requests) > 0 {
		t.Errorf("asked %v", requests)
	}
}

func TestALargeProductIsStatedFirst(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 200_000, 4))
	if result := ask(t, m, api.QueryRequest{Text: `model["w"] @ model["w"].T`}); !strings.Contains(result.Cost, "billion multiply-adds") {
		t.Errorf("%+v", result)
	}
	if result := ask(t, m, api.QueryRequest{Text: `(model["w"] @ model["w"].T)[5, :3]`}); result.Cost != "" || result.Total != 3 {
		t.Errorf("%+v", result)
	}
	result := ask(t, m, api.QueryRequest{Text: `model["w"][:]`})
	if result.Total != tql.MostValues || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "800,000") {
		t.Errorf("%d rows, and the notes %q", result.Total, result.Notes)
	}
	_, err := m.Query(t.Context(), `model["w"].where(value > 0) | select count()`, func(tql.Cost) error { return nil })
	testkit.WantError(t, err, "more than 100,000 values")
}

func TestPlainCellsKeepEveryDigit(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 1000, 4))
	for plain, want := range map[bool]string{false: "16 KiB", true: "16000"} {
		if got := ask(t, m, api.QueryRequest{Text: "select bytes", Limit: 1, Plain: plain}).Rows[0].Cells[1]; got != want {
			t.Errorf("plain %v gives %q", plain, got)
		}
	}
}

func TestPagingAndSortingRepeatNoWork(t *testing.T) {
	m := newMachine(t).openTensors(testkit.F32("w", []int64{5}, 3, -9, 1, 20, 5))
	const query = "model.largest(4)"
	ask(t, m, api.QueryRequest{Text: query})
	_, err := m.Query(t.Context(), query, func(tql.Cost) error { return errors.New("the search began again") })
	testkit.Check(t, err)
	page := ask(t, m, api.QueryRequest{Text: query, Sort: "value", Descending: true, Offset: 2, Limit: 9})
	if page.Total != 4 || len(page.Rows) != 2 || page.Rows[0].Cells[2] != "3" || page.Rows[1].Reference != "/w[1]" {
		t.Errorf("%+v", page)
	}
}

func TestAFilterJudgesOnlyWhatIsKnown(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m := machine.open(ref)
	machine.hub.ClearLog()
	const text = `name == "a" or (name == "b" and rms > 0.5)`
	state := func() api.FilterState {
		found, err := m.FilterState(t.Context(), text, node(t, m, "b"))
		testkit.Check(t, err)
		return found
	}
	if got := state(); got != (api.FilterState{Matches: 1, Undecided: 1}) || len(machine.hub.Requests()) > 0 {
		t.Errorf("%+v, after %v", got, machine.hub.Requests())
	}
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
	if got := state(); got != (api.FilterState{Matches: 2, Holds: true}) {
		t.Errorf("once b is indexed: %+v", got)
	}
	first, _ := m.Filter(t.Context(), text)
	if second, _ := m.Filter(t.Context(), text); first != second {
		t.Error("the filter was worked out again")
	}
}

func TestAnExpressionIsANode(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("a", []int64{2, 2}, 1, 2, 3, 4), testkit.F32("b", []int64{2, 2}, 10, 20, 30, 40), testkit.F32("=c", nil, 1))
	for query, want := range map[string]string{
		`model["a"] - model["b"].T`: "-36", `model["a"] - model["b"][1, 1]`: "-36", `model["b"][1]`: "40", `model["a"]`: "4",
	} {
		reference := ask(t, m, api.QueryRequest{Text: query}).Tensor
		detail, err := m.Detail(reference)
		if testkit.Check(t, err); detail.Node.Address != reference || len(detail.Ancestors) != 1 || detail.Cell != nil {
			t.Errorf("%s: %+v", reference, detail)
		}
		last := api.Cell{Row: detail.Tensor.Layout.Rows - 1, Col: 1}
		scalar, err := m.Scalar(t.Context(), node(t, m, reference), last)
		if testkit.Check(t, err); scalar.Text != want {
			t.Errorf("%s is %s, want %s", scalar.Address, scalar.Text, want)
		}
		if back, err := m.Detail(scalar.Address); err != nil || back.Node.Address != reference || *back.Cell != last {
			t.Errorf("%s leads to %+v, %v", scalar.Address, back, err)
		}
		if look(t, m, reference)[0] != nil || m.Subject(node(t, m, reference)).Profile == nil {
			t.Errorf("%s has no picture, or no figures", reference)
		}
	}
	if node(t, m, "=c").Name != "=c" {
		t.Error("a stored name must keep its meaning")
	}
	_, err := m.Node("=rms > 1")
	testkit.WantError(t, err, "not a tensor")
}
