package gguf_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	testkit.Check(t, err)
	return content
}

// readFixture names the file as the Hub's files are named.
func readFixture(t *testing.T, name string) *format.Contents {
	source := format.Source{
		File:   storage.NewMemoryFile("org/model@main:"+name, fixture(t, name)),
		Beside: storage.Builtin{Files: os.DirFS("testdata")}.Open,
	}
	contents, err := gguf.Container.Read(t.Context(), source)
	testkit.Check(t, err)
	return contents
}

func TestFilesHoldWhatTheGGUFLibraryFinds(t *testing.T) {
	var expected map[string][]struct {
		Name, DType string
		Shape       tensor.Shape
		Bytes       int64
		Values      []float64
	}
	testkit.ReadJSON(t, "testdata/expected.json", &expected)
	for name, tensors := range expected {
		contents := readFixture(t, name)
		if !gguf.Container.Recognise(fixture(t, name)) || len(contents.Tensors) != len(tensors) || len(contents.Findings) > 0 {
			t.Fatalf("%s: %d tensors, findings %v", name, len(contents.Tensors), contents.Findings)
		}
		for i, want := range tensors {
			named := contents.Tensors[i]
			got := want
			got.Name, got.DType, got.Shape = named.Name, string(named.Tensor.DType()), named.Tensor.Shape()
			got.Bytes, got.Values = named.Tensor.Cost().Bytes, tensortest.Float64s(t, named.Tensor)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s has %v, want %v", name, got, want)
			}
		}
	}
}

func TestMetadataOfEveryTypeInBothVersions(t *testing.T) {
	want := map[string]string{
		"general.architecture": "assorted", "general.alignment": "128",
		"u8": "255", "i8": "-128", "u16": "65535", "i16": "-300", "u32": "4000000000", "i32": "-70000",
		"u64": "18446744073709551615", "i64": "-9223372036854775808",
		"f32": "1e-05", "whole": "1000000", "f64": "0.1", "bool": "true", "text": "naïve\n<b>",
		"numbers": "[3, -1, 4]", "texts": `["en", "a \"b\""]`, "nested": "[[1, 2], [3]]",
		"many texts": "[300 strings]", "many numbers": "[300 float32 values]", "many arrays": "[257 arrays]",
	}
	content := fixture(t, "assorted.gguf")
	for _, version := range []byte{2, 3} {
		content[4] = version
		if got := read(t, content).Metadata; !maps.Equal(got, want) {
			t.Errorf("version %d: %q", version, got)
		}
	}
	long := file(list{encode("json", aString, strings.Repeat("x", 3<<20)), count("after", 7)}, nil, nil)
	if got := read(t, long).Metadata; got["json"] != "[3.0 MiB of text]" || got["after"] != "7" {
		t.Errorf("%.80q", got)
	}
}

