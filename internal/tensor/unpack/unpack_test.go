package unpack

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// eachWay runs a check with the kernels, if there are any, and in plain Go.
func eachWay(check func(way string)) {
	check("tuned")
	defer UsePlainGo()()
	check("plain")
}

func seeded(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

// randomCodes begin at an odd address.
func randomCodes(random *rand.Rand, count, below int) []byte {
	codes := make([]byte, 1+count)
	for i := range codes {
		codes[i] = byte(random.IntN(below))
	}
	return codes[1:]
}

// randomFloats are mostly ordinary, and otherwise any bits or one of the awkward numbers.
func randomFloats(random *rand.Rand, count int) []float32 {
	awkward := []float32{0, NoBiases(1)[0], float32(math.Inf(1)), float32(math.NaN()), 1e-42, math.MaxFloat32}
	values := make([]float32, count)
	for i := range values {
		switch random.IntN(8) {
		case 0:
			values[i] = awkward[random.IntN(len(awkward))]
		case 1:
			values[i] = math.Float32frombits(random.Uint32())
		default:
			values[i] = float32(random.NormFloat64())
		}
	}
	return values
}

// skipped is the groups that come before those in use.
const skipped = 3

func randomFactors(random *rand.Rand, groups int) *Factors {
	return &Factors{Zeros: randomFloats(random, groups), Scales: randomFloats(random, groups), Biases: randomFloats(random, groups)}
}

func valueOf(level float32, f *Factors, group int) float32 {
	return float32((level-f.Zeros[group])*f.Scales[group]) + f.Biases[group]
}

func sameOrBothNaN(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

// drawField scatters a field over a span of bytes for each sixteen codes. A kernel can reach across sixteen.
func drawField(t *rapid.T, width, blockBytes, count int) Field {
	random, span := seeded(t), min(blockBytes, rapid.SampledFrom([]int{2, 16, 16, 16, 17}).Draw(t, "span"))
	bits, start := make([]int, count), 0
	for i := range bits {
		if i%windowBytes == 0 {
			start = random.IntN(blockBytes - span + 1)
		}
		bits[i] = 8*start + random.IntN(8*span-width+1)
	}
	return Field{Width: width, FirstBit: func(i int) int { return bits[i] }}
}

func readBitByBit(fields []Field, block []byte, i int) (code byte) {
	below := 0
	for _, field := range fields {
		for bit := field.FirstBit(i); bit < field.FirstBit(i)+field.Width; bit++ {
			code |= block[bit/8] >> (bit % 8) & 1 << below
			below++
		}
	}
	return code
}

func TestUnpackFindsEachBit(t *testing.T) {
	byKernel := 0
	rapid.Check(t, func(t *rapid.T) {
		blockBytes, n := rapid.IntRange(1, 70).Draw(t, "blockBytes"), rapid.IntRange(0, 9).Draw(t, "blocks")
		count := rapid.SampledFrom([]int{32, 64, 8, 16, 20, 40}).Draw(t, "count")
		var fields []Field
		for _, width := range rapid.SampledFrom([][]int{{4}, {4, 2}, {8}, {1, 7}, {3}, {1}, {5, 3}, {2, 2, 1}}).Draw(t, "widths") {
			fields = append(fields, drawField(t, width, blockBytes, count))
		}
		blocks, codes := randomCodes(seeded(t), n*blockBytes, 256), NewCodes(blockBytes, count, fields...)
		want := make([]byte, n*count, n*count+stepCodes)
		for i := range want {
			want[i] = readBitByBit(fields, blocks[i/count*blockBytes:], i%count)
		}
		byKernel += codes.unpackVectors(make([]byte, len(want)), blocks, n)
		eachWay(func(way string) {
			got := make([]byte, cap(want))
			if codes.Unpack(got[:len(want)], blocks, n); !slices.Equal(got, want[:cap(want)]) {
				t.Fatalf("%s: got %v, want %v and zeros", way, got, want)
			}
		})
	})
	if hasKernels && byKernel == 0 {
		t.Error("no kernel ran")
	}
}

func tabulate(level func(code byte) float32) *Levels {
	levels := make([]float32, 256)
	for code := range levels {
		levels[code] = level(byte(code))
	}
	return NewLevels(levels)
}

// everyKind is indexed by kind.
func everyKind() []*Levels {
	random := rand.New(rand.NewPCG(1, 2))
	return []*Levels{
		irregular: NewLevels(randomFloats(random, 17)),
		unsigned:  tabulate(func(code byte) float32 { return float32(code) }),
		signed:    tabulate(func(code byte) float32 { return float32(int8(code)) }),
		sixteen:   NewLevels(randomFloats(random, 16)),
		e4m3:      tabulate(fromE4M3),
		e5m2:      tabulate(fromE5M2),
	}
}

func TestLookUpGivesEveryLevelToTheBit(t *testing.T) {
	for want, levels := range everyKind() {
		if levels.kind != kind(want) {
			t.Errorf("levels of kind %d were taken for %d", want, levels.kind)
		}
		// Every code comes in every lane, and then a tail.
		codes := make([]byte, 257*expandStep+3)
		for i := range codes {
			codes[i] = byte(i % 257 % levels.count)
		}
		eachWay(func(way string) {
			got := make([]float32, len(codes))
			levels.LookUp(got, codes)
			for i, code := range codes {
				if math.Float32bits(got[i]) != math.Float32bits(levels.Of(code)) {
					t.Fatalf("%s, kind %d: code %d is %v, want %v", way, want, code, got[i], levels.Of(code))
				}
			}
		})
	}
}

func TestExpandRoundsEachOperation(t *testing.T) {
	for _, levels := range everyKind() {
		rapid.Check(t, func(t *rapid.T) {
			random, groups := seeded(t), rapid.IntRange(0, 4).Draw(t, "groups")
			size := rapid.SampledFrom([]int{16, 32, 8, 24, 1, 37}).Draw(t, "size")
			codes := randomCodes(random, groups*size, levels.count)
			f := randomFactors(random, skipped+groups)
			want := make([]float32, len(codes)+expandStep)
			for i, code := range codes {
				want[i] = valueOf(levels.Of(code), f, skipped+i/size)
			}
			eachWay(func(way string) {
				got := make([]float32, len(want))
				if levels.Expand(got[:len(codes)], codes, f, skipped, size); !slices.EqualFunc(got, want, sameOrBothNaN) {
					t.Fatalf("%s, kind %d: got %v, want %v", way, levels.kind, got, want)
				}
			})
		})
	}
}

func TestApplyToEachRoundsEachOperation(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for count := range 4 * expandStep {
		levels := randomFloats(random, count+expandStep)
		f, want := randomFactors(random, skipped+count), slices.Clone(levels)
		for i := range count {
			want[i] = valueOf(levels[i], f, skipped+i)
		}
		eachWay(func(way string) {
			got := slices.Clone(levels)
			if f.ApplyToEach(got[:count], skipped); !slices.EqualFunc(got, want, sameOrBothNaN) {
				t.Fatalf("%s: got %v, want %v", way, got, want)
			}
		})
	}
}

func TestTransposeMovesEveryValue(t *testing.T) {
	sides := []int{0, 1, 3, 4, 15, 16, 17, 38, tileRows + band + 1}
	for _, rows := range sides {
		for _, cols := range sides[:len(sides)-1] {
			src, want := make([]uint32, rows*cols), make([]uint32, rows*cols+band)
			for i := range src {
				src[i], want[i%cols*rows+i/cols] = uint32(i+1), uint32(i+1)
			}
			eachWay(func(way string) {
				got := make([]uint32, len(want))
				if Transpose(got, src, rows, cols); !slices.Equal(got, want) {
					t.Fatalf("%s, %d × %d: got %v, want %v", way, rows, cols, got, want)
				}
			})
		}
	}
}
