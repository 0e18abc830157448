package quant

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// scaleIn is what a scalar's formula multiplies its level by.
func scaleIn(t *testing.T, scalar tensor.Scalar) float64 {
	at := func(level float64) float64 {
		moved := scalar
		moved.Terms = nil
		for _, term := range scalar.Terms {
			if term.Label == "code" || term.Label == "level" {
				term.Value = level
			}
			moved.Terms = append(moved.Terms, term)
		}
		return evaluate(t, moved)
	}
	return at(1) - at(0)
}

func TestGroupsShareTheScaleThatTheirScalarsShow(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, _ tensor.Tensor) {
		shape, groups := got.Tensor.Shape(), tensor.GroupingOf(got.Tensor)
		height, width := shape[len(shape)-2], last(shape)
		scheme := got.Notes[0].Text
		if (groups != nil) != (strings.Contains(scheme, "scale") || strings.Contains(scheme, "with ")) {
			t.Fatalf("%q has the groups %v", scheme, groups)
		}
		if groups == nil {
			return
		}
		if _, size, stated := strings.Cut(scheme, "each group of "); stated && !strings.HasPrefix(size, fmt.Sprint(groups.Rows*groups.Cols)) {
			t.Errorf("%q has groups of %d × %d", scheme, groups.Rows, groups.Cols)
		}
		checkRegions(t, groups.Scales)
		scales := tensortest.Float32s(t, groups.Scales)
		for position, scale := range scales {
			row, col := int64(position)/width, int64(position)%width
			if first := (row-row%height%groups.Rows)*width + col - col%groups.Cols; scales[first] != scale {
				t.Fatalf("in groups of %d × %d, value %d has another scale than %d", groups.Rows, groups.Cols, position, first)
			}
			if position%7 != 0 {
				continue
			}
			scalar := testkit.Must(got.Tensor.Scalar(t.Context(), int64(position)))
			if want := scaleIn(t, scalar); math.Abs(float64(scale)-want) > 1e-6*math.Abs(want) {
				t.Fatalf("the scale of %+v is %v, want %v", scalar, scale, want)
			}
		}
	})
}

func TestAGroupIndexMakesRectanglesOnlyIfTheConfigSaysItIsInOrder(t *testing.T) {
	for actOrder, want := range map[string]int64{"false": 16, "true": 1} {
		config := `{"quantization_config": {"quant_method": "gptq", "bits": 4, "group_size": 16, "desc_act": ` + actOrder + `}}`
		folded, _ := load(t, "gptq-v1").configure(config).fold(t)
		if groups := tensor.GroupingOf(folded["GPTQ4.in_order_32.weight"].Tensor); groups.Rows != 1 || groups.Cols != want {
			t.Errorf("with desc_act %s the groups are %d × %d", actOrder, groups.Rows, groups.Cols)
		}
	}
}
