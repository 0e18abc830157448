package tql_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

// record is what the naive evaluator knows of a tensor or a value. NaN stands for null.
type record struct {
	name    string
	numbers map[string]float64
}

// author writes random queries, each with a naive evaluator of its own.
type author struct {
	*rand.Rand
	operand func() (string, func(record) float64)
	limit   func() (string, func(record) float64)
}

func pick[T any](a *rand.Rand, choices ...T) T { return choices[a.IntN(len(choices))] }

func literal(number float64) (string, func(record) float64) {
	return fmt.Sprint(number), func(record) float64 { return number }
}

func field(name string) (string, func(record) float64) {
	return name, func(r record) float64 { return r.numbers[name] }
}

func holds(a float64, sign string, b float64) bool {
	return map[string]bool{"<": a < b, "<=": a <= b, "==": a == b, "!=": a < b || a > b, ">": a > b, ">=": a >= b}[sign]
}

func (a author) condition(depth int) (string, func(record) bool) {
	if depth == 0 {
		return a.comparison()
	}
	left, first := a.condition(depth - 1)
	right, second := a.condition(a.IntN(depth))
	third, last := a.comparison()
	switch a.IntN(4) {
	case 0:
		return "not (" + left + ")", func(r record) bool { return !first(r) }
	case 1:
		return "(" + left + ") and (" + right + ")", func(r record) bool { return first(r) && second(r) }
	case 2:
		return "(" + left + ") or (" + right + ")", func(r record) bool { return first(r) || second(r) }
	}
	return "(" + left + ") or not " + third + " and (" + right + ")",
		func(r record) bool { return first(r) || (!last(r) && second(r)) }
}

func (a author) comparison() (string, func(record) bool) {
	text, operand := a.operand()
	limitText, limit := a.limit()
	sign := pick(a.Rand, "<", "<=", "==", "!=", ">", ">=")
	low := float64(a.IntN(5) - 2)
	switch a.IntN(8) {
	case 0:
		return fmt.Sprintf("%s in %v..%v", text, low, low+1), func(r record) bool { return low <= operand(r) && operand(r) <= low+1 }
	case 1:
		return fmt.Sprintf("%s not in %v..%v", text, low, low+3), func(r record) bool { return operand(r) < low || operand(r) > low+3 }
	case 2:
		return fmt.Sprintf("%s not in [%v, 2]", text, low), func(r record) bool { return holds(operand(r), "!=", low) && operand(r) != 2 }
	case 3:
		return fmt.Sprintf("%s %s %s <= 3", limitText, sign, text), func(r record) bool { return holds(limit(r), sign, operand(r)) && operand(r) <= 3 }
	case 4:
		pattern := pick(a.Rand, "*", "*.1.*", "*e*e*t", "model.*norm*", "*.[0-2].*proj.weigh?", "*weight*weight", "b")
		return `name like "` + pattern + `"`, func(r record) bool {
			matches, _ := path.Match(pattern, r.name)
			return matches
		}
	}
	return text + " " + sign + " " + limitText, func(r record) bool { return holds(operand(r), sign, limit(r)) }
}

func (a author) number() (string, func(record) float64) {
	if a.IntN(3) == 0 {
		return literal(pick(a.Rand, 0, 0.05, 0.25, 1, 2, 3, 160))
	}
	text, left := field(pick(a.Rand, "layer.index", "expert.index", "rank", "shape[1]", "absmax", "rms", "kurtosis", "row_norm_ratio"))
	if a.IntN(3) > 0 {
		return text, left
	}
	other, right := a.number()
	sign := pick(a.Rand, "+", "-", "*", "/")
	return text + " " + sign + " (" + other + ")", func(r record) float64 {
		result := map[string]float64{"+": left(r) + right(r), "-": left(r) - right(r), "*": left(r) * right(r), "/": left(r) / right(r)}[sign]
		return result + 0*result // an infinity becomes null
	}
}

// recordOf reads a tensor's place from its name, and its figures as `tmorph stats` prints them.
func recordOf(printed map[string]any) record {
	r := record{name: printed["name"].(string), numbers: map[string]float64{}}
	for _, name := range []string{"layer.index", "expert.index", "shape[1]", "absmax", "rms", "kurtosis", "row_norm_ratio"} {
		number, defined := printed[name].(float64)
		if r.numbers[name] = number; !defined {
			r.numbers[name] = math.NaN()
		}
	}
	shape := printed["shape"].([]any)
	if r.numbers["rank"] = float64(len(shape)); len(shape) > 1 {
		r.numbers["shape[1]"] = shape[1].(float64)
	}
	for _, group := range []string{"layer", "expert"} {
		if _, rest, found := strings.Cut(r.name, "."+group+"s."); found {
			r.numbers[group+".index"] = float64(rest[0] - '0')
		}
	}
	return r
}

