package tql_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

// numbers lists the cells of the columns that hold numbers, row after row.
func numbers(result *tql.Result) (found []float64) {
	for _, row := range result.Rows {
		for i, cell := range row.Cells {
			if number, err := strconv.ParseFloat(cell.String(), 64); err == nil && result.Columns[i].Type == tql.Number {
				found = append(found, number)
			}
		}
	}
	return found
}

func TestAnalysesAgreeWithNumPy(t *testing.T) {
	var reference map[string][]float64
	testkit.ReadJSON(t, "../../testdata/reference/analysis-demo.json", &reference)
	if len(reference) == 0 {
		t.Fatal("the reference is empty")
	}
	m := open(t, "demo:base")
	near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-4*max(math.Abs(want), 0.1) }
	for query, want := range reference {
		if got := numbers(run(t, t, m, query)); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s\n got %v\nwant %v", query, got, want)
		}
	}
}

func TestAnalysedFieldsOfOddTensors(t *testing.T) {
	m := oddModel(t)
	for query, want := range map[string]string{
		// With NaN and Inf as 0, the first holds 1 and 2 in one column.
		`name like "*mlp*" | select round(spectral_norm ** 2) as norm, round(stable_rank) as rank`: "layers.2.mlp.weight 5 1; " +
			"layers.10.mlp.weight 0 null",
		`name in ["empty", "step", "ids", "six"] | select count(spectral_norm is null) as n`: "4",
		// 1 2 3 / 4 5 −6 becomes 0 0 0 / 6 6 −6, or with a tie rounded up 0 0 6: the worst moves by 3 either way.
		`model["layers.0.attn.weight"] | select whatif.max_error("ternary_absmax_tensor"), whatif.relf("q4_k")`: "" +
			"layers.0.attn.weight 3 null",
	} {
		if got := cells(run(t, t, m, query)); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestAWhatIfFieldIsTheErrorOfTheRoundTrip(t *testing.T) {
	m := open(t, "demo:base")
	const weights = `model["layer.0.attn.q_proj"]`
	field := numbers(run(t, t, m, weights+` | select whatif.relf("nf4")`))[0]
	direct := numbers(run(t, t, m, fmt.Sprintf(`(%s.quantize("nf4") - %[1]s).l2 / %[1]s.l2`, weights)))[0]
	if math.Abs(field-direct) > 1e-5*direct || direct == 0 {
		t.Errorf("the field is %v, and the error %v", field, direct)
	}
}

func TestAWhatIfErrorBringsItsZeros(t *testing.T) {
	m := open(t, "demo:base")
	const first = `model["layer.0.attn"] | top 1 by whatif.relf("ternary_absmax_row")`
	spelt := first + ` | select dtype, shape, whatif.relf("ternary_absmax_row"), whatif.p0("ternary_absmax_row")`
	if got, want := cells(run(t, t, m, first)), cells(run(t, t, m, spelt)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMistakesInAnalyses(t *testing.T) {
	m := open(t, "demo:base")
	for query, want := range map[string]string{
		`model["embed.token"].lowrank(0)`:                 "from 1 up",
		`model["embed.token"].lowrank()`:                  "takes one argument",
		`model["embed.token"].row_corr(1)`:                "takes no argument",
		`model["layer.0"].lowrank(2)`:                     "one is needed",
		`model["embed.token"].quantize("q9")`:             "no such scheme",
		`model["embed.token"].scales()`:                   "has no scales",
		`model["embed.token"].similarity("head")`:         "name an attention block",
		`model.similarity("row")`:                         "use head, expert or layer",
		`model.similarity("head", "cka")`:                 "use weights or subspaces",
		`model.where(rms > 1).similarity("layer")`:        "by their own headers",
		`whatif.relf > 0.1`:                               `whatif.relf("q4_k")`,
		`whatif.relff("q4_k") > 0.1`:                      "try whatif.relf",
		`group by layer.index select whatif.relf("nf4")`:  "may differ within a group",
		`model["embed.token"].singular_values(2).lowrank`: "is a method",
	} {
		if _, err := m.Query(t.Context(), query, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", query, err, want)
		}
	}

	rule, err := tql.CompileFilter("stable_rank < 2")
	testkit.Check(t, err)
	_, err = rule.Bind(tql.Source{Graph: m.Graph, Profile: m.Source().Profile})
	testkit.WantError(t, err, "explicit analysis")
}

func TestArgumentsOfAnalysesAreCompleted(t *testing.T) {
	m := open(t, "demo:base")
	for typed, want := range map[string]string{
		`model["embed.token"].lowr`:         "lowrank(",
		`model["embed.token"].quantize("q4`: `q4_k"`,
		`top 3 by whatif.rel`:               "whatif.relf(",
		`top 3 by whatif.p0("nf`:            `nf4"`,
		`model.similarity("ex`:              `expert"`,
		`model.similarity("expert", "s`:     `subspaces"`,
	} {
		if offers := m.CompleteQuery(typed, len(typed)); len(offers) == 0 || offers[0].Text != want {
			t.Errorf("%s is completed by %v", typed, offers)
		}
	}
}

func TestAnyAnalysisOfAnOddTensorAnswersOrExplains(t *testing.T) {
	m := oddModel(t)
	calls := []string{
		"lowrank(1)", "lowrank(9e15)", "singular_values()", "singular_values(9e15)", "components(3)", "scores(3)",
		"row_corr()", "col_corr()", `quantize("int4_g32")`, `quantize("q8_0").scales()`, `similarity("head")`,
	}
	for _, node := range m.Graph.Tensors() {
		for _, call := range calls {
			query := fmt.Sprintf("model[%q].%s", node.Name, call)
			result, err := m.Query(t.Context(), query, func(tql.Cost) error { return nil })
			if mistake, is := errors.AsType[*tql.Error](err); err != nil && (!is || mistake.Cure == "") {
				t.Errorf("%s: %v", query, err)
			} else if err == nil && result.Tensor == nil && len(result.Rows) == 0 {
				t.Errorf("%s gives nothing", query)
			}
		}
	}
}

func TestAnEstimateIsMarkedThroughArithmetic(t *testing.T) {
	m := openTensors(t, testkit.F32("w", []int64{1, 2}, 3, 4))
	m.Graph.Tensors()[0].Notes = append(m.Graph.Tensors()[0].Notes, tql.EstimateNote)
	for query, want := range map[string]string{
		"select l2 * 2 as twice, numel": "w,≈ 10,2 in [twice]",
		"select sum(l2) as total":       "≈ 5 in [total]",
		`model["w"].T[1]`:               "w,[0, 1],≈ 4 in [value]",
	} {
		result := run(t, t, m, query)
		got := fmt.Sprint(strings.Join(result.Texts(result.Rows[0]), ","), " in ", m.QueryReport(result).Estimates)
		if got != want || len(result.Notes) != 1 {
			t.Errorf("%s\n got %s with the notes %q\nwant %s", query, got, result.Notes, want)
		}
	}
}
