package workspace_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/report"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// gated reports on two models of one tensor each, under a tolerance that any finite change keeps.
func gated(t *testing.T, a, b testkit.Tensor) *report.Diff {
	t.Helper()
	folderOf := func(only testkit.Tensor) string {
		return modelFolder(t, fmt.Sprintf(`{"vocab_size": %d}`, only.Shape[0]), only)
	}
	m, err := newMachine(t).launch().Compare(t.Context(), folderOf(a), folderOf(b), align.Options{SharedRows: true})
	testkit.Check(t, err)
	diff, _ := reportOn(t, m, workspace.DiffRequest{Tolerance: &report.Tolerance{RelF: new(1e9)}})
	return diff
}

func wantFailure(t *testing.T, diff *report.Diff, phrase string) {
	t.Helper()
	if (len(diff.Failures) > 0) != (phrase != "") || (phrase != "" && !strings.Contains(diff.Failures[0].Reason, phrase)) {
		t.Errorf("the failures are %v, want %q", diff.Failures, phrase)
	}
}

func TestTheGateSeesEveryChangeOfANaNOrInf(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	diff := gated(t, vector("w", 1, nan, -inf, -inf, nan, nan), vector("w", 1, inf, inf, nan, 2, nan))
	wantFailure(t, diff, "4 NaN or Inf of A")
	if story := strings.Join(diff.Story, " "); !strings.Contains(story, "No finite value differs in the 1 tensor compared. A itself has NaN or Inf in 5 values of w") {
		t.Errorf("the story is %q", story)
	}
	wantFailure(t, gated(t, vector("w", 1, nan, -inf), vector("w", 2, nan, -inf)), "")
}

func TestTheGateLooksAtTheRowsThatAVocabularyGained(t *testing.T) {
	nan := float32(math.NaN())
	embedding := func(values ...float32) testkit.Tensor {
		return testkit.F32("model.embed_tokens.weight", []int64{int64(len(values) / 2), 2}, values...)
	}
	before := embedding(1, 2, 3, 4, 5, nan)
	wantFailure(t, gated(t, before, embedding(1, 2, 3, 4, 5, nan, 7, nan)), "1 NaN or Inf in the rows that B adds")
	wantFailure(t, gated(t, before, embedding(1, 2, 3, 4, 5, nan, 7, 8)), "")
}

func TestAComplexValueThatOnlyTurnedIsNoRescaling(t *testing.T) {
	filled := func(x, y float32) testkit.Tensor {
		var parts []float32
		for range 32 {
			parts = append(parts, x, y)
		}
		return testkit.Tensor{Name: "w", DType: "C64", Shape: []int64{32}, Data: vector("", parts...).Data}
	}
	diff := gated(t, filled(3, 4), filled(-3, -4))
	wantFailure(t, diff, "32 complex values changed")
	if got := diff.Tensors[0]; got.Verdict != verdict.Unknown || got.Provisional {
		t.Errorf("the verdict is %s: %s", got.Verdict, got.Evidence)
	}
}

func TestValuesWhoseSquaresLeaveFloat64AreReportedAsSuch(t *testing.T) {
	matrix := func(size float64) testkit.Tensor {
		w := testkit.Tensor{Name: "w", DType: "F64", Shape: []int64{2, 2}}
		for i := range 4 {
			w.Data = binary.LittleEndian.AppendUint64(w.Data, math.Float64bits(size*float64(i+1)))
		}
		return w
	}
	for _, size := range []float64{1e200, 1e-200} {
		diff := gated(t, matrix(size), matrix(2*size))
		wantFailure(t, diff, "too large or too small")
		if got := diff.Tensors[0]; got.Verdict != verdict.Unknown || strings.Contains(got.Evidence, "NaN") || len(diff.Pictures) == 0 {
			t.Errorf("at %g the verdict is %s, with %d pictures: %s", size, got.Verdict, len(diff.Pictures), got.Evidence)
		}
	}
}

func TestARelativeChangeIsInUnitsOfA(t *testing.T) {
	folderOf := func(values ...float32) string {
		return modelFolder(t, "{}", testkit.F32("w", []int64{2, 2}, values...))
	}
	m := newMachine(t).open(folderOf(800, -8, 0, 5) + ".." + folderOf(1100, -13, 1, 5))
	wantInPicture(t, m, "w", api.PictureRequest{Shading: "relative"}, "Δ ÷ |A|", ">0.375<", "0.625<")
}

func TestAChangeMapTellsTwoClassifiersApartByName(t *testing.T) {
	folderOf := func(head string, labels int64) string {
		return modelFolder(t, `{"model_type": "bert"}`, normalMatrix("bert.embeddings.word_embeddings.weight", 1, 16, 4),
			normalMatrix("bert.encoder.layer.0.attention.self.query.weight", 2, 4, 4), normalMatrix(head, 3, labels, 4))
	}
	m := newMachine(t).open(folderOf("cls.seq_relationship.weight", 2) + ".." + folderOf("classifier.weight", 9))
	wantInPicture(t, m, "", api.PictureRequest{}, ">classifier.weight<")
}
