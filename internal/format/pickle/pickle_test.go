package pickle

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit/fuzzkit"
)

func load(t *testing.T, data string) (*Pickle, error) {
	file := storage.NewMemoryFile("test", []byte(data))
	return Load(storage.NewReader(t.Context(), file, storage.Span{Length: file.Size()}))
}

func show(value Value) string {
	all := func(items []Value) (texts []string) {
		for _, item := range items {
			texts = append(texts, show(item))
		}
		return texts
	}
	switch value := value.(type) {
	case *String:
		return fmt.Sprintf("%q", value.Text)
	case *Global:
		return value.Name
	case *List:
		return fmt.Sprint(all(value.Items))
	case *Dict:
		var pairs []Value
		for _, entry := range value.Entries {
			pairs = append(pairs, entry.Key, entry.Value)
		}
		return fmt.Sprint("dict", all(pairs))
	case *Object:
		return fmt.Sprint(show(value.Callee), all(value.Args), " with ", show(value.State))
	}
	return fmt.Sprint(value)
}

// The checkpoints of the pytorch package cover the opcodes that today's Python writes for them.
var rareOpcodes = map[string]string{
	"I01\n.":                        "true",
	"L-12345678901234567890L\n.":    "-12345678901234567890",
	"J\xfe\xff\xff\xff.":            "-2",
	"\x8a\x00.":                     "0",
	"\x8b\x02\x00\x00\x00\x00\x80.": "-32768",
	"(U\x01aT\x01\x00\x00\x00bd.":   `dict["a" "b"]`,
	"(K\x012K\x020l.":               "[1 1]",
	"K\x01(K\x021(0.":               "1",
	"(K\x01\x91.":                   "[1]",
	"(K\x01im\nOld\nK\x02b.":        "m.Old[1] with 2",
	"(cm\nOld\nK\x01o.":             "m.Old[1] with <nil>",
	"cm\nNew\nK\x01\x85}\x92.":      "m.New[1] with <nil>",
	"c__builtin__\neval\n.":         "builtins.eval",
	"\x83\x01\x01.":                 "copyreg.extension 257",
	"\x97\x98.":                     "<nil>",
}

func TestRareOpcodes(t *testing.T) {
	for data, want := range rareOpcodes {
		loaded, err := load(t, data)
		if err != nil {
			t.Errorf("%q: %v", data, err)
		} else if got := show(loaded.Root); got != want {
			t.Errorf("%q gives %s, want %s", data, got, want)
		}
	}
}

func TestGlobalsThatAreThrownAwayAreStillNamed(t *testing.T) {
	loaded, err := load(t, "cm\nf\n)R0\x8c\x01m\x8c\x01f\x930N.")
	if err != nil || fmt.Sprint(loaded.Globals) != "[m.f]" {
		t.Errorf("%v, %v", loaded, err)
	}
}

func TestALongStringStaysInTheFile(t *testing.T) {
	loaded, err := load(t, "B\x00\x00\x01\x00"+strings.Repeat("x", 1<<16)+".")
	if err != nil {
		t.Fatal(err)
	}
	if text := loaded.Root.(*String); len(text.Text) != LongestText || text.Span != (storage.Span{Offset: 5, Length: 1 << 16}) {
		t.Errorf("%d bytes are kept of %v", len(text.Text), text.Span)
	}
}

func TestBadPicklesAreExplained(t *testing.T) {
	for data, want := range map[string]string{
		"":                                      "is cut off",
		"K\x01":                                 "is cut off",
		"\x8e\xff\xff\xff\xff\xff\xff\xff\xff.": "is cut off",
		".":                                     "lacks its operand",
		"K\x01(\x85.":                           "lacks its operands",
		"t.":                                    "lacks its mark",
		"Nh\x07.":                               "at byte 1: it refers to the value 7",
		"NNa.":                                  "no list",
		"}(Nu.":                                 "without a dictionary or a value",
		"Ix\n.":                                 "not a number",
		"\x80\x06N.":                            "protocol 6",
		"Vtext\n.":                              "protocol 0",
		"\xff":                                  "0xff is not an opcode",
		"c" + strings.Repeat("m", 5000):         "limit of 4.0 KiB",
		strings.Repeat("(", mostValues+1):       "limit of 10,000,000 values",
	} {
		var problem *Error
		if _, err := load(t, data); !errors.As(err, &problem) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", data, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for data := range rareOpcodes {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		fuzzkit.LimitMemory(t, len(data))
		var problem *Error
		if loaded, err := load(t, data); err == nil && loaded.Values > len(data) {
			t.Fatalf("%d values from %d bytes", loaded.Values, len(data))
		} else if err != nil && !errors.As(err, &problem) {
			t.Fatal(err)
		}
	})
}
