package acceptance

import (
	"math"
	"path/filepath"
	"testing"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/report"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// recordedPair is what scripts/fixtures/diff_numpy.py found.
type recordedPair struct {
	Comparable int
	Total      map[string]*float64
	Tensors    map[string]map[string]*float64
	SHA256     string
}

func recorded(t *testing.T, name string) recordedPair {
	var pairs map[string]recordedPair
	testkit.ReadJSON(t, "../../testdata/reference/diff.json", &pairs)
	return pairs[name]
}

func diffOf(t *testing.T, m *workspace.Model, depth workspace.Depth) *report.Diff {
	request := workspace.DiffRequest{Depth: depth, Pictures: workspace.NoPictures}
	diff, err := m.Diff(t.Context(), request, func(tql.Cost) error { return nil })
	testkit.Check(t, err)
	return diff
}

func compareWithNumPy(t *testing.T, diff *report.Diff, want recordedPair) {
	t.Helper()
	worst, found := distanceOfFigures(t, "the total", diff.Total, want.Total), 0
	weights := 0
	for _, one := range diff.Tensors {
		if one.Comparable && !one.Buffer {
			weights++
		}
		if one.NameA != nil && want.Tensors[*one.NameA] != nil {
			worst, found = max(worst, distanceOfFigures(t, one.Path, one.Figures, want.Tensors[*one.NameA])), found+1
		}
	}
	if found == 0 || found != len(want.Tensors) || weights != want.Comparable || len(diff.Proposals) > 0 {
		t.Errorf("found %d of %d tensors, with the counts %v and proposals %v", found, len(want.Tensors), diff.Counts, diff.Proposals)
	}
	t.Logf("%d comparable weights, worst relative error %.1e", want.Comparable, worst)
}

func distanceOfFigures(t *testing.T, name string, figures report.Figures, want map[string]*float64) (worst float64) {
	t.Helper()
	for id, value := range want {
		declared, _ := metric.Find(id)
		got := declared.Of(figures.Subject)
		if value == nil || !got.Defined {
			if got.Defined != (value != nil) {
				t.Errorf("%s of %s is %+v, want %v", id, name, got, value)
			}
			continue
		}
		scale := math.Abs(*value)
		if id == "mean_change" {
			scale = *want["mean_abs_change"]
		}
		if gap := math.Abs(got.Number - *value); !(gap <= testkit.Tolerance*scale) {
			t.Errorf("%s of %s is %.10g, want %.10g", id, name, got.Number, *value)
		} else if scale > 0 {
			worst = max(worst, gap/scale)
		}
	}
	return worst
}

func TestRealFineTunesAgreeWithNumPyAndAreDenseUpdates(t *testing.T) {
	for _, pair := range []struct {
		name, a, b string
		updated    int
	}{
		{"sst2", "distilbert/distilbert-base-uncased", "distilbert/distilbert-base-uncased-finetuned-sst-2-english", 100},
		{"ner", "google-bert/bert-base-cased", "dslim/bert-base-NER", 197},
	} {
		t.Run(pair.name, func(t *testing.T) {
			_, m := open(t, hubSettings(t), workspace.PairRef(pair.a, pair.b))
			compareWithNumPy(t, diffOf(t, m, workspace.AllValues), recorded(t, pair.name))
			wantOnlyDenseUpdates(t, m, pair.updated)
			diffOf(t, m, workspace.ExplainedValues)
			wantOnlyDenseUpdates(t, m, pair.updated)
			if open := m.Comparison().Unexplained; open > 0 {
				t.Errorf("%d verdicts are still provisional", open)
			}
		})
	}
}

func TestAnONNXExportShowsNoChange(t *testing.T) {
	_, m := open(t, hubSettings(t), workspace.PairRef("sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"))
	diff := diffOf(t, m, workspace.AllValues)
	compareWithNumPy(t, diff, recorded(t, "onnx"))
	if diff.Verdicts[verdict.Unchanged] != diff.Counts[report.Comparable] {
		t.Errorf("the verdicts are %v", diff.Verdicts)
	}
}

func TestAGGUFShowsOnlyTheErrorOfQuantisation(t *testing.T) {
	settings, want := hubSettings(t), recorded(t, "gguf")
	w, original := open(t, settings, "HuggingFaceTB/SmolLM2-135M-Instruct")
	testkit.Check(t, original.Fetch(t.Context(), original.Graph.Root))
	path := filepath.Join(t.TempDir(), "q8_0.gguf")
	if hash := writeQ8(t, original, path); hash != want.SHA256 {
		t.Fatalf("the tensors have the hash %s, and those that gguf writes %s", hash, want.SHA256)
	}
	m, err := w.Compare(t.Context(), original.Ref, path, align.Options{})
	testkit.Check(t, err)
	diff := diffOf(t, m, workspace.AllValues)
	compareWithNumPy(t, diff, want)
	for _, one := range diff.Tensors {
		if wanted := map[bool]verdict.Kind{true: verdict.Quantization, false: verdict.Unchanged}[one.IsMatrix]; one.Verdict != wanted {
			t.Errorf("%s is taken for %s: %s", one.Path, one.Verdict, one.Evidence)
		}
	}
}
