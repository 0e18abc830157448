package tql_test

import (
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

func TestASliceOfASetIsTakenOfEachTensor(t *testing.T) {
	m := openTensors(t,
		testkit.F32("layers.0.w", []int64{2, 3}, 1, 2, 3, 4, 5, -6),
		testkit.F32("layers.1.w", []int64{2, 2}, 7, nan, 9, 10),
		testkit.F32("norm", []int64{2}, 11, 12),
	)
	for query, want := range map[string]string{
		`model["*.w"][:, -1]`:                                                              "layers.0.w [0, 2] 3; layers.0.w [1, 2] -6; layers.1.w [0, 1] NaN; layers.1.w [1, 1] 10",
		`model.where(rank == 2)[::-1][0, 0] | select value`:                                "layers.0.w 4; layers.1.w 9",
		`model.where(absmax > 6 and rank == 2)[1] | select value`:                          "layers.1.w 9; layers.1.w 10",
		`model["*.w"][1, 1:].largest(2)`:                                                   "layers.1.w [1, 1] 10; layers.0.w [1, 2] -6",
		`model["*"][0].nonfinite()`:                                                        "layers.1.w [0, 1] NaN",
		`model["*.w"][0].where(value > 2) | where layer.index == 1 | select value, absmax`: "layers.1.w 7 10",
		`model.where(rank == 3)[0]`:                                                        "",
	} {
		if got := cells(run(t, t, m, query)); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
	for query, phrase := range map[string]string{
		`model["*.w"][:, 2]`:               "layers.1.w: index 2 lies outside",
		`model["*.w"][0] + 1`:              "this is 2 tensors, and one is needed",
		`model.where(rank == 1)[0].absmax`: "one tensor is needed",
	} {
		_, err := m.Query(t.Context(), query, func(tql.Cost) error { return nil })
		testkit.WantError(t, err, phrase)
	}
}