func TestConditionsAgreeWithANaiveEvaluator(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	m := open(t, "demo:base")
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	encoded, err := json.Marshal(m.Stats(m.Graph.Tensors()).Tensors)
	testkit.Check(t, err)
	var printed []map[string]any
	testkit.Check(t, json.Unmarshal(encoded, &printed))
	halfIndexed := tql.Source{Graph: m.Graph, Profile: func(node *model.Node) *stats.Profile {
		if len(node.Name)%2 == 0 {
			return nil
		}
		return m.Source().Profile(node)
	}}

	a := author{Rand: rand.New(rand.NewPCG(4, 4))}
	a.operand, a.limit = a.number, a.number
	for range 300 {
		condition, passes := a.condition(a.IntN(4))
		keyText, key := field(pick(a.Rand, "rms", "expert.index"))
		var want []record
		for _, one := range printed {
			if r := recordOf(one); passes(r) {
				want = append(want, r)
			}
		}
		checkPartialFilter(t, halfIndexed, condition, want)

		slices.SortStableFunc(want, func(x, y record) int { return descendingWithNullLast(key(x), key(y)) })
		query := "sort " + keyText + " desc | where " + condition + " | top 40 | select name"
		if got := cells(run(t, t, m, query)); got != strings.Join(namesOf(want[:min(40, len(want))]), "; ") {
			t.Fatalf("%s\n got %s\nwant %v", query, got, namesOf(want))
		}
	}
}

func descendingWithNullLast(x, y float64) int {
	switch {
	case x > y, math.IsNaN(y) && !math.IsNaN(x):
		return -1
	case x < y, math.IsNaN(x) && !math.IsNaN(y):
		return 1
	}
	return 0
}

func namesOf(records []record) (names []string) {
	for _, r := range records {
		names = append(names, r.name)
	}
	return names
}

// checkPartialFilter holds that what a filter decides early stays true, and that it counts all that it may have missed.
func checkPartialFilter(t *testing.T, source tql.Source, condition string, want []record) {
	t.Helper()
	query, err := tql.CompileFilter("where " + condition)
	testkit.Check(t, err)
	plan, err := query.Bind(source)
	testkit.Check(t, err)
	matches, err := plan.Filter(t.Context())
	testkit.Check(t, err)
	names := namesOf(want)
	isWrong := func(node *model.Node) bool { return !slices.Contains(names, node.Name) }
	if slices.ContainsFunc(matches.Nodes, isWrong) || len(matches.Nodes)+matches.Undecided < len(want) {
		t.Fatalf("%s: %d matches and %d undecided, for %d", condition, len(matches.Nodes), matches.Undecided, len(want))
	}
}

func TestSearchesAgreeWithLookingAtEveryValue(t *testing.T) {
	const cols = 5 * stats.TileSide
	a := author{Rand: rand.New(rand.NewPCG(5, 5))}
	// Each tile has a narrow range of its own, so that most can be skipped.
	values := map[string][]float32{"a": make([]float32, cols), "b": make([]float32, cols)}
	for i := range cols {
		tile := float32(i / stats.TileSide)
		values["a"][i], values["b"][i] = tile-2+float32(a.IntN(3))/2, pick(a.Rand, -tile, tile)
	}
	values["a"][5], values["a"][200], values["b"][600] = nan, inf, -inf
	m := openTensors(t, testkit.F32("a", []int64{1, cols}, values["a"]...), testkit.F32("b", []int64{1, cols}, values["b"]...))
	highest := map[string]float64{"a": 3, "b": 4}
	a.operand = func() (string, func(record) float64) {
		if a.IntN(2) == 0 {
			return field("value")
		}
		return "abs(value)", func(r record) float64 { return math.Abs(r.numbers["value"]) }
	}
	a.limit = func() (string, func(record) float64) {
		if a.IntN(4) == 0 {
			return field("max")
		}
		return literal(float64(a.IntN(17)-8) / 2)
	}
	for range 150 {
		condition, passes := a.condition(a.IntN(3))
		if !strings.Contains(condition, "value") {
			continue
		}
		var want []string
		for _, name := range []string{"a", "b"} {
			for i, value := range values[name] {
				if passes(record{name, map[string]float64{"value": float64(value), "max": highest[name]}}) {
					want = append(want, fmt.Sprintf("%s [0, %d]", name, i))
				}
			}
		}
		if result := run(t, t, m, "model.where("+condition+") | select index"); cells(result) != strings.Join(want, "; ") {
			t.Fatalf("%s finds %d values, want %d", condition, len(result.Rows), len(want))
		}
	}
}

func TestASlicedValueKnowsItsPlaceInTheWhole(t *testing.T) {
	positions := make([]float32, 3*4*5)
	for i := range positions {
		positions[i] = float32(i)
	}
	m := openTensors(t, testkit.F32("w", []int64{3, 4, 5}, positions...))
	random := rand.New(rand.NewPCG(6, 6))
	bound := func() string { return pick(random, "", "", "0", "1", "2", "-1", "-2", "9", "-9") }
	stretch := func() string { return bound() + ":" + bound() + pick(random, "", ":2", ":-1", ":-2") }
	seen := 0
	for range 500 {
		query := fmt.Sprintf(`model["w"]%s[%s, %s]%s[%s]`,
			pick(random, "", ".T"), stretch(), pick(random, "1", "-1", stretch()), pick(random, "", ".T"), stretch())
		for _, row := range run(t, t, m, query).Rows {
			if seen++; row.Cells[2].String() != fmt.Sprint(20*row.Index[0]+5*row.Index[1]+row.Index[2]) {
				t.Fatalf("%s places %v at %v", query, row.Cells[2], row.Index)
			}
		}
	}
	if seen < 500 {
		t.Errorf("only %d values were seen", seen)
	}
}
