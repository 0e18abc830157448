package workspace_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const lossData = "../compare/quantloss/testdata/"

// quantisationFigures has a node's figures by their ids without the prefix. It is nil if the node has none.
func quantisationFigures(m *workspace.Model, of *model.Node) map[string]metric.Value {
	subject := m.Subject(of)
	if subject.Quant == nil {
		return nil
	}
	figures := map[string]metric.Value{}
	for _, declared := range metric.OfQuantisation() {
		figures[strings.TrimPrefix(declared.ID, metric.QuantPrefix)] = declared.Of(subject)
	}
	return figures
}

// expectedLosses has NumPy's figures by fixture, tensor and id.
func expectedLosses(t *testing.T) (expected map[string]map[string]map[string]float64) {
	testkit.ReadJSON(t, lossData+"expected.json", &expected)
	return expected
}

func openBothWays(t *testing.T, original, quantised string) []*workspace.Model {
	var pairs []*workspace.Model
	for _, ref := range []string{workspace.PairRef(original, quantised), workspace.PairRef(quantised, original)} {
		m := newMachine(t).open(ref)
		testkit.Check(t, m.MeasureQuantisation(t.Context(), m.Graph.Tensors()))
		pairs = append(pairs, m)
	}
	return pairs
}

func TestTheLossOfGGUFTypesIsThatOfNumPyInEitherDirection(t *testing.T) {
	for _, m := range openBothWays(t, lossData+"blocks.safetensors", lossData+"blocks.gguf") {
		for name, figures := range expectedLosses(t)["blocks"] {
			got := quantisationFigures(m, node(t, m, name))
			for id, want := range figures {
				if !got[id].Defined || math.Abs(got[id].Number-want) > testkit.Tolerance*want {
					t.Errorf("%s: %s of %s is %+v, want %v", m.Label, id, name, got[id], want)
				}
			}
		}
		if types := m.QuantisationByType(m.Graph.Tensors()); len(types) != 5 || types[0].Weights != 24*96 {
			t.Errorf("the types are %+v", types)
		}
	}
}

func TestTheScalesOfAWQAreFoundWithoutBeingTold(t *testing.T) {
	// Fitted scales leave a little less than the true ones, by chance.
	tolerances := map[string]float64{"relf": 0.04, "max_group_relf": 0.25}
	for _, m := range openBothWays(t, lossData+"plain", lossData+"awq") {
		for name, figures := range expectedLosses(t)["awq"] {
			got := quantisationFigures(m, node(t, m, name))
			for id, want := range figures {
				if !got[id].Defined || math.Abs(got[id].Number-want) > max(tolerances[id], testkit.Tolerance)*want {
					t.Errorf("%s: %s of %s is %+v, want %v", m.Label, id, name, got[id], want)
				}
			}
		}
		if story := strings.Join(m.Comparison().Story, " "); !strings.Contains(story, "In 6 of the 7 quantised tensors") {
			t.Errorf("the story is %q", story)
		}
	}
}

func TestChannelScalesAreTracedToTheNeighboursThatMakeUpForThem(t *testing.T) {
	for _, m := range openBothWays(t, lossData+"plain", lossData+"awq") {
		for address, want := range map[string][]string{
			"/layer/0/attn/o/weight":   nil,
			"/layer/0/attn/k/weight":   {"columns input_layernorm"},
			"/layer/0/mlp/down/weight": {"columns mlp.up_proj"},
			"/layer/0/mlp/up/weight":   {"columns post_attention_layernorm", "rows mlp.down_proj"},
		} {
			report, err := m.Quantisation(t.Context(), node(t, m, address), workspace.QuantisationRequest{})
			testkit.Check(t, err)
			var got []string
			for _, scales := range report.Scales {
				for _, neighbour := range scales.Neighbours {
					name := strings.TrimPrefix(node(t, m, neighbour.Address).Name, "model.layers.0.")
					got = append(got, scales.Side+" "+strings.TrimSuffix(name, ".weight"))
				}
			}
			if !slices.Equal(got, want) || len(report.Scales) != len(want) {
				t.Errorf("%s: %s has %q, want %q", m.Label, address, got, want)
			}
		}
	}
}

