package safetensors_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/format"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

func read(content []byte) (*format.Contents, error) {
	return safetensors.Read(context.Background(), storage.NewMemoryFile("model.safetensors", content))
}

func entry(name, dtype, shape, offsets string) string {
	return fmt.Sprintf(`%q: {"dtype": %q, "shape": [%s], "data_offsets": [%s]}`, name, dtype, shape, offsets)
}

func fileOf(dataBytes int, entries ...string) []byte {
	return testkit.WithHeader("{"+strings.Join(entries, ",")+"}", make([]byte, dataBytes))
}

func unreadable(contents *format.Contents) (names []string) {
	for _, named := range contents.Tensors {
		if tensor.WhyUnreadable(named.Tensor) != nil {
			names = append(names, named.Name)
		}
	}
	return names
}

func TestFileOfTheLibraryListsEveryType(t *testing.T) {
	content, err := os.ReadFile("../../../testdata/dtypes.safetensors")
	testkit.Check(t, err)
	var recorded map[string]struct{ Shape tensor.Shape }
	testkit.ReadJSON(t, "../../../testdata/dtypes.json", &recorded)
	contents, err := read(content)
	testkit.Check(t, err)
	if len(contents.Tensors) != len(recorded) || len(contents.Findings) > 0 {
		t.Errorf("%d tensors, want %d; findings %v", len(contents.Tensors), len(recorded), contents.Findings)
	}
	for _, named := range contents.Tensors {
		if string(named.Tensor.DType()) != named.Name || !slices.Equal(named.Tensor.Shape(), recorded[named.Name].Shape) {
			t.Errorf("%s reads as %s %v", named.Name, named.Tensor.DType(), named.Tensor.Shape())
		}
	}
	if got := unreadable(contents); len(got) != 2 || !strings.HasPrefix(got[0], "F6") || !strings.HasPrefix(got[1], "F6") {
		t.Errorf("cannot decode %q, want only the two F6 types", got)
	}
}

func TestLawfulOddities(t *testing.T) {
	header := " \n{" + strings.Join([]string{
		entry("unaligned", "F32", "", "1, 5"),
		entry("empty", "F16", "3, 0", "1, 1"),
		entry("byte", "U8", "1", "0, 1"),
		`"__metadata__": {"format": "pt", "step": 7}`,
	}, ",") + "}   "
	contents, err := read(testkit.WithHeader(header, []byte{9, 0, 0, 0x20, 0xc0}))
	testkit.Check(t, err)
	if len(contents.Findings) > 0 || !maps.Equal(contents.Metadata, map[string]string{"format": "pt", "step": "7"}) {
		t.Errorf("findings %v, metadata %v", contents.Findings, contents.Metadata)
	}
	if value, err := contents.Tensors[0].Tensor.Scalar(t.Context(), 0); err != nil || value.Value != -2.5 {
		t.Errorf("the unaligned scalar is %v, error %v", value, err)
	}
}

func TestHeaderLongerThanTheFirstRead(t *testing.T) {
	name := strings.Repeat("n", 100_000)
	contents, err := read(fileOf(1, entry(name, "U8", "1", "0, 1")))
	if err != nil || contents.Tensors[0].Name != name {
		t.Errorf("error %v", err)
	}
}

func TestFilesThatDoNotOpen(t *testing.T) {
	for phrase, content := range map[string]string{
		"is empty":                     "",
		"cut off after 3 bytes":        "\x20\x01\x00",
		"cut off inside its header":    string(fileOf(1, entry("a", "U8", "1", "0, 1"))[:20]),
		"LFS pointer, not the 523 MiB": "version https://git-lfs.github.com/spec/v1\r\noid sha256:24\r\nsize 548105171\r\n",
		"HTML":                         "\xef\xbb\xbf\n<!DOCTYPE html><html>",
		"server's error message":       `{"error":"Invalid credentials"}`,
		"nothing but zeros":            string(make([]byte, 100)),
		"the header claims":            "\xff\xff\xff\xff\xff\xff\xff\xff{}",
		"not a safetensors file":       "some other file entirely",
		"header is damaged":            string(testkit.WithHeader(`{"a": {"dtype"`, nil)),
		"not UTF-8":                    string(testkit.WithHeader("{\"\xff\": {}}", nil)),
	} {
		_, err := read([]byte(content))
		testkit.WantError(t, err, "model.safetensors: ", phrase)
	}
}

