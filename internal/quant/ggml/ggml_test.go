package ggml_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/quant/ggml"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/tensor/unpack"
	"tensormorph/internal/testkit"
)

// sample is blocks of one type, with checksums of the values that ggml gives them: scripts/fixtures/gguf_blocks.py.
type sample struct {
	*ggml.Type
	blocks    []byte
	checksums []uint32
}

func samples(t testing.TB) (all []sample) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.bin")
	for _, path := range paths {
		var number uint32
		var name string
		_, err := fmt.Sscanf(strings.TrimSuffix(filepath.Base(path), ".bin"), "%d-%s", &number, &name)
		testkit.Check(t, err)
		content, err := os.ReadFile(path)
		testkit.Check(t, err)
		s := sample{Type: ggml.TypeOf(number), checksums: make([]uint32, binary.LittleEndian.Uint32(content))}
		s.blocks = content[4 : len(content)-4*len(s.checksums)]
		if s.Type == nil || string(s.Name) != name || len(s.blocks) != len(s.checksums)*s.BlockBytes {
			t.Fatalf("%s does not fit the type %+v", path, s.Type)
		}
		_, err = binary.Decode(content[4+len(s.blocks):], binary.LittleEndian, s.checksums)
		testkit.Check(t, err)
		all = append(all, s)
	}
	return all
}

func forEachBlockType(t *testing.T, test func(t *testing.T, s sample)) {
	for _, s := range samples(t) {
		if s.BlockValues > 1 {
			t.Run(string(s.Name), func(t *testing.T) { test(t, s) })
		}
	}
}

// leadingBytes come before the blocks in a sample's file, and leave them at an odd offset.
const leadingBytes = 3

// file repeats the sample's blocks to make up a count, and ends with the last.
func (s sample) file(count int64) storage.File {
	repeated := slices.Repeat(s.blocks, int(count)/len(s.checksums)+1)[:count*int64(s.BlockBytes)]
	return storage.NewMemoryFile("blocks", append(make([]byte, leadingBytes), repeated...))
}

func (s sample) matrix(rows, rowBlocks int64) tensor.Tensor {
	return s.Tensor(s.file(rows*rowBlocks), "source", leadingBytes, tensor.Shape{rows, rowBlocks * int64(s.BlockValues)})
}

func (s sample) whole() tensor.Tensor { return s.matrix(int64(len(s.checksums)), 1) }

func planesOf(of tensor.Tensor) map[string]tensor.Tensor {
	planes := map[string]tensor.Tensor{}
	for _, plane := range tensor.PlanesOf(of) {
		planes[plane.Role] = plane.Tensor
	}
	return planes
}

func bitsOf(value float32) uint32 {
	if math.IsNaN(float64(value)) {
		return 0x7FC00000
	}
	return math.Float32bits(value)
}

func TestEveryTypeGivesGgmlsBits(t *testing.T) {
	t.Run("tuned", checkEveryType)
	defer unpack.UsePlainGo()()
	t.Run("plain", checkEveryType)
}

func checkEveryType(t *testing.T) {
	checked := map[*ggml.Type]bool{}
	for _, s := range samples(t) {
		checked[s.Type] = true
		values := tensortest.Float32s(t, s.whole())
		for block, want := range s.checksums {
			var encoded []byte
			for _, value := range values[block*s.BlockValues:][:s.BlockValues] {
				encoded = binary.LittleEndian.AppendUint32(encoded, bitsOf(value))
			}
			if crc32.ChecksumIEEE(encoded) != want {
				t.Errorf("%s: block %d, %x, has other values in ggml", s.Name, block, s.blocks[block*s.BlockBytes:][:s.BlockBytes])
				break
			}
		}
	}
	for number := range uint32(256) {
		if known := ggml.TypeOf(number); known != nil && known.BlockValues > 1 && !checked[known] {
			t.Errorf("%s has no sample", known.Name)
		}
	}
}

// checkRegion compares a region with the same cells of whole, whose values repeat.
func checkRegion(t rapid.TB, of tensor.Tensor, region tensor.Region, whole []float32) {
	got := make([]float32, region.Count())
	if err := of.Read32(context.Background(), region, got); err != nil {
		t.Fatal(err)
	}
	for i := range region.Count() {
		position := region.Start + i/region.Cols*region.Stride + i%region.Cols
		if want := whole[position%int64(len(whole))]; bitsOf(got[i]) != bitsOf(want) {
			t.Fatalf("value %d of %+v is %v, want %v", i, region, got[i], want)
		}
	}
}

