package workspace_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func addNormStep(w *tmruntest.Writer, number int64) *tmruntest.Writer {
	shape := tensor.Shape{1, 2, 8}
	return w.Step(number, w.Full("model.norm", tmrun.Output, shape, tmruntest.Ramp(shape, float32(100*number))))
}

func cellsOfColumn(result *tql.Result, column int) (cells []string) {
	for _, row := range result.Rows {
		cells = append(cells, row.Cells[column].String())
	}
	return cells
}

func anyCost(tql.Cost) error { return nil }

func TestTheDemosRunHasPyTorchsValuesBesideItsWeights(t *testing.T) {
	type figures struct {
		Shape         tensor.Shape
		First         []float64
		Min, Max, RMS float64
	}
	var want struct {
		Texts  []string
		Layers []struct{ Output, QOutput, QWeightGrad figures }
	}
	testkit.ReadJSON(t, "../../testdata/reference/demo-run.json", &want)
	machine := newMachine(t)
	m, weights := machine.open("demo:tuned+demo:run"), machine.open("demo:tuned")
	if len(m.Findings) > 0 || m.Graph.Root.Parameters != weights.Graph.Root.Parameters || !slices.Equal(m.Describe().Run.Tokens.Texts[0], want.Texts) {
		t.Errorf("the findings are %v, and the run %+v", m.Findings, m.Describe().Run)
	}
	for i, layer := range want.Layers {
		for place, want := range map[string]figures{"/output": layer.Output, "/attn/q/output": layer.QOutput, "/attn/q/weight_grad": layer.QWeightGrad} {
			capture := node(t, m, "/layer/"+strconv.Itoa(i)+place)
			first := make([]float64, len(want.First))
			testkit.Check(t, capture.Tensor.Read64(t.Context(), tensor.Run(0, 4), first))
			_, err := m.Figures(t.Context(), capture)
			testkit.Check(t, err)
			got := m.Subject(capture).Profile
			rms := math.Sqrt(got.SumSquares / float64(got.Finite))
			if !slices.Equal(capture.Tensor.Shape(), want.Shape) || !slices.Equal(first, want.First) ||
				got.Min != want.Min || got.Max != want.Max || math.Abs(rms/want.RMS-1) > 1e-6 {
				t.Errorf("%s begins %v and has %+v; want %+v", capture.Address, first, got.Summary, want)
			}
		}
	}
	detail, err := m.Detail("/layer/0/attn/q/output")
	testkit.Check(t, err)
	if detail.Node.Buffer || detail.Node.Captured != "output" || detail.Capture.Class != "Linear" {
		t.Errorf("a capture is %+v, %+v", detail.Node, detail.Capture)
	}
	// The fourth step was given one token, and has those before it in its cache.
	if texts := machine.open("demo:run@3").Describe().Run.Tokens.Texts[0]; !slices.Equal(texts, want.Texts[:10]) {
		t.Errorf("the tokens are %q", texts)
	}
	if other := machine.open("demo:base+demo:run").Findings; len(other) != 1 || !strings.Contains(other[0].Fault.Cause, "ran other values") {
		t.Errorf("over the base, the findings are %v", other)
	}
}

func TestCachedTokensKeepTheirPadding(t *testing.T) {
	w := tmruntest.New(tmruntest.Llama(1))
	for number, tokens := range []tmrun.Tokens{
		{IDs: [][]int64{{0, 7}}, Mask: [][]int64{{0, 1}}},
		{IDs: [][]int64{{8}}, Mask: [][]int64{{1}}, Past: 2},
		{IDs: [][]int64{{9}}, Texts: [][]string{{"nine"}}, Past: 4},
	} {
		w.Record(tmrun.StepFrame, tmrun.Step{Number: int64(number), Tokens: &tokens})
	}
	got := newMachine(t).open(w.Save(t)).Describe().Run.Tokens
	if strings.Join(got.Texts[0], " ") != "#0 #7 #8 … nine" || !slices.Equal(got.Padding[0], []bool{true, false, false, false, false}) {
		t.Errorf("got %+v", got)
	}
}

func TestARunGrowsWhileItIsOpen(t *testing.T) {
	writer := addNormStep(tmruntest.New(tmruntest.Llama(1)), 0)
	path, w := writer.Save(t), newMachine(t).launch()
	first, err := w.Open(t.Context(), path+"@0")
	testkit.Check(t, err)
	testkit.Write(t, path, addNormStep(writer, 2).Bytes())

	result, err := first.Query(t.Context(), "select run.max", anyCost)
	testkit.Check(t, err)
	run, err := first.RefreshRun(t.Context())
	testkit.Check(t, err)
	if cellsOfColumn(result, 1)[0] != "15" || first.Stale() || !slices.Equal(run.Steps, []int64{0, 2}) || run.Step != 0 || run.Ended {
		t.Errorf("got %v in %+v", cellsOfColumn(result, 1), run)
	}
	last, err := w.Open(t.Context(), path)
	testkit.Check(t, err)
	if again, _ := w.Open(t.Context(), path+"@0"); again != first || last.Run().Step.Number != 2 {
		t.Error("the first step is another model now, or the last is not the new one")
	}

	testkit.Write(t, path, addNormStep(tmruntest.New(tmruntest.Llama(2)), 7).Bytes())
	other, err := w.Open(t.Context(), path)
	testkit.Check(t, err)
	if !first.Stale() || other.Run().Step.Number != 7 {
		t.Error("a new run in the same file passes for the old one")
	}
}