func TestQuantisationErrorIsInQueriesAndRankings(t *testing.T) {
	expected := expectedLosses(t)["blocks"]
	m := newMachine(t).open(workspace.PairRef(lossData+"blocks.safetensors", lossData+"blocks.gguf"))
	if rows := ask(t, m, api.QueryRequest{Text: "quant.relf < 0.01 and quant.bits_per_weight == 8.5"}).Rows; len(rows) != 1 {
		t.Errorf("the rows are %+v", rows)
	}
	groups := node(t, m, `=model["q4_0.weight"].group_error()`)
	figures, err := m.Figures(t.Context(), groups)
	testkit.Check(t, err)
	largest := figures.Figures[slices.IndexFunc(figures.Figures, func(figure api.Figure) bool { return figure.ID == "max" })]
	if want := expected["q4_0.weight"]["max_group_relf"]; math.Abs(*largest.Value-want) > testkit.Tolerance*want {
		t.Errorf("the worst group has %v, want %v", *largest.Value, want)
	}
	report, err := m.Quantisation(t.Context(), m.Graph.Root, workspace.QuantisationRequest{RankBy: "quant.bits_per_weight"})
	testkit.Check(t, err)
	var counted int64
	for _, bin := range report.Spread {
		counted += bin.Groups
	}
	if report.Side != "B" || report.Ranking[0].Type != "Q8_0" || report.Ranking[4].Type != "MXFP4" || counted != 5*24*3 {
		t.Errorf("the report is %+v", report)
	}
}

func TestAPairWithoutAQuantisedSideHasNoQuantisationError(t *testing.T) {
	for _, ref := range []string{"demo:base..demo:tuned", "demo:q4..demo:q4"} {
		m := newMachine(t).open(ref)
		testkit.Check(t, m.MeasureQuantisation(t.Context(), m.Graph.Tensors()))
		if m.Describe().Quantised || quantisationFigures(m, m.Graph.Root) != nil {
			t.Errorf("%s counts as quantised", ref)
		}
		_, err := m.Node(`=model["/layer/0/attn/q/weight"].quant_error()`)
		testkit.WantError(t, err, "a quantised one")
	}
}

// Most rows of the demo's embedding are nearly the same, so its columns' errors are far from independent.
func TestARealQuantiserWithoutChannelScalesIsGivenNone(t *testing.T) {
	m := newMachine(t).open("demo:base..demo:q4")
	testkit.Check(t, m.MeasureQuantisation(t.Context(), m.Graph.Tensors()))
	if figures := quantisationFigures(m, m.Graph.Root); figures["scaled"].Number != 0 || figures["bits_per_weight"].Number != 5 {
		t.Errorf("the figures are %+v", figures)
	}
}

func TestFetchingSettlesTheVerdictOfWhatWasMeasuredBefore(t *testing.T) {
	machine := newMachine(t)
	isSettledByFetch := func() bool {
		w := machine.launch()
		defer w.Close()
		m, err := w.Open(t.Context(), workspace.PairRef("demo:tuned", "demo:q4"))
		testkit.Check(t, err)
		matrix := node(t, m, "/layer/0/attn/q/weight")
		testkit.Check(t, m.Fetch(t.Context(), matrix))
		found, known := m.Verdict(matrix)
		return known && !found.Provisional
	}
	if !isSettledByFetch() {
		t.Fatal("the verdict is provisional after the first measurement")
	}
	// The sums stay, as they do when a pass is cancelled just before its verdict.
	testkit.Check(t, os.RemoveAll(filepath.Join(machine.settings.CacheDir, "analysis-results")))
	if !isSettledByFetch() {
		t.Error("the verdict stays provisional once the sums are known")
	}
}
