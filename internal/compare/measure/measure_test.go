package measure_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// The matrix is wide enough that a decoded side is cut into several pieces of a step of the raw one.
func TestEachWayOfReadingGivesTheSameTilesAndReadsOnce(t *testing.T) {
	for _, types := range [][2]tensor.DType{{tensor.BF16, tensor.F32}, {tensor.F64, tensor.BF16}} {
		s := newSample(123457, types[0], types[1], 130, 2100)
		for _, s.A = range []tensor.Tensor{s.a, decoded{s.a}} {
			for _, s.B = range []tensor.Tensor{s.b, decoded{s.b}} {
				store := newStore(t.TempDir(), 2)
				wantPair(t, "the total", build(t, store, s.Operands), s.total())
				checkTiles(t, store, s, 0)
				for _, raw := range []tensor.Tensor{s.A, s.B} {
					if raw, isRaw := raw.(side); isRaw && raw.file.read.Load() != raw.Cost().Bytes {
						t.Errorf("%d bytes of a tensor of %d were read", raw.file.read.Load(), raw.Cost().Bytes)
					}
				}
				s.bytesRead()
			}
		}
	}
}

func TestOddLayouts(t *testing.T) {
	for _, shape := range []tensor.Shape{{}, {300}, {140_000}, {140_000, 1}, {3, 70, 130}, {20, 3, 3, 3}} {
		s := newSample(99, tensor.F32, tensor.BF16, shape...)
		store := newStore(t.TempDir(), 2)
		once, err := store.Once(t.Context(), s.Operands)
		testkit.Check(t, err)
		wantPair(t, "what is not kept", once, s.total())
		if _, found := store.Lookup(s.Operands); found {
			t.Errorf("%v: Once kept its result", shape)
		}
		wantPair(t, "the total", build(t, store, s.Operands), s.total())
		checkTiles(t, store, s, s.Layout.Matrices-1)
	}
	empty := tensor.Shape{0, 5}
	o := measure.Operands{A: sideOf("a", tensor.F32, empty, nil), B: sideOf("b", tensor.F32, empty, nil), Layout: tensor.LayoutOf(empty)}
	if pair := build(t, newStore(t.TempDir(), 1), o); pair.Count() != 0 {
		t.Errorf("an empty pair is %+v", pair)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	s := newSample(5, tensor.F32, tensor.F32, 1100, 1024)
	s.A, s.B = decoded{s.a}, decoded{s.b}
	if one, many := build(t, newStore(t.TempDir(), 1), s.Operands), build(t, newStore(t.TempDir(), 5), s.Operands); one != many {
		t.Errorf("one thread gives\n%+v, and five give\n%+v", one, many)
	}
}

func TestABoxEqualsItsValues(t *testing.T) {
	s := newSample(77777, tensor.BF16, tensor.F32, 2, 270, 400)
	fresh, measured := newStore(t.TempDir(), 2), newStore(t.TempDir(), 2)
	build(t, measured, s.Operands)
	rapid.Check(t, func(rt *rapid.T) {
		along := func(edge int64) (start, length int64) {
			place := rapid.OneOf(rapid.Int64Range(0, edge), rapid.SampledFrom([]int64{0, 127, 128, 129, 256, edge}))
			first, second := place.Draw(rt, "one end"), place.Draw(rt, "the other")
			return min(first, second), max(first, second) - min(first, second)
		}
		var box tensor.Box
		box.Row, box.Rows = along(s.Layout.Rows)
		box.Col, box.Cols = along(s.Layout.Cols)
		for _, store := range []*measure.Store{fresh, measured} {
			got, err := store.Box(t.Context(), s.Operands, 1, box)
			testkit.Check(t, err)
			wantPair(rt, "the box", got, s.sums(1, box))
		}
	})
	s.bytesRead()
	_, err := measured.Box(t.Context(), s.Operands, 1, tensor.Box{Row: 128, Col: 256, Rows: 142, Cols: 144})
	testkit.Check(t, err)
	if read := s.bytesRead(); read > 0 {
		t.Errorf("a box of whole tiles read %d bytes", read)
	}
}

func TestATensorOnBothSidesIsReadOnceAtMost(t *testing.T) {
	s := newSample(9, tensor.F32, tensor.F32, 200, 300)
	s.valuesB, s.b = s.valuesA, sideOf("a", tensor.F32, s.A.Shape(), s.valuesA)
	s.B = s.b
	scheduler := schedule.New(2, 64<<20)
	indexed := index.New(t.TempDir(), scheduler, placement.On(cpu.New()))
	for _, c := range []struct {
		name  string
		index *index.Index
		reads int64
	}{{"no index", nil, 1}, {"an empty index", indexed, 1}, {"a full index", indexed, 0}} {
		store := measure.New(t.TempDir(), scheduler, placement.On(cpu.New()))
		store.UseIndex(c.index)
		if _, found := store.Lookup(s.Operands); found != (c.reads == 0) {
			t.Errorf("with %s, known beforehand = %v", c.name, found)
		}
		wantPair(t, c.name, build(t, store, s.Operands), s.total())
		checkTiles(t, store, s, 0)
		if read := s.bytesRead(); read != c.reads*s.A.Cost().Bytes {
			t.Errorf("with %s, %d bytes were read", c.name, read)
		}
	}
}

func TestChangesThatFloat64WouldHide(t *testing.T) {
	minusOne := []byte{255, 255, 255, 255, 255, 255, 255, 255}
	for _, c := range []struct {
		name         string
		typeA, typeB tensor.DType
		a, b         []byte
		largest      float64
	}{
		{"equal bits of −1 and 2^64 − 1", tensor.I64, tensor.U64, minusOne, minusOne, math.Ldexp(1, 64)},
		{"2^64 − 1 and one less", tensor.U64, tensor.U64, minusOne, append([]byte{254}, minusOne[1:]...), 1},
		{"3 + 4i turned", tensor.C64, tensor.C64, testkit.F32("", nil, 3, 4).Data, testkit.F32("", nil, -4, 3).Data, 0},
	} {
		shape := tensor.Shape{1}
		o := measure.Operands{A: newSide("a", c.typeA, shape, c.a), B: newSide("b", c.typeB, shape, c.b), Layout: tensor.LayoutOf(shape)}
		if pair := build(t, newStore(t.TempDir(), 1), o); pair.Changed != 1 || pair.Identical != 0 || pair.MaxAbsD != c.largest {
			t.Errorf("%s gives %+v", c.name, pair)
		}
	}
}

func TestOperandsThatDoNotFitAreRefused(t *testing.T) {
	s, store := newSample(1, tensor.F32, tensor.F32, 4, 6), newStore(t.TempDir(), 1)
	wantRefusal := func(err error, phrase string) {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error is %v, want one with %q", err, phrase)
		}
	}
	_, err := store.Box(t.Context(), s.Operands, 0, tensor.Box{Row: 2, Rows: 3, Cols: 1})
	wantRefusal(err, "outside")
	_, err = store.Tiles(t.Context(), s.Operands, 1)
	wantRefusal(err, "outside")

	s.B = newSample(1, tensor.F32, tensor.F32, 5, 6).B
	_, err = store.Build(t.Context(), s.Operands, nil)
	wantRefusal(err, "do not both hold 24 values")

	s.B = tensor.NewUnreadable(tensor.F32, s.A.Shape(), 0, errors.New("it is cut short"))
	_, err = store.Once(t.Context(), s.Operands)
	wantRefusal(err, "it is cut short")
}
