package workspace_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func productsAt(t *testing.T, m *workspace.Model, reference string, request api.ProductsRequest) api.Products {
	t.Helper()
	shown, err := m.Products(t.Context(), node(t, m, reference), request)
	testkit.Check(t, err)
	return shown
}

func sumAt(t *testing.T, m *workspace.Model, product api.Product, row, col int64) api.Sum {
	t.Helper()
	sum, err := m.Sum(t.Context(), api.SumRequest{Left: product.Left, Right: product.Right, Row: row, Col: col})
	testkit.Check(t, err)
	return sum
}

// drawnAt is the value that the result's plane shows, which is computed apart from the sum.
func drawnAt(t *testing.T, m *workspace.Model, product api.Product, row, col int64) string {
	t.Helper()
	if product.Result.Turned {
		row, col = col, row
	}
	scalar, err := m.Scalar(t.Context(), node(t, m, product.Result.Reference), api.Cell{Row: row, Col: col})
	testkit.Check(t, err)
	return scalar.Text
}

func TestProductsAgreeWithNumPy(t *testing.T) {
	const row, col = 11, 5
	var numpy map[string]struct {
		Shape           [3]int64
		Value, Positive float64
		Largest         []int64
	}
	testkit.ReadJSON(t, "../../testdata/reference/products-demo.json", &numpy)
	if len(numpy) == 0 {
		t.Fatal("the reference is empty")
	}
	m := newMachine(t).open("demo:base")
	for name, want := range numpy {
		t.Run(name, func(t *testing.T) {
			grouping, wanted, _ := strings.Cut(name, "/")
			shown := productsAt(t, m, "/layer/1/moe/expert/3/down/weight", api.ProductsRequest{Grouping: grouping, From: "100"})
			place := slices.IndexFunc(shown.Products, func(p api.Product) bool { return p.Group+"/"+p.Label == wanted })
			if place < 0 {
				t.Fatalf("it is not among the %d products", len(shown.Products))
			}
			product := shown.Products[place]
			if got := [3]int64{product.Rows.Length, product.Depth.Length, product.Cols.Length}; got != want.Shape {
				t.Errorf("shape %v, want %v", got, want.Shape)
			}
			sum := sumAt(t, m, product, row, col)
			wantNear := func(what string, got, wanted float64) {
				if l1 := 2*want.Positive - want.Value; !(math.Abs(got-wanted) <= 1e-5*l1) {
					t.Errorf("%s is %v, want %v", what, got, wanted)
				}
			}
			for what, text := range map[string]string{"the sum": sum.Text, "the plane's value": drawnAt(t, m, product, row, col)} {
				value, err := strconv.ParseFloat(text, 64)
				testkit.Check(t, err)
				wantNear(what, value, want.Value)
			}
			wantNear("the positive part", sum.Positive, want.Positive)
			wantNear("the running sum's end", sum.Running[len(sum.Running)-1], want.Value)
			largest, listed := []int64{}, sum.Rest
			for _, term := range sum.Largest {
				largest, listed = append(largest, term.Index), listed+*term.Value
			}
			wantNear("the listed terms with the rest", listed, want.Value)
			if !slices.Equal(largest, want.Largest) {
				t.Errorf("the largest terms are %v, want %v", largest, want.Largest)
			}
		})
	}
}

func openFactors(t *testing.T) *workspace.Model {
	return newMachine(t).openTensors(
		testkit.F32("a", []int64{2, 3}, 1, 2, 3, 4, 5, 6),
		testkit.F32("b", []int64{3, 2}, 1, -1, 10, -10, 100, -100),
		testkit.F32("v", []int64{3}, 7, 8, 9),
		testkit.F32("broken", []int64{3, 1}, 1, float32(math.NaN()), 2),
	)
}

func TestTheProductsOfAnExpression(t *testing.T) {
	m := openFactors(t)
	for _, test := range []struct {
		expression string
		products   int
		row, col   int64
		want       string
	}{
		{`model["a"] @ model["b"]`, 1, 1, 0, "654"},
		{`model["b"].T @ model["a"].T`, 1, 1, 0, "-321"},
		{`model["a"] @ model["v"]`, 1, 1, 0, "122"},
		{`model["v"] @ model["b"]`, 1, 0, 1, "-987"},
		{`model["a"] @ model["b"] @ model["a"]`, 2, 1, 2, "-1962"},
	} {
		products := productsAt(t, m, "="+test.expression, api.ProductsRequest{}).Products
		if len(products) != test.products {
			t.Fatalf("%s has %d products", test.expression, len(products))
		}
		last := products[len(products)-1]
		sum, drawn := sumAt(t, m, last, test.row, test.col), drawnAt(t, m, last, test.row, test.col)
		if sum.Text != test.want || drawn != test.want || last.Step != test.products-1 {
			t.Errorf("%s: sum %s and plane %s at step %d, want %s", test.expression, sum.Text, drawn, last.Step, test.want)
		}
	}
}

func TestASumNamesItsNaNFirst(t *testing.T) {
	m := openFactors(t)
	sum := sumAt(t, m, productsAt(t, m, `=model["a"] @ model["broken"]`, api.ProductsRequest{}).Products[0], 1, 0)
	if first := sum.Largest[0]; sum.Text != "NaN" || sum.NonFinite != 1 || sum.Positive != 16 || first.Index != 1 || first.Value != nil {
		t.Errorf("got %+v", sum)
	}
}

func TestASumRefusesFactorsThatDoNotFit(t *testing.T) {
	m, a, b := openFactors(t), api.Plane{Reference: "a"}, api.Plane{Reference: "b"}
	_, err := m.Sum(t.Context(), api.SumRequest{Left: a, Right: a})
	testkit.WantError(t, err, "does not fit", "transpose")
	for _, row := range []int64{-1, 2} {
		if _, err := m.Sum(t.Context(), api.SumRequest{Left: a, Right: b, Row: row}); err == nil {
			t.Errorf("row %d of 2 has a sum", row)
		}
	}
}

func TestRemoteProductsWaitForConsent(t *testing.T) {
	machine := newMachine(t)
	machine.publish()
	m, err := machine.launch().Browse(t.Context(), "org/model")
	testkit.Check(t, err)
	machine.hub.ClearLog()
	shown := productsAt(t, m, "b", api.ProductsRequest{})
	if shown.Pending == nil || shown.Products[0].Result.Ready || len(machine.hub.Requests()) > 0 {
		t.Errorf("unasked: %+v after %v", shown, machine.hub.Requests())
	}
	shown = productsAt(t, m, "b", api.ProductsRequest{Confirmed: true})
	if fetched := machine.hub.BytesOf(weightsFile); shown.Pending != nil || !shown.Products[0].Result.Ready || fetched != tensorBytes {
		t.Errorf("confirmed: %+v after %d bytes", shown, fetched)
	}
}
