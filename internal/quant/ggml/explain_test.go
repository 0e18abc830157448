package ggml_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// terms holds a scalar's, by label.
type terms map[string]float32

func termsOf(scalar tensor.Scalar) terms {
	byLabel := terms{}
	for _, term := range scalar.Terms {
		byLabel[term.Label] = float32(term.Value)
	}
	return byLabel
}

var toGo = strings.NewReplacer(" × ", "*", " − ", "-", " + ", "+", " ", "_", "-", "_")

// evaluate works a formula out in float32, as a reader would.
func (known terms) evaluate(t *testing.T, formula string) float32 {
	parsed, err := parser.ParseExpr(toGo.Replace(formula))
	testkit.Check(t, err)
	var walk func(node ast.Expr) float32
	walk = func(node ast.Expr) float32 {
		switch node := node.(type) {
		case *ast.ParenExpr:
			return walk(node.X)
		case *ast.BinaryExpr:
			x, y := walk(node.X), walk(node.Y)
			return map[token.Token]float32{token.MUL: x * y, token.ADD: x + y, token.SUB: x - y}[node.Op]
		}
		for label, value := range known {
			if toGo.Replace(label) == fmt.Sprint(node) {
				return value
			}
		}
		t.Fatalf("%q uses %v, which is no term", formula, node)
		return 0
	}
	return walk(parsed)
}

func TestFormulasGiveTheDecodedValuesAndThePlanesShowTheirTerms(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	forEachBlockType(t, func(t *testing.T, s sample) {
		of := s.matrix(int64(5+512/s.BlockValues), 1)
		values, planes := tensortest.Float32s(t, of), map[string][]float32{}
		for role, plane := range planesOf(of) {
			planes[role] = tensortest.Float32s(t, plane)
		}
		groups := tensor.GroupingOf(of)
		scales := tensortest.Float32s(t, groups.Scales)
		if groups.Rows != 1 || int(groups.Cols) != len(values)/len(planes["scales"]) {
			t.Errorf("groups of %d × %d have %d scales", groups.Rows, groups.Cols, len(planes["scales"]))
		}
		for position, value := range values {
			scalar, err := of.Scalar(t.Context(), int64(position))
			testkit.Check(t, err)
			known := termsOf(scalar)
			check := func(what string, got, want float32) {
				if bitsOf(got) != bitsOf(want) {
					t.Fatalf("%s of value %d is %v, want %v: %+v", what, position, got, want, scalar)
				}
			}
			formula, definitions, _ := strings.Cut(scalar.Formula, ", where ")
			check("the formula", known.evaluate(t, formula), value)
			for definition := range strings.SplitSeq(definitions, " and ") {
				if label, product, defined := strings.Cut(definition, " = "); defined {
					check(label, known.evaluate(t, product), known[label])
				}
			}
			inPlane := func(role string) float32 { return planes[role][position*len(planes[role])/len(values)] }
			level, rest, _ := strings.Cut(formula, " × scale")
			check("the plane of scales", inPlane("scales"), known["scale"])
			check("the group's scale", scales[position], known["scale"])
			if planesOf(of)["codes"].DType() == tensor.F32 {
				check("the plane of codes", inPlane("codes"), known.evaluate(t, level))
			} else {
				check("the plane of codes", inPlane("codes"), known["code"])
			}
			switch rest {
			case " + minimum":
				check("the plane of biases", inPlane("biases"), known["minimum"])
			case " − minimum":
				check("the plane of biases", inPlane("biases"), -known["minimum"])
			}
		}
	})
}

func TestAScalarsOffsetIsTheByteThatHoldsItsCode(t *testing.T) {
	forEachBlockType(t, func(t *testing.T, s sample) {
		shape := tensor.Shape{int64(len(s.checksums)), int64(s.BlockValues)}
		scalarIn := func(blocks []byte, position int64) tensor.Scalar {
			scalar, err := s.Tensor(storage.NewMemoryFile("f", blocks), "f", 0, shape).Scalar(t.Context(), position)
			testkit.Check(t, err)
			return scalar
		}
		for position := int64(0); position < shape.Count(); position += 97 {
			before, changed := scalarIn(s.blocks, position), slices.Clone(s.blocks)
			changed[before.Offset] ^= 0xFF
			if after := scalarIn(changed, position); after.Terms[0].Bits == before.Terms[0].Bits {
				t.Fatalf("the code of value %d is not in byte %d", position, before.Offset)
			}
		}
	})
}

func TestExplanationOfQ4K(t *testing.T) {
	block := make([]byte, 144)
	copy(block, []byte{0x00, 0x38, 0x00, 0x34}) // 0.5 and 0.25
	block[4+1], block[8+1], block[16+3] = 6, 10, 0xB0
	scalar, err := sampleOf(t, "Q4_K").Tensor(storage.NewMemoryFile("f", block), "f", 0, tensor.Shape{256}).Scalar(t.Context(), 35)
	testkit.Check(t, err)
	const want = "30.5 at 19: code × scale − minimum, where scale = block scale × sub-block scale and " +
		"minimum = block minimum × sub-block minimum " +
		"[{code 11 1011} {scale 3 } {block scale 0.5 0011100000000000} {sub-block scale 6 000110} " +
		"{minimum 2.5 } {block minimum 0.25 0011010000000000} {sub-block minimum 10 001010}]"
	if got := fmt.Sprintf("%v at %d: %s %v", scalar.Value, scalar.Offset, scalar.Formula, scalar.Terms); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
