package quant

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/tensor/unpack"
	"tensormorph/internal/testkit"
)

func TestEverySchemeDecodesAsItsLibraryDoes(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, want tensor.Tensor) {
		wantValues(t, got.Name, got.Tensor, want)
		if !strings.HasPrefix(got.Name, string(got.Tensor.DType())+".") {
			t.Errorf("its type is %s", got.Tensor.DType())
		}
		if len(got.Notes) != 1 || !strings.Contains(got.Notes[0].Text, ": ") {
			t.Errorf("its notes are %v", got.Notes)
		}
	})
}

func TestKernelsGiveTheBitsOfPlainGo(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, _ tensor.Tensor) {
		tuned := tensortest.Float32s(t, got.Tensor)
		defer unpack.UsePlainGo()()
		for i, want := range tensortest.Float32s(t, got.Tensor) {
			if math.Float32bits(tuned[i]) != math.Float32bits(want) {
				t.Fatalf("value %d is %v, and %v in plain Go", i, tuned[i], want)
			}
		}
	})
}

func checkRegions(t *testing.T, of tensor.Tensor) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	whole := tensortest.Float32s(t, of)
	rows, width := rowsAndWidth(of.Shape())
	for trial := range 100 {
		box := tensor.Box{Row: random.Int64N(rows), Col: random.Int64N(width)}
		box.Rows, box.Cols = 1+random.Int64N(rows-box.Row), 1+random.Int64N(width-box.Col)
		region := box.Within(width)
		if trial%2 == 0 { // runs that take no notice of the rows
			room := int64(len(whole)) - region.Start
			region.Cols = 1 + random.Int64N(min(room, 3*width))
			region.Stride = region.Cols + random.Int64N(width)
			region.Rows = 1 + random.Int64N((room-region.Cols)/region.Stride+1)
		}
		got := make([]float32, region.Count())
		testkit.Check(t, of.Read32(t.Context(), region, got))
		for row := range region.Rows {
			if !slices.Equal(got[row*region.Cols:][:region.Cols], whole[region.Start+row*region.Stride:][:region.Cols]) {
				t.Fatalf("row %d of %+v differs from the whole", row, region)
			}
		}
	}
}

func TestAnyRegionEqualsTheSameCellsOfTheWhole(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, _ tensor.Tensor) {
		checkRegions(t, got.Tensor)
		if codes := planeOf(got.Tensor, "codes"); codes != nil {
			checkRegions(t, codes)
		}
	})
}

// evaluate works a formula from left to right, as its brackets always allow.
func evaluate(t *testing.T, scalar tensor.Scalar) float64 {
	var labels []string
	for _, term := range scalar.Terms {
		labels = append(labels, term.Label, strconv.FormatFloat(term.Value, 'g', -1, 64))
	}
	words := strings.Fields(strings.NewReplacer(append(labels, "(", "", ")", "")...).Replace(scalar.Formula))
	value := testkit.Must(strconv.ParseFloat(words[0], 64))
	for step := range slices.Chunk(words[1:], 2) {
		operand := testkit.Must(strconv.ParseFloat(step[1], 64))
		result, known := map[string]float64{"−": value - operand, "×": value * operand, "÷": value / operand, "+": value + operand}[step[0]]
		if value = result; !known {
			t.Fatalf("%q has the operator %q", scalar.Formula, step[0])
		}
	}
	return value
}

func TestTermsGiveTheValueByTheFormula(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, _ tensor.Tensor) {
		codes := planeOf(got.Tensor, "codes")
		for position := int64(0); position < got.Tensor.Shape().Count(); position += 7 {
			scalar := testkit.Must(got.Tensor.Scalar(t.Context(), position))
			if value := evaluate(t, scalar); math.Abs(value-scalar.Value) > 1e-6*math.Abs(value) {
				t.Fatalf("%+v gives %v", scalar, value)
			}
			code := scalar.Terms[0]
			if code.Label != "code" || code.Bits == "" || codes != nil && testkit.Must(codes.Scalar(t.Context(), position)).Value != code.Value {
				t.Fatalf("the first term at %d is %+v", position, code)
			}
		}
	})
}

func TestAScalarPointsAtTheWordThatHoldsItsCode(t *testing.T) {
	for _, name := range fixtureNames() {
		file := fixtureFile(name)
		data := make([]byte, file.Size())
		testkit.Check(t, file.ReadAt(t.Context(), data, 0))
		folded, _ := loadFile(t, storage.NewMemoryFile(name, data)).fold(t)
		for _, named := range folded {
			position := named.Tensor.Shape().Count() * 5 / 7
			before := testkit.Must(named.Tensor.Scalar(t.Context(), position))
			for before.Value == 0 { // a sparse weight stores no code for it
				position++
				before = testkit.Must(named.Tensor.Scalar(t.Context(), position))
			}
			word := data[before.Offset:][:wordsOf(planeOf(named.Tensor, "packed")).size]
			for i := range word {
				word[i] = ^word[i]
			}
			if after := testkit.Must(named.Tensor.Scalar(t.Context(), position)); after.Terms[0].Bits == before.Terms[0].Bits || after.File != name {
				t.Errorf("%s in %s: changing the word at %d leaves %+v", named.Name, name, before.Offset, after)
			}
		}
	}
}

// PyTorch files give strided tensors as views, which lend no bytes.
func TestPlanesThatLendNoBytes(t *testing.T) {
	for _, name := range fixtureNames() {
		f := load(t, name)
		for i, named := range f.stored {
			shape := named.Tensor.Shape()
			f.stored[i].Tensor = testkit.Must(tensor.NewView(named.Tensor, shape, 0, tensor.Step{Count: shape.Count(), Stride: 1}))
		}
		folded, _ := f.fold(t)
		for name, want := range f.expected {
			wantValues(t, name, folded[name].Tensor, want)
		}
	}
}

func TestIdentityFollowsWhatTheConfigChanges(t *testing.T) {
	for _, c := range []struct{ fixture, weight, config string }{
		{"gptq-v1", "GPTQ4.in_order_32.weight", `{"quantization_config": {"bits": 4, "format": "gptq_v2"}}`},
		{"bitlinear", "BITNET.layer.weight", `{"quantization_config": {"quant_method": "bitnet", "linear_class": "autobitlinear"}}`},
		{"compressed-bytes", "FP8.edge_blocks.weight", `{"quantization_config": {"weight_block_size": [5, 11]}}`},
	} {
		first, _ := load(t, c.fixture).fold(t)
		again, _ := load(t, c.fixture).fold(t)
		other, _ := load(t, c.fixture).configure(c.config).fold(t)
		identity := first[c.weight].Tensor.Identity()
		if again[c.weight].Tensor.Identity() != identity || other[c.weight].Tensor.Identity() == identity {
			t.Errorf("%s has the identity %v", c.weight, identity)
		}
	}
}
