package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"os"
	"strings"
	"testing"
)

// Tolerance is how far a sum may lie from float64's. Counts and extremes must be exact.
const Tolerance = 1e-5

// Figures are one tensor's, by key, with numbers as json.Number.
type Figures map[string]any

// ReadJSON decodes a file, keeping every digit of its numbers.
func ReadJSON(t testing.TB, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	decode(t, data, into)
}

func decode(t testing.TB, data []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	Check(t, decoder.Decode(into))
}

// CompareFigures holds what `stats --json` prints to a reference, by stored name. It returns the worst relative
// error of a sum.
func CompareFigures(t testing.TB, report any, reference map[string]Figures) (worst float64) {
	t.Helper()
	encoded, err := json.Marshal(report)
	Check(t, err)
	var parsed struct{ Tensors []Figures }
	decode(t, encoded, &parsed)
	if len(parsed.Tensors) != len(reference) || len(reference) == 0 {
		t.Errorf("%d tensors, want %d", len(parsed.Tensors), len(reference))
	}
	for _, got := range parsed.Tensors {
		name, _ := got["name"].(string)
		if reference[name] == nil {
			t.Errorf("the reference has no tensor %q", name)
		}
		for key, want := range reference[name] {
			distance := distanceOf(key, got, reference[name])
			if worst = max(worst, distance); !(distance <= Tolerance) {
				t.Errorf("%s: %s is %v, want %v", name, key, got[key], want)
			}
		}
	}
	return worst
}

func distanceOf(key string, got, want Figures) float64 {
	value, present := got[key]
	gotNumber, isNumber := value.(json.Number)
	wantNumber, wantsNumber := want[key].(json.Number)
	var equal bool
	switch {
	case !isNumber || !wantsNumber:
		equal = present && fmt.Sprint(value) == fmt.Sprint(want[key])
	case strings.HasSuffix(key, "_count") || key == "min" || key == "max" || key == "absmax":
		equal = sameNumber(gotNumber, wantNumber)
	default:
		scale := math.Abs(float(wantNumber))
		if key == "mean" {
			scale = float(want["mean_abs"]) // a signed sum is judged against the sum of magnitudes
		}
		return math.Abs(float(gotNumber)-float(wantNumber)) / max(scale, math.SmallestNonzeroFloat64)
	}
	if equal {
		return 0
	}
	return math.Inf(1)
}

// sameNumber compares every digit where the reference is an integer.
func sameNumber(got, want json.Number) bool {
	wantInteger, isInteger := new(big.Rat).SetString(want.String())
	if !isInteger || strings.ContainsAny(want.String(), ".eE") {
		return float(got) == float(want)
	}
	gotExactly, ok := new(big.Rat).SetString(got.String())
	return ok && gotExactly.Cmp(wantInteger) == 0
}

func float(value any) float64 {
	number, _ := value.(json.Number)
	parsed, err := number.Float64()
	if err != nil {
		return math.NaN()
	}
	return parsed
}
