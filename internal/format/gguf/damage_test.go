package gguf_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/tokens"
)

func unlistable(t testing.TB) map[string][]byte {
	start := func(version uint32, tensors, keys uint64) []byte {
		return encode([]byte("GGUF"), version, tensors, keys)
	}
	withPair := func(items ...any) []byte { return file(list{encode(items...)}, nil, make([]byte, 64)) }
	return map[string][]byte{
		"the file is empty":          nil,
		"not a GGUF file":            []byte("plain text"),
		"Git LFS pointer":            []byte("version https://git-lfs.github.com/spec/v1"),
		"came before GGUF":           []byte("tjgg\x03\x00\x00\x00"),
		"version 1":                  start(1, 0, 0),
		"version 4":                  start(4, 0, 0),
		"big-endian":                 fixture(t, "big-endian.gguf"),
		"cut off or damaged":         start(3, 1000, 0),
		"2000000 tensors":            start(3, 2_000_000, 0),
		"18446744073709551615 keys":  start(3, 0, math.MaxUint64),
		"70000 bytes for a name":     withPair(uint64(70_000)),
		"unknown type 13":            withPair("k", uint32(13)),
		"byte 45 does not fit":       withPair("k", aString, uint64(math.MaxUint64)),
		"byte 49 does not fit":       withPair("k", anArray, aUint32, uint64(1<<62)),
		"9 arrays inside each other": withPair("k", anArray, slices.Repeat(encode(anArray, uint64(1)), 20)),
		"9 axes":                     file(nil, list{entry("a", f32, 0, make([]int64, 9)...)}, nil),
		`alignment "48"`:             withPair("general.alignment", aUint32, uint32(48)),
		`alignment "0"`:              withPair("general.alignment", aUint32, uint32(0)),
		`alignment "wide"`:           withPair("general.alignment", aString, "wide"),
	}
}

func TestFilesThatCannotBeListedSayWhy(t *testing.T) {
	for phrase, content := range unlistable(t) {
		_, err := tryRead(content)
		testkit.WantError(t, err, "model.gguf", phrase)
	}
}

// hugeFile claims far more bytes than it is asked for.
type hugeFile struct{ storage.File }

func (hugeFile) Size() int64 { return 1 << 40 }

func TestAHeaderPastTheLimitIsRefusedAtOnce(t *testing.T) {
	content := file(list{encode("k", anArray, aUint8, uint64(1<<30))}, nil, make([]byte, 8<<10))
	_, err := gguf.Container.Read(t.Context(), format.Source{File: hugeFile{storage.NewMemoryFile("f", content)}})
	testkit.WantError(t, err, "limit of 256 MiB")
}

// oddFiles each begin with a sound tensor. The keys give the finding's severity, a phrase of it, and which tensors
// cannot be read.
func oddFiles() map[[3]string][]byte {
	with := func(entries ...[]byte) []byte {
		return file(nil, append(list{entry("sound", f32, 0, 8)}, entries...), make([]byte, 128))
	}
	return map[[3]string][]byte{
		{"error", "after 256 of 320 bytes, which loses 1 of its 3", "c"}: with(entry("b", f32, 32, 8), entry("c", f32, 64, 32)),
		{"error", `overlap those of "c" (2 tensors`, "b c"}:              with(entry("b", f32, 32, 16), entry("c", f32, 64, 8)),
		{"error", "listed more than once", "b"}:                          with(entry("b", f32, 32, 8), entry("b", f32, 64, 8)),
		{"error", "not whole blocks of 32 as Q8_0", "b c"}:               with(entry("b", q8, 32, 32, 2), entry("c", q8, 32)),
		{"error", "overflows", "b"}:                                      with(entry("b", f32, 32, 1<<40, 1<<40)),
		{"error", "impossible offset 18446744073709551584", "b"}:         with(entry("b", f32, -32, 8)),
		{"warning", `"b" does not start at the first aligned byte`, ""}:  with(entry("b", f32, 36, 8)),
		{"warning", `key "k" is given more than once`, ""}: file(
			list{count("k", 1), count("k", 2)}, list{entry("sound", f32, 0, 8)}, make([]byte, 32)),
	}
}

