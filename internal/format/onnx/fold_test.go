package onnx

import (
	"fmt"
	"slices"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func planesOf(t tensor.Tensor) (planes []string) {
	for _, plane := range tensor.PlanesOf(t) {
		planes = append(planes, plane.Role+"="+plane.Name)
	}
	return planes
}

func TestPlanesAreFoldedAwayAndStayReachable(t *testing.T) {
	contents := open(t, fixture(t, "packed.onnx"))
	if got, want := len(contents.Tensors), len(expectedIn(t, "packed.safetensors")); got != want {
		t.Errorf("%d tensors are listed, want %d", got, want)
	}
	folded := find(t, contents, "nbits4_grouped").Tensor
	want := "[packed=nbits4_grouped_Q4 scales=nbits4_grouped_scales zeros=nbits4_grouped_zeros groups=nbits4_grouped_g_idx codes=]"
	if got := fmt.Sprint(planesOf(folded)); got != want {
		t.Errorf("the planes are %s", got)
	}
	if got, want := folded.Cost().Bytes, int64(5*48/2+2*15*4+48*4); got != want {
		t.Errorf("it takes %d bytes, want %d", got, want)
	}
}

func TestAScalarShowsItsTerms(t *testing.T) {
	contents := open(t, fixture(t, "packed.onnx"))
	for _, name := range []string{"nbits4_packed", "nbits2_none", "int4_middle_blocks", "MatMulInteger", "gather"} {
		scalar, err := find(t, contents, name).Tensor.Scalar(t.Context(), 13)
		testkit.Check(t, err)
		terms := map[string]float64{}
		for _, term := range scalar.Terms {
			terms[term.Label] = term.Value
		}
		if len(terms) != 3 || (terms["code"]-terms["zero point"])*terms["scale"] != scalar.Value {
			t.Errorf("%s: %v does not follow from %v", name, scalar.Value, scalar.Terms)
		}
	}
}

// nBits is a matrix of 2 × 16. Attributes that are given come first, and so overrule its own.
func nBits(attributes ...[]byte) []byte {
	return modelOf(zeros("w_Q4", 2, 1, 8), zeros("w_scales", 2), operator("MatMulNBits", "", "x,w_Q4,w_scales", "y",
		slices.Concat(attributes...), integer("K", 16), integer("N", 2), integer("bits", 4), integer("block_size", 16)))
}

func TestPrepackedIsListedWithTheReason(t *testing.T) {
	contents := openSound(t, nBits(integer("weight_prepacked", 1)))
	listed := find(t, contents, "w").Tensor
	testkit.WantError(t, tensor.WhyUnreadable(listed), "prepacked")
	if len(contents.Tensors) != 1 || listed.Shape().Count() != 32 || listed.Cost().Bytes != 24 {
		t.Errorf("%d tensors, the first of %v in %v", len(contents.Tensors), listed.Shape(), listed.Cost())
	}
}

func TestWhatDoesNotFitStaysAsStored(t *testing.T) {
	for _, attribute := range [][]byte{
		integer("K", 64), integer("N", -2), integer("bits", 0), integer("bits", 16), integer("block_size", 0), integer("block_size", 4),
	} {
		contents := open(t, nBits(attribute))
		wantOneFinding(t, contents, format.Warning, `"w_Q4" is listed as stored`)
		wantValues(t, find(t, contents, "w_scales"), 0, 0)
	}
}

func TestAComputedZeroPointIsNotTakenForZero(t *testing.T) {
	data := modelOf(zeros("w_quantized", 2), zeros("w_scale"), operator("DequantizeLinear", "", "w_quantized,w_scale,fed", "y"))
	if got := find(t, openSound(t, data), "w_quantized").Tensor.DType(); got != tensor.U8 {
		t.Errorf("the codes have become %s", got)
	}
}

func TestTheLogicalTensorKeepsTheStoredNameIfTheShortOneIsTaken(t *testing.T) {
	data := modelOf(zeros("w", 2), zeros("w_quantized", 2), zeros("s"), operator("DequantizeLinear", "", "w_quantized,s", "y"))
	if got := fmt.Sprint(planesOf(find(t, openSound(t, data), "w_quantized").Tensor)); got != "[packed= scales=s]" {
		t.Errorf("the planes are %s", got)
	}
}
