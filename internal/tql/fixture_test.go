package tql_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func open(t testing.TB, ref string) *workspace.Model {
	t.Helper()
	w := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir(), Hub: hub.Settings{Offline: true}}, nil)
	t.Cleanup(func() { _ = w.Close() })
	m, err := w.Open(t.Context(), ref)
	testkit.Check(t, err)
	return m
}

func openTensors(t testing.TB, tensors ...testkit.Tensor) *workspace.Model {
	t.Helper()
	return open(t, testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...)}))
}

func integers(name, dtype string, values ...uint64) testkit.Tensor {
	entry := testkit.Tensor{Name: name, DType: dtype, Shape: []int64{int64(len(values))}}
	for _, value := range values {
		entry.Data = binary.LittleEndian.AppendUint64(entry.Data, value)
	}
	return entry
}

// oddModel has what healthy models lack.
func oddModel(t testing.TB) *workspace.Model {
	return openTensors(t,
		testkit.F32("layers.0.attn.weight", []int64{2, 3}, 1, 2, 3, 4, 5, -6),
		testkit.F32("layers.2.mlp.weight", []int64{2, 2}, nan, 1, -inf, 2),
		testkit.F32("layers.10.mlp.weight", []int64{2, 2}, 0, 0, 0, 0),
		testkit.F32("empty", []int64{0, 4}),
		testkit.F32("step", nil, 7),
		integers("ids", "I64", 1<<53, 1<<53+1),
		integers("seed", "U64", math.MaxUint64),
		testkit.Tensor{Name: "six", DType: "F6_E2M3", Shape: []int64{4}, Data: make([]byte, 3)},
	)
}

type fataler interface{ Fatalf(string, ...any) }

func run(t testing.TB, report fataler, m *workspace.Model, query string) *tql.Result {
	result, err := m.Query(t.Context(), query, func(tql.Cost) error { return nil })
	if err != nil {
		report.Fatalf("%s: %v", query, err)
	}
	return result
}

// cells writes rows apart by "; ", and their cells by spaces.
func cells(result *tql.Result) string {
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		texts := make([]string, len(row.Cells))
		for j, cell := range row.Cells {
			encoded, _ := cell.MarshalJSON()
			texts[j] = strings.Trim(string(encoded), `"`)
		}
		rows[i] = strings.Join(texts, " ")
	}
	return strings.Join(rows, "; ")
}
