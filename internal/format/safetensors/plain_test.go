package safetensors

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var writtenHeaders = []string{
	`{"__metadata__":{"format":"pt","note":"a \"quoted\" é"},"a.weight":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]},` +
		`"b.weight":{"dtype":"F32","shape":[],"data_offsets":[12,16]}}    `,
	"{\"a\": {\"data_offsets\": [0, 12], \"dtype\": \"BF16\", \"shape\": [2, 3]},\n \"b\": {\"shape\": [2, 3]}, \"__metadata__\": null}",
	`{}`,
}

var slips = []string{
	"", " ", ",", ":", `"`, `\`, `\u0061`, "{", "}", "[", "]", "0", "7", "-", ".5", "e3", "null", "a", "b", "\x00", "\x7f", "é",
	"9999999999999999999", `"dtype":"F16",`, `"DTYPE":"F16",`, `"shape":[null],`, `"a":{},`, `"__metadata__":{},`,
}

func TestThePlainReaderAgreesWithEncodingJSONOrGivesUp(t *testing.T) {
	for _, header := range writtenHeaders {
		if _, _, ok := parsePlainHeader([]byte(header)); !ok {
			t.Errorf("it gave up on %s", header)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SampledFrom(writtenHeaders).Draw(t, "header")
		at := rapid.IntRange(0, len(header)).Draw(t, "at")
		end := min(len(header), at+rapid.IntRange(0, 2).Draw(t, "cut"))
		for _, slip := range slips {
			changed := []byte(strings.Join([]string{header[:at], slip, header[end:]}, ""))
			entries, metadata, ok := parsePlainHeader(changed)
			if !ok || !utf8.Valid(changed) {
				continue
			}
			want, wantMetadata, err := parseAnyHeader(changed)
			same := slices.EqualFunc(entries, want, func(a, b *entry) bool { return reflect.DeepEqual(a, b) })
			if err != nil || !same || !maps.Equal(metadata, wantMetadata) {
				t.Fatalf("%s is read otherwise by encoding/json, whose error is %v", changed, err)
			}
		}
	})
}