func TestSteppingLeavesOneModelAndOneRecent(t *testing.T) {
	writer := tmruntest.New(tmruntest.Llama(1))
	for number := range int64(30) {
		addNormStep(writer, number)
	}
	path, w := writer.Done().Save(t), newMachine(t).launch()
	m, err := w.Browse(t.Context(), path+"@29")
	testkit.Check(t, err)
	for number := range int64(29) {
		left := m
		m, err = m.GoToStep(t.Context(), number)
		testkit.Check(t, err)
		if _, err := w.Model(left.ID()); err != nil || m.Run().Probe != left.Run().Probe {
			t.Fatalf("at step %d the file was opened again, or the step before is gone at once: %v", number, err)
		}
	}
	open, recents := w.Status().Models, w.Start().Recents
	if len(open) != 1 || open[0].Ref != path+"@28" || len(recents) != 1 || recents[0].Ref != path {
		t.Errorf("the open models are %+v, and the recent ones %+v", open, recents)
	}
	_, err = m.GoToStep(t.Context(), 30)
	testkit.WantError(t, err, "no step 30")
	testkit.Check(t, w.Close())
	if _, err := node(t, m, "/final_norm/output").Tensor.Scalar(t.Context(), 0); err == nil {
		t.Error("the file is still open")
	}
}

func TestAQueryOfAllSteps(t *testing.T) {
	w := addNormStep(addNormStep(tmruntest.New(tmruntest.Llama(1)), 1), 3).Step(4)
	m := newMachine(t).open(w.Done().Save(t))
	result, err := m.QuerySteps(t.Context(), `model["/final_norm/output"] | select run.min`, anyCost)
	testkit.Check(t, err)
	if steps, least := cellsOfColumn(result, 0), cellsOfColumn(result, 2); !slices.Equal(steps, []string{"1", "3"}) ||
		!slices.Equal(least, []string{"100", "300"}) || !strings.Contains(strings.Join(result.Notes, ""), "does not fit 1 step") {
		t.Errorf("the steps %v have %v, and the notes are %q", steps, least, result.Notes)
	}
	_, err = m.QuerySteps(t.Context(), `model["absent"]`, anyCost)
	testkit.WantError(t, err, "no tensor or module of this name")
}

func TestARunsNameMayHoldItsMarks(t *testing.T) {
	machine, data := newMachine(t), addNormStep(addNormStep(tmruntest.New(tmruntest.Llama(1)), 0), 1).Bytes()
	folder := testkit.Folder(t, map[string][]byte{"a+b@1.tmrun": data, "trace.bin": data})
	for _, name := range []string{"a+b@1.tmrun", "trace.bin"} {
		path := filepath.Join(folder, name)
		if m := machine.open(path + "@0"); m.Ref != path+"@0" || m.Run().Step.Number != 0 {
			t.Errorf("%s opens as %s", name, m.Ref)
		}
		if a, b, isPair := workspace.CutPair(path + "@0.." + path + "@1"); !isPair || a != path+"@0" || b != path+"@1" {
			t.Errorf("two steps of %s divide into %q and %q", name, a, b)
		}
	}
}

func TestAProjectKeepsAStepOfARunThatGrows(t *testing.T) {
	machine, writer := newMachine(t), addNormStep(tmruntest.New(tmruntest.Llama(1)), 0)
	path := writer.Save(t)
	spot := api.Spot{Address: "/final_norm/output"}
	project := machine.saveProject(filepath.Join(t.TempDir(), "p"), spot, path+"@0", "demo:tuned+demo:run@2").Path
	testkit.Write(t, path, addNormStep(writer, 1).Done().Bytes())

	_, state := machine.openProject(project)
	for i, want := range []string{path + "@0", "demo:tuned+demo:run@2"} {
		if link := state.Links[i]; link.State != "linked" || link.Ref != want || link.Open == "" {
			t.Errorf("the link of %s is %+v", want, link)
		}
	}
	testkit.Write(t, path, addNormStep(tmruntest.New(tmruntest.Llama(2)), 0).Bytes())
	if _, state = machine.openProject(project); state.Links[0].State != "changed" {
		t.Errorf("the link of another run is %+v", state.Links[0])
	}
	testkit.Check(t, os.Remove(path))
	if _, state = machine.openProject(project); state.Links[0].State != "missing" {
		t.Errorf("the link of a lost run is %+v", state.Links[0])
	}
}

func TestARunSuggestsItsWeights(t *testing.T) {
	machine, head := newMachine(t), tmruntest.Llama(1)
	head.Model, head.Commit = "org/model", strings.Repeat("a", 40)
	path := addNormStep(tmruntest.New(head), 0).Save(t)
	if run := machine.open(path).Describe().Run; run.AtHand || run.Suggested != "org/model@"+head.Commit {
		t.Errorf("with nothing cached, the run is %+v", run)
	}
	snapshot := writeWeights(t, filepath.Join(machine.settings.Hub.CacheDir, "models--org--model", "snapshots", head.Commit), 1)
	if run := machine.open(path).Describe().Run; !run.AtHand || run.Suggested != snapshot {
		t.Errorf("with a snapshot, the run is %+v", run)
	}
}

func BenchmarkOpenStep(b *testing.B) {
	w := workspace.New(workspace.Settings{CacheDir: b.TempDir(), ConfigDir: b.TempDir()}, new(progress.Board))
	defer w.Close()
	m, err := w.Open(b.Context(), "demo:tuned+demo:run")
	testkit.Check(b, err)
	for step := int64(0); b.Loop(); step++ {
		next, err := m.OpenStep(b.Context(), step%5)
		testkit.Check(b, err)
		next.Describe()
		testkit.Check(b, next.Close())
	}
}