func TestAnyRegionEqualsTheWhole(t *testing.T) {
	forEachBlockType(t, func(t *testing.T, s sample) {
		wholes := map[string][]float32{"": tensortest.Float32s(t, s.whole())}
		roles := []string{""}
		for _, plane := range tensor.PlanesOf(s.whole()) {
			wholes[plane.Role], roles = tensortest.Float32s(t, plane.Tensor), append(roles, plane.Role)
		}
		rapid.Check(t, func(rt *rapid.T) {
			rows := rapid.Int64Range(1, 5).Draw(rt, "rows")
			of := s.matrix(rows, rapid.Int64Range(1, int64(5000/s.BlockValues)).Draw(rt, "blocks in a row"))
			role := rapid.SampledFrom(roles).Draw(rt, "role")
			if role != "" {
				of = planesOf(of)[role]
			}
			count, width := of.Shape().Count(), of.Shape()[1]
			region := tensor.Region{Start: rapid.Int64Range(0, count-1).Draw(rt, "start")}
			region.Cols = rapid.Int64Range(1, count-region.Start).Draw(rt, "cols")
			region.Stride = rapid.SampledFrom([]int64{width, region.Cols, region.Cols + 7}).Draw(rt, "stride")
			region.Rows = rapid.Int64Range(1, 1+(count-region.Start-region.Cols)/region.Stride).Draw(rt, "runs")
			checkRegion(rt, of, region, wholes[role])
		})
	})
}

func sampleOf(t testing.TB, name tensor.DType) sample {
	all := samples(t)
	return all[slices.IndexFunc(all, func(s sample) bool { return s.Name == name })]
}

type countingFile struct {
	storage.File
	bytes, largest int
}

func (f *countingFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	f.bytes, f.largest = f.bytes+len(p), max(f.largest, len(p))
	return f.File.ReadAt(ctx, p, offset)
}

func TestLongRowsAreReadInPiecesAndOnlyWhereWanted(t *testing.T) {
	const rowBlocks, width = 130_000, 130_000 * 32
	s := sampleOf(t, "Q8_0")
	file := &countingFile{File: s.file(2 * rowBlocks)}
	of, whole := s.Tensor(file, "source", leadingBytes, tensor.Shape{2, width}), tensortest.Float32s(t, s.whole())
	checkRegion(t, of, tensor.Box{Col: 1000, Rows: 2, Cols: 40}.Within(width), whole)
	if file.bytes != 2*2*s.BlockBytes {
		t.Errorf("two blocks of two rows took %d bytes", file.bytes)
	}
	checkRegion(t, of, tensor.Box{Col: 5, Rows: 2, Cols: width - 9}.Within(width), whole)
	if file.largest > 5<<20 || file.largest >= rowBlocks*s.BlockBytes {
		t.Errorf("one read took %d bytes", file.largest)
	}
}

func TestPlanesHaveTheirOwnShapesAndIdentities(t *testing.T) {
	s := sampleOf(t, "Q4_K")
	of := s.Tensor(s.file(12), "source", leadingBytes, tensor.Shape{2, 3, 512})
	var got []string
	identities := map[tensor.Identity]bool{of.Identity(): true}
	for _, plane := range tensor.PlanesOf(of) {
		got = append(got, fmt.Sprintf("%s %s %d", plane.Role, plane.Tensor.DType(), plane.Tensor.Shape()))
		identities[plane.Tensor.Identity()] = true
	}
	want := []string{"packed U8 [2 3 288]", "codes U8 [2 3 512]", "scales F32 [2 3 16]", "biases F32 [2 3 16]"}
	if !slices.Equal(got, want) || len(identities) != 5 || of.Cost().Bytes != 12*144 {
		t.Errorf("planes %q, %d identities, %d bytes", got, len(identities), of.Cost().Bytes)
	}
}

func TestCorpusBlocksGiveTheirExpectedValues(t *testing.T) {
	corpus := os.Getenv("TMORPH_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set TMORPH_TEST_CORPUS to the folder of public test files")
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "quant-blocks", "ggml", "*.bin"))
	if len(paths) == 0 {
		t.Fatalf("%s has no quant-blocks/ggml", corpus)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		testkit.Check(t, err)
		var header struct{ Type, Count, BlockBytes, ExpectedBytes uint32 }
		start, err := binary.Decode(content, binary.LittleEndian, &header)
		testkit.Check(t, err)
		file, shape := storage.NewMemoryFile(path, content), tensor.Shape{int64(header.Count)}
		expected := content[start+int(header.BlockBytes):]
		for i, value := range tensortest.Float32s(t, ggml.TypeOf(header.Type).Tensor(file, path, int64(start), shape)) {
			bits := math.Float32bits(value)
			nearestBF16 := uint16((bits + 0x7FFF + bits>>16&1) >> 16)
			if want := binary.LittleEndian.Uint16(expected[2*i:]); nearestBF16 != want {
				t.Fatalf("%s: value %d is %v, which is %#x in BF16; want %#x", path, i, value, nearestBF16, want)
			}
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, s := range samples(b) {
		b.Run(string(s.Name), func(b *testing.B) {
			const rows, cols = 64, 2048
			// Subnormal and infinite scales, which the first blocks have, are rare in a model.
			s.blocks, s.checksums = s.blocks[5*s.BlockBytes:], s.checksums[5:]
			of, values := s.matrix(rows, int64(cols/s.BlockValues)), make([]float32, rows*cols)
			testkit.TimeDecoding(b, rows*cols, func() { testkit.Check(b, of.Read32(b.Context(), tensor.Run(0, rows*cols), values)) })
		})
	}
}