func TestDamageCostsOnlyTheTensorsConcerned(t *testing.T) {
	for phrase, bad := range map[string][]string{
		"cut off after":         {entry("x", "F32", "4", "4, 20")},
		"overlap":               {entry("x", "F32", "1", "4, 8"), entry("y", "F32", "1", "6, 10")},
		"listed twice":          {entry("x", "F32", "1", "4, 8"), entry("x", "F32", "1", "8, 12")},
		"span 4 bytes":          {entry("x", "F32", "2", "4, 8")},
		"impossible":            {entry("x", "U8", "0", "8, 4")},
		"offsets that overflow": {entry("x", "U8", "4", "9223372036854775803, 9223372036854775807")},
		"overflowing":           {entry("x", "U8", "4", "4, 18446744073709551616")},
		"negative or overflows": {entry("x", "U8", "4294967296, 4294967296", "4, 4")},
		"lacks its dtype":       {`"x": null`},
	} {
		contents, err := read(fileOf(12, append(bad, entry("whole", "F32", "1", "0, 4"))...))
		testkit.Check(t, err)
		if len(contents.Findings) != 1 || contents.Findings[0].Severity != format.Damage {
			t.Fatalf("%s: findings %v", phrase, contents.Findings)
		}
		testkit.WantError(t, contents.Findings[0].Fault, "model.safetensors: ", phrase)
		if lost := unreadable(contents); len(lost) != len(contents.Tensors)-1 || slices.Contains(lost, "whole") {
			t.Errorf("%s: lost %q", phrase, lost)
		}
	}
}

func TestStrayBytesAreAWarning(t *testing.T) {
	contents, err := read(fileOf(10, entry("a", "F32", "1", "4, 8")))
	testkit.Check(t, err)
	if len(contents.Findings) != 1 || contents.Findings[0].Severity != format.Warning || unreadable(contents) != nil {
		t.Fatalf("findings %v", contents.Findings)
	}
	testkit.WantError(t, contents.Findings[0].Fault, "6 bytes belong to no tensor")
}

func TestWhateverIsListedAsReadableCanBeRead(t *testing.T) {
	valid := testkit.Safetensors(
		testkit.F32("a", []int64{2, 3}, 1, 2, 3, 4, 5, 6), testkit.F32("b", nil, 7), testkit.F32("c", []int64{0}))
	rapid.Check(t, func(t *rapid.T) {
		content := slices.Clone(valid[:rapid.IntRange(len(valid)-30, len(valid)).Draw(t, "length")])
		for range rapid.IntRange(0, 3).Draw(t, "changes") {
			content[rapid.IntRange(0, len(content)-1).Draw(t, "at")] = rapid.SampledFrom([]byte("0149-,]}\"\x00")).Draw(t, "byte")
		}
		checkListing(t, content)
	})
}

// checkListing takes any bytes at all.
func checkListing(t interface{ Fatalf(string, ...any) }, content []byte) {
	contents, err := read(content)
	if err != nil {
		return
	}
	for _, named := range contents.Tensors {
		if tensor.WhyUnreadable(named.Tensor) != nil {
			continue
		}
		count := named.Tensor.Shape().Count()
		if err := named.Tensor.Read64(context.Background(), tensor.Run(0, count), make([]float64, count)); err != nil {
			t.Fatalf("reading %s: %v", named.Name, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range [][]byte{
		testkit.Safetensors(testkit.F32("a", []int64{2, 3}, 1, 2, 3, 4, 5, 6), testkit.F32("b", nil, 7)),
		fileOf(3, entry("nibbles", "F4", "2, 3", "0, 3"), entry("none", "I64", "0, 9", "3, 3"), `"__metadata__": {"k": 1}`),
	} {
		end := 8 + binary.LittleEndian.Uint64(file)
		f.Add(string(file[8:end]), file[end:], []byte{})
		f.Add("", file, []byte{})
	}
	f.Fuzz(func(t *testing.T, header string, content, swaps []byte) {
		header = fuzzkit.Swapped(header, swaps)
		fuzzkit.LimitMemory(t, len(header)+len(content))
		if header != "" {
			content = testkit.WithHeader(header, content)
		}
		if _, err := read(content); !fuzzkit.Refused(t, err) {
			checkListing(t, content)
		}
	})
}