func TestDamageLeavesTheOtherTensorsReadable(t *testing.T) {
	for want, content := range oddFiles() {
		contents := read(t, content)
		var unreadable []string
		for _, named := range contents.Tensors {
			if tensor.WhyUnreadable(named.Tensor) != nil {
				unreadable = append(unreadable, named.Name)
			}
		}
		if len(contents.Findings) != 1 || string(contents.Findings[0].Severity) != want[0] || strings.Join(unreadable, " ") != want[2] {
			t.Fatalf("%q: findings %v, and %q cannot be read", want, contents.Findings, unreadable)
		}
		testkit.WantError(t, contents.Findings[0].Fault, want[1])
		tensortest.Float64s(t, contents.Tensors[0].Tensor)
	}
}

func TestTypesThatCannotBeDecodedAreListed(t *testing.T) {
	contents := read(t, file(nil, list{entry("old", 31, 0, 2, 32), entry("new", 200, 64, 7)}, make([]byte, 96)))
	old, unknown := contents.Tensors[0].Tensor, contents.Tensors[1].Tensor
	got := fmt.Sprintln(old.DType(), old.Shape(), old.Cost().Bytes, unknown.DType(), unknown.Cost().Bytes, contents.Findings)
	if got != "Q4_0_4_4 2 × 32 64 GGML_200 32 []\n" {
		t.Error(got)
	}
	testkit.WantError(t, tensor.WhyUnreadable(old), "dropped the type Q4_0_4_4")
	testkit.WantError(t, tensor.WhyUnreadable(unknown), "number 200 is unknown")
}

func TestEveryCutIsNoticed(t *testing.T) {
	const padding = 128 - 68 // after the last tensor
	content := fixture(t, "assorted.gguf")
	for length := 0; length < len(content)-padding; length += 7 {
		if contents, err := tryRead(content[:length]); err == nil && len(contents.Findings) == 0 {
			t.Fatalf("%d of %d bytes pass as whole", length, len(content))
		}
	}
	if findings := read(t, content[:len(content)-padding]).Findings; len(findings) > 0 {
		t.Errorf("without its last padding the file has the findings %v", findings)
	}
}

// FuzzRead holds that a file is refused with a cure, or that whatever it lists as readable can be read.
func FuzzRead(f *testing.F) {
	for _, content := range unlistable(f) {
		f.Add(content)
	}
	for _, content := range oddFiles() {
		f.Add(content)
	}
	f.Add(fixture(f, "split-00002-of-00003.gguf"))
	f.Add(file(list{
		encode("tokenizer.ggml.model", aString, "gpt2"), encode("tokenizer.ggml.tokens", anArray, aString, uint64(2), "a", "Ġb"),
		encode("tokenizer.ggml.merges", anArray, aString, uint64(1), "a b"), counts("tokenizer.ggml.token_type", 3, 1),
	}, nil, nil))
	for dtype := range uint32(45) {
		pairs := list{architecture("llama"), counts("llama.attention.head_count", 1)}
		entries := list{entry("blk.0.attn_q.scale", f32, 0, 2), entry("blk.0.attn_q.weight", dtype, 32, 2, 256)}
		f.Add(file(pairs, entries, make([]byte, 640)))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		fuzzkit.LimitMemory(t, len(content))
		found, err := gguf.ReadTokenizer(t.Context(), storage.NewMemoryFile("model.gguf", content))
		if !fuzzkit.Refused(t, err) {
			_, _ = tokens.FromGGUF(found.Model, found.Tokens, found.Types)
		}
		contents, err := tryRead(content)
		if fuzzkit.Refused(t, err) {
			return
		}
		for _, named := range contents.Tensors {
			if tensor.WhyUnreadable(named.Tensor) != nil {
				continue
			}
			for _, plane := range tensor.PlanesOf(named.Tensor) {
				tensortest.Float64s(t, plane.Tensor)
			}
			if values := tensortest.Float64s(t, named.Tensor); len(values) > 0 {
				_, err := named.Tensor.Scalar(t.Context(), int64(len(values)-1))
				testkit.Check(t, err)
			}
		}
	})
}
