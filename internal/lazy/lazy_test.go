package lazy_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/lazy"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// expression is a tree that scripts/fixtures/lazy_numpy.py wrote.
type expression struct {
	Op, Name string
	Number   float64
	Operands []expression
	Indices  [][]*int64
}

var (
	unary = map[string]func(tensor.Tensor) (tensor.Tensor, error){
		"negate": lazy.Negate, "abs": lazy.Abs, "transpose": lazy.Transpose,
	}
	binaries = map[string]func(left, right tensor.Tensor) (tensor.Tensor, error){
		"Add": lazy.Add, "Sub": lazy.Subtract, "Mult": lazy.Multiply, "Div": lazy.Divide, "MatMult": lazy.MatMul,
	}
)

func (e expression) build(inputs map[string]tensor.Tensor) (built tensor.Tensor, err error) {
	operands := make([]tensor.Tensor, len(e.Operands))
	for i, operand := range e.Operands {
		if operands[i], err = operand.build(inputs); err != nil {
			return nil, err
		}
	}
	switch {
	case e.Op == "input":
		return inputs[e.Name], nil
	case e.Op == "number":
		return lazy.Number(e.Number), nil
	case len(operands) == 2:
		return binaries[e.Op](operands[0], operands[1])
	case e.Op != "slice":
		return unary[e.Op](operands[0])
	}
	indices := make([]lazy.Index, len(e.Indices))
	for i, bounds := range e.Indices {
		if len(bounds) == 1 {
			indices[i] = lazy.At(*bounds[0])
		} else {
			indices[i] = lazy.Index{Start: bounds[0], Stop: bounds[1], Step: bounds[2]}
		}
	}
	return lazy.Slice(operands[0], indices...)
}

func store(name string, dtype tensor.DType, shape tensor.Shape, values []float64) tensor.Tensor {
	var data []byte
	for _, value := range values {
		switch dtype {
		case tensor.F32:
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
		case tensor.I64:
			data = binary.LittleEndian.AppendUint64(data, uint64(int64(value)))
		default:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
		}
	}
	return tensor.NewStored(storage.NewMemoryFile(name, data), name, 0, dtype, shape)
}

func normal(seed uint64, shape ...int64) tensor.Tensor {
	data := testkit.F32("", shape, testkit.Normal(seed, tensor.Shape(shape).Count())...).Data
	return tensor.NewStored(storage.NewMemoryFile("", data), fmt.Sprint(seed), 0, tensor.F32, shape)
}

// isRounded allows for one rounding to float32, and for no more.
func isRounded(got, want float64) bool {
	return got == want || (math.IsNaN(got) && math.IsNaN(want)) || math.Abs(got-want) <= 7e-8*math.Abs(want)
}