// annotations lists what the reader says of each tensor.
func annotations(parts ...*format.Contents) (lines []string) {
	for _, part := range parts {
		for _, named := range part.Tensors {
			line := fmt.Sprint(named.Name, " ", named.PairedHeads)
			if named.Buffer {
				line += " buffer"
			}
			for _, note := range named.Notes {
				line += " " + note.Label
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestLaterPartsOfASplitKnowTheirArchitecture(t *testing.T) {
	first := readFixture(t, "split-00001-of-00003.gguf")
	const config = "map[head_dim:8 hidden_size:16 intermediate_size:24 model_type:llama num_attention_heads:2 " +
		"num_hidden_layers:1 num_key_value_heads:1 rms_norm_eps:1e-05 vocab_size:300]"
	if got := fmt.Sprint(first.Config); got != config || first.Config["hidden_size"] != 16.0 {
		t.Errorf("config %s", got)
	}
	second, third := readFixture(t, "split-00002-of-00003.gguf"), readFixture(t, "split-00003-of-00003.gguf")
	if first.Metadata["split.count"] != "" || len(second.Metadata) > 0 || second.Config != nil {
		t.Errorf("metadata %q, then %q with the config %v", first.Metadata, second.Metadata, second.Config)
	}
	want := []string{
		"rope_freqs.weight 0 buffer", "blk.0.attn_q.bias 8 Row order", "blk.0.attn_norm.weight 0",
		"blk.0.attn_k.weight 8 Row order", "blk.0.attn_v.weight 0",
	}
	if got := annotations(second, third); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestAPartReadsWithoutTheFirstAndARenamedOneIsReported(t *testing.T) {
	const name = "split-00003-of-00003.gguf"
	absent := func(context.Context, string) (storage.File, error) { return nil, os.ErrNotExist }
	alone, err := gguf.Container.Read(t.Context(), format.Source{File: storage.NewMemoryFile(name, fixture(t, name)), Beside: absent})
	if err != nil || len(alone.Tensors) != 2 || len(alone.Findings) > 0 {
		t.Errorf("%+v, error %v", alone, err)
	}
	renamed := read(t, fixture(t, name))
	testkit.WantError(t, renamed.Findings[0].Fault, "part 3 of 3", "-00003-of-00003.gguf")
}

func TestWhatTheConverterChangedIsNoted(t *testing.T) {
	entries := list{
		entry("blk.0.attn_q.weight", f32, 0, 8, 1), entry("blk.1.attn_k.weight", f32, 32, 8, 1),
		entry("blk.0.attn_q_norm.weight", f32, 64, 8), entry("blk.0.ssm_norm.weight", f32, 96, 8),
	}
	for name, want := range map[string]string{
		"qwen3":     "attn_q.weight 0, attn_k.weight 0, attn_q_norm.weight 0, ssm_norm.weight 0",
		"deci":      "attn_q.weight 2 Row order, attn_k.weight 4 Row order, attn_q_norm.weight 0, ssm_norm.weight 0",
		"qwen3next": "attn_q.weight 0, attn_k.weight 0, attn_q_norm.weight 0 Offset, ssm_norm.weight 0",
	} {
		pairs := list{architecture(name), count(name+".attention.head_count", 4), counts(name+".attention.head_count_kv", 1, 2)}
		got := strings.Join(annotations(read(t, file(pairs, entries, make([]byte, 128)))), ", ")
		if got = strings.NewReplacer("blk.0.", "", "blk.1.", "").Replace(got); got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestConfigSpeaksAsTransformersDoes(t *testing.T) {
	type sizes = map[string][]uint32
	for _, c := range []struct {
		name  string
		sizes sizes
		want  string
	}{
		{"llama", sizes{"expert_count": {8}, "expert_used_count": {2}}, "model_type:mixtral num_experts_per_tok:2 num_local_experts:8"},
		{"gpt-oss", sizes{"embedding_length": {64}}, "hidden_size:64 model_type:gpt_oss"},
		{
			"glm4moe", sizes{"block_count": {47}, "nextn_predict_layers": {1}, "attention.key_length": {128}},
			"head_dim:128 model_type:glm4_moe num_hidden_layers:46 num_nextn_predict_layers:1",
		},
		{
			"lfm2", sizes{"attention.head_count_kv": {0, 8, 0, 8}, "feed_forward_length": {16, 32}},
			"model_type:lfm2 num_key_value_heads:8",
		},
		{
			"deepseek2", sizes{
				"expert_gating_func": {2}, "attention.head_count": {128}, "attention.head_count_kv": {1},
				"attention.kv_lora_rank": {512}, "attention.key_length": {576}, "attention.value_length": {512},
				"attention.key_length_mla": {192}, "attention.value_length_mla": {120}, "rope.dimension_count": {64},
			},
			"kv_lora_rank:512 model_type:deepseek_v3 num_attention_heads:128 num_key_value_heads:128 " +
				"qk_nope_head_dim:128 qk_rope_head_dim:64 v_head_dim:120",
		},
	} {
		pairs := list{architecture(c.name)}
		for key, values := range c.sizes {
			pairs = append(pairs, counts(c.name+"."+key, values...))
		}
		if got := fmt.Sprint(read(t, file(pairs, nil, nil)).Config); got != "map["+c.want+"]" {
			t.Errorf("%s: %s", c.name, got)
		}
	}
}

func TestGlobalScalesAreFoldedIntoTheirWeights(t *testing.T) {
	const oneInE4M3, twoOnesInE2M1 = 0x38, 0x22
	block := append(slices.Repeat([]byte{oneInE4M3}, 4), slices.Repeat([]byte{twoOnesInE2M1}, 32)...)
	data := make([]byte, 320)
	copy(data, slices.Repeat(block, 4))
	copy(data[160:], encode([]float32{3, 5}))
	copy(data[192:], []byte{oneInE4M3, 0xC0})
	copy(data[224:], encode(float32(0.25)))
	contents := read(t, file(nil, list{
		entry("experts.weight", nvfp4, 0, 2, 2, 64), entry("experts.scale", f32, 160, 2),
		entry("dense.weight", f8, 192, 1, 2), entry("dense.scale", f32, 224, 1),
		entry("router.weight", f32, 256, 1, 2), entry("router.scale", f32, 288, 1),
	}, data))
	if got := annotations(contents); !slices.Equal(got, []string{"experts.weight 0", "dense.weight 0", "router.weight 0", "router.scale 0"}) {
		t.Fatalf("%q", got)
	}
	experts, dense := contents.Tensors[0].Tensor, contents.Tensors[1].Tensor
	if got := tensortest.Float64s(t, experts); !slices.Equal(slices.Compact(got), []float64{3, 5}) || experts.Cost().Bytes != 152 {
		t.Errorf("%v in %d bytes", got, experts.Cost().Bytes)
	}
	for of, want := range map[tensor.Tensor]string{experts: "1 × 16: [1.5 2.5]", dense: "1 × 2: [0.25]"} {
		groups := tensor.GroupingOf(of)
		if got := fmt.Sprintf("%d × %d: %v", groups.Rows, groups.Cols, slices.Compact(tensortest.Float64s(t, groups.Scales))); got != want {
			t.Errorf("the groups are %s, want %s", got, want)
		}
	}
	for want, at := range map[string]struct {
		tensor.Tensor
		position int64
	}{
		"3 = level × scale × global scale [{code 2 0010} {level 2 } {scale 0.5 00111000} {global scale 3 }]": {experts, 127},
		"5 = level × scale × global scale [{code 2 0010} {level 2 } {scale 0.5 00111000} {global scale 5 }]": {experts, 128},
		"-0.5 = code × global scale [{code -2 11000000} {global scale 0.25 }]":                               {dense, 1},
	} {
		scalar, err := at.Scalar(t.Context(), at.position)
		if got := fmt.Sprintf("%v = %s %v", scalar.Value, scalar.Formula, scalar.Terms); err != nil || got != want {
			t.Errorf("%s, error %v; want %s", got, err, want)
		}
	}
}

type countingFile struct {
	storage.File
	reads, bytes int
}

func (f *countingFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	f.reads, f.bytes = f.reads+1, f.bytes+len(p)
	return f.File.ReadAt(ctx, p, offset)
}

func TestListingReadsLittleInFewRequests(t *testing.T) {
	const tokens, dataBytes = 100_000, 32 << 20
	pairs := list{
		encode("tokens", anArray, aString, uint64(tokens), slices.Repeat(encode("token"), tokens)),
		counts("token types", make([]uint32, tokens)...),
	}
	content := file(pairs, list{entry("a", f32, 0, dataBytes/4)}, make([]byte, dataBytes))
	counted := &countingFile{File: storage.NewMemoryFile("f", content)}
	_, err := gguf.Container.Read(t.Context(), format.Source{File: counted})
	if headerBytes := len(content) - dataBytes; err != nil || counted.reads > 10 || counted.bytes > 2*headerBytes {
		t.Errorf("%d reads of %d bytes for a header of %d, error %v", counted.reads, counted.bytes, headerBytes, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := gguf.Container.Read(cancelled, format.Source{File: counted}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

// sameIdentity stands for a file that was rewritten within the resolution of its clock.
type sameIdentity struct{ storage.File }

func (sameIdentity) Identity() string { return "same" }

func TestIdentityFollowsTheHeader(t *testing.T) {
	sourceOf := func(name string) string {
		content := file(nil, list{entry(name, q8, 0, 32)}, make([]byte, 34))
		contents, err := gguf.Container.Read(t.Context(), format.Source{File: sameIdentity{storage.NewMemoryFile("f", content)}})
		testkit.Check(t, err)
		return contents.Tensors[0].Tensor.Identity().Source
	}
	if first, again, other := sourceOf("a"), sourceOf("a"), sourceOf("b"); first != again || first == other {
		t.Errorf("the sources are %q, %q and %q", first, again, other)
	}
}
