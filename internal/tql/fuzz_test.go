package tql_test

import (
	"encoding/json"
	"errors"
	"testing"

	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/tql"
)

// FuzzQuery takes any text through completion, the parser, the checker and a run.
func FuzzQuery(f *testing.F) {
	for marked := range mistakes {
		f.Add(unmarked(marked), []byte{})
	}
	for _, seed := range []string{
		`layer.type == "attention" and tensor.absmax > 10 # why`,
		`name like "*.[0-3].*" or not 1 < shape[-1] <= 2K and dtype not in ['F16', "\u00e9"] and rms is not null`,
		`rank in 1..2 | sort kurtosis desc, name | top 3 by bytes asc | select min(rms, 1) ** 2 // 3 % 4 as x | where x > 50%`,
		`group by layer.index as n, shape select count(buffer), median(rms) as m | sort m | where n != 2`,
		`model["layer.0"].tensor("*weight").T[::-1, -1:].where(1 < abs(value) < max or isnan(value)) | group by index[0]`,
		`(2 * model["layer.0"] @ -model["layer.0"].T - abs(model["layer.2"])[0]).largest(3)`,
		`model.where(rms > model["step"].max()).nonfinite() | select value.abs(), index`,
		`model["ids"][1] / model["empty"][:, 0]`,
	} {
		f.Add(seed, []byte{})
	}
	m := oddModel(f)
	f.Fuzz(func(t *testing.T, text string, swaps []byte) {
		text = fuzzkit.Swapped(text, swaps)
		fuzzkit.LimitMemory(t, len(text))
		for _, cursor := range []int{len(text) / 2, len(text)} {
			for _, offer := range tql.Complete(tql.Source{Graph: m.Graph}, text, cursor) {
				if offer.Span.From < 0 || offer.Span.From > cursor || offer.Span.To < cursor || offer.Span.To > len(text) {
					t.Fatalf("%+v does not stand at %d", offer, cursor)
				}
			}
		}
		_, _ = m.Detail(tql.ReferencePrefix + text)
		result, err := m.Query(t.Context(), text, func(tql.Cost) error { return nil })
		if err != nil {
			mistake, isMistake := errors.AsType[*tql.Error](err)
			if !isMistake || mistake.Cause == "" || mistake.Cure == "" {
				t.Fatalf("not a mistake with a cause and a cure: %v", err)
			}
			if _, wrong, _ := mistake.Line(); len(wrong) > len(text) {
				t.Fatalf("points at %q", wrong)
			}
			return
		}
		check, err := m.CheckQuery(text)
		if err != nil || check.Notation == nil {
			t.Fatalf("a query that ran has the check %+v, %v", check, err)
		}
		if _, err := m.Filter(t.Context(), text); (err == nil) != check.IsFilter {
			t.Fatalf("IsFilter is %v, and filtering gives %v", check.IsFilter, err)
		}
		if _, err := json.Marshal(m.QueryReport(result)); err != nil {
			t.Fatal(err)
		}
		for _, row := range result.Rows {
			if _, err := m.Detail(row.Reference()); err != nil || len(result.Texts(row)) != len(result.Columns) {
				t.Fatalf("the row of %q cannot be shown: %v", row.Reference(), err)
			}
		}
	})
}