func TestAgreesWithNumPy(t *testing.T) {
	var records []struct {
		Name, DType, Values string
		Shape               tensor.Shape
		Tree                *expression
		Refused             bool
	}
	testkit.ReadJSON(t, "testdata/numpy.json", &records)
	dtypes := map[string]tensor.DType{"float32": tensor.F32, "float64": tensor.F64, "int64": tensor.I64}
	inputs, named := map[string]tensor.Tensor{}, map[string]string{}
	for _, record := range records {
		var want []float64
		for text := range strings.FieldsSeq(record.Values) {
			value, err := strconv.ParseFloat(text, 64)
			testkit.Check(t, err)
			want = append(want, value)
		}
		if record.Tree == nil {
			inputs[record.Name] = store(record.Name, dtypes[record.DType], record.Shape, want)
			continue
		}
		t.Run(record.Name, func(t *testing.T) {
			got, err := record.Tree.build(inputs)
			if record.Refused {
				testkit.WantError(t, err)
				return
			}
			testkit.Check(t, err)
			values := tensortest.Float64s(t, got)
			agrees := slices.EqualFunc(values, want, isRounded)
			if !got.DType().FitsFloat32() {
				agrees = slices.Equal(values, want)
			}
			if !slices.Equal(got.Shape(), record.Shape) || !agrees {
				t.Fatalf("shape %v with %v, want %v with %v", got.Shape(), values, record.Shape, want)
			}
			for position, value := range values {
				if scalar, err := got.Scalar(t.Context(), int64(position)); err != nil || !isRounded(scalar.Value, value) {
					t.Errorf("the scalar at %d is %v, want %v; error %v", position, scalar.Value, value, err)
				}
			}
			identity := fmt.Sprint(got.Identity())
			if other, taken := named[identity]; taken && other != record.Values {
				t.Errorf("its identity is that of other values too")
			}
			named[identity] = record.Values
			if again := testkit.Must(record.Tree.build(inputs)); again.Identity() != got.Identity() {
				t.Errorf("its identity changes")
			}
		})
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	wide, tall := normal(1, 2, 3), normal(2, 3, 2)
	unreadable := tensor.NewUnreadable(tensor.F32, tensor.Shape{2, 3}, 24, errors.New("the shard is gone; fetch it"))
	failure := func(_ tensor.Tensor, err error) error { return err }
	for phrase, err := range map[string]error{
		"2 × 3 and 3 × 2 do not broadcast": failure(lazy.Add(wide, tall)),
		"transpose one of them":            failure(lazy.Subtract(wide, tall)),
		"transpose the right side":         failure(lazy.MatMul(wide, wide)),
		"transpose the left side":          failure(lazy.MatMul(wide, normal(3, 2, 5))),
		"take one matrix":                  failure(lazy.MatMul(normal(3, 2, 2, 3), tall)),
		"index -3 lies outside axis 0":     failure(lazy.Slice(wide, lazy.At(-3))),
		"complex":                          failure(lazy.Negate(store("c", tensor.C64, nil, []float64{1}))),
		"too large":                        failure(lazy.MatMul(blank(1<<30, 1), blank(1, 1<<30))),
		"shard is gone":                    failure(lazy.Add(wide, unreadable)),
		"shard is gone;":                   failure(lazy.Transpose(unreadable)),
		"fetch it":                         failure(lazy.Slice(unreadable)),
	} {
		testkit.WantError(t, err, phrase)
	}
}

func TestScalarsExplainThemselves(t *testing.T) {
	a := store("a", tensor.F32, tensor.Shape{2, 3}, []float64{1, 2, 3, 4, -50, 6})
	row := store("row", tensor.F32, tensor.Shape{3}, []float64{10, 20, 30})
	for want, value := range map[string]tensor.Tensor{
		"-70 = left − right [{left -50 } {right 20 }]": testkit.Must(lazy.Slice(testkit.Must(lazy.Subtract(a, row)), lazy.At(1), lazy.At(1))),
		"50 = |value| [{value -50 }]":                  testkit.Must(lazy.Slice(testkit.Must(lazy.Abs(a)), lazy.At(1), lazy.At(1))),
		"-780 = left[1] × right[1] + smaller products [{left[1] -50 } {right[1] 20 } {smaller products 220 }]": testkit.Must(
			lazy.Slice(testkit.Must(lazy.MatMul(a, row)), lazy.At(1))),
	} {
		scalar, err := value.Scalar(t.Context(), 0)
		if got := fmt.Sprint(scalar.Value, " = ", scalar.Formula, " ", scalar.Terms); err != nil || got != want {
			t.Errorf("%s, want %s; error %v", got, want, err)
		}
	}
	reversed := testkit.Must(lazy.Slice(a, lazy.Index{Step: new(int64(-1))}))
	if scalar, _ := reversed.Scalar(t.Context(), 1); scalar.File != "a" || scalar.Offset != 16 || scalar.Computed {
		t.Errorf("a slice has lost where its value is stored: %+v", scalar)
	}
}

func TestIdentitiesStayShortAndWithTheLargestOperand(t *testing.T) {
	sum := normal(1, 2, 2)
	for range 100 {
		sum = testkit.Must(lazy.Add(lazy.Number(1), sum))
	}
	if identity := sum.Identity(); len(identity.Key) > 100 || identity.Source != "1" {
		t.Errorf("%.200v", identity)
	}
}

// meter is a tensor of zeros, of any size, that records what is read of it.
type meter struct {
	tensor.Tensor
	read, largestRead int64
}

func blank(shape ...int64) *meter {
	return &meter{Tensor: tensor.NewStored(storage.NewMemoryFile("", nil), "blank", 0, tensor.F32, shape)}
}

func (m *meter) Read64(_ context.Context, region tensor.Region, dst []float64) error {
	m.read, m.largestRead = m.read+region.Count(), max(m.largestRead, region.Count())
	clear(dst[:region.Count()])
	return nil
}

func TestARegionReadsOnlyWhatItNeeds(t *testing.T) {
	const side = 1 << 20
	a, b, row := blank(side, side), blank(side, side), blank(side)
	box := tensor.Box{Row: 1000, Col: 70_000, Rows: 2, Cols: 3}
	everyThousandth := lazy.Index{Step: new(int64(-1000))}
	for name, test := range map[string]struct {
		value tensor.Tensor
		want  int64
	}{
		"difference": {testkit.Must(lazy.Subtract(a, testkit.Must(lazy.Transpose(b)))), 12},
		"broadcast":  {testkit.Must(lazy.Multiply(a, row)), 9},
		"product":    {testkit.Must(lazy.MatMul(a, b)), 5 * side},
		"slice":      {testkit.Must(lazy.Slice(testkit.Must(lazy.Negate(a)), everyThousandth)), 6},
	} {
		a.read, b.read, row.read = 0, 0, 0
		testkit.Check(t, test.value.Read32(t.Context(), box.Within(side), make([]float32, box.Count())))
		if read := a.read + b.read + row.read; read != test.want {
			t.Errorf("%s: read %d values, want %d", name, read, test.want)
		}
	}
	small := blank(2000, 2000)
	if tensortest.Float64s(t, testkit.Must(lazy.Abs(small))); max(small.largestRead, a.largestRead, b.largestRead) > 512<<10 {
		t.Errorf("held %d, %d and %d values at once", small.largestRead, a.largestRead, b.largestRead)
	}
}

func TestWork(t *testing.T) {
	a, b := blank(1024, 16), blank(16, 1024)
	product := testkit.Must(lazy.MatMul(a, b))
	for name, test := range map[string]struct {
		value tensor.Tensor
		want  int64
	}{
		"stored":             {testkit.Must(lazy.Transpose(a)), 0},
		"difference":         {testkit.Must(lazy.Subtract(a, a)), 1024 * 16},
		"product":            {product, 1024 * 1024 * 16},
		"scaled product":     {testkit.Must(lazy.Multiply(lazy.Number(2), product)), 1024 * 1024 * 17},
		"transposed product": {testkit.Must(lazy.Transpose(product)), 1024 * 1024 * 16},
		"row of a product":   {testkit.Must(lazy.Slice(product, lazy.At(3))), 1024 * 16},
		// Each of the four bands of 256 rows computes the right side anew.
		"nested product": {testkit.Must(lazy.MatMul(blank(1024, 1024), product)), 1024*1024*1024 + 4*1024*1024*16},
		"past int64":     {testkit.Must(lazy.MatMul(blank(1<<24, 1<<24), blank(1<<24, 1<<24))), 1 << 62},
	} {
		if got := lazy.Work(test.value); got != test.want {
			t.Errorf("%s: %d, want %d", name, got, test.want)
		}
	}
}

func TestACancelledProductStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	product := testkit.Must(lazy.MatMul(blank(2, 1<<40), blank(1<<40, 2)))
	if err := product.Read32(ctx, tensor.Run(0, 4), make([]float32, 4)); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v", err)
	}
}

func BenchmarkMatMul(b *testing.B) {
	product := testkit.Must(lazy.MatMul(normal(1, 512, 1024), normal(2, 1024, 1024)))
	for b.Loop() {
		tensortest.Float64s(b, product)
	}
	b.ReportMetric(float64(lazy.Work(product))*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "multiply-adds/ns")
}
