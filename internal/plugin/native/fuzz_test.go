package native

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/text"
)

// FuzzFile verifies its code as a whole file. If that is none, it goes on as if a listing and the code had been signed.
func FuzzFile(f *testing.F) {
	const listing = `{"programs": [{"platform": "linux/amd64", "bytes": 64}], "manifest": {"abi": "` + plugin.ABI + `", "name": "a",
		"version": "1", "metrics": [{"id": "m", "label": "M", "state": 2}], "shadings": [{"id": "s"}], "backend": {}, "probe": null}}`
	for _, header := range []string{"\x7fELF", "\xcf\xfa\xed\xfe", "MZ"} {
		f.Add([]byte(listing), append([]byte(header), make([]byte, 64-len(header))...), uint8(0), []byte{})
	}
	f.Add([]byte{}, fuzzkit.Seeds(f, testkit.InCheckout("testdata/plugins/native/*.tmplugin"))[0], uint8(1), []byte{})
	key := fixtureKey()
	f.Fuzz(func(t *testing.T, listing, code []byte, overstated uint8, swaps []byte) {
		listing = fuzzkit.Swapped(listing, swaps)
		fuzzkit.LimitMemory(t, len(listing)+len(code))
		body := slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(listing)+int(overstated))), listing, code)
		if _, signed, err := verify(code); !fuzzkit.Refused(t, err) {
			body = signed
		}
		manifest, builds, err := unpack(body)
		if fuzzkit.Refused(t, err) {
			return
		}
		_, err = codeForHere(builds)
		fuzzkit.Refused(t, err)
		if shown := fmt.Sprint(manifest.Name, manifest.Version, manifest.About, manifest.Metrics, manifest.Shadings); text.Printable(shown) != shown {
			t.Fatalf("a terminal would be sent %q", shown)
		}
		encoded, err := json.Marshal(manifest)
		testkit.Check(t, err)
		file, err := Sign(key, encoded, builds[:1])
		testkit.Check(t, err)
		_, body, err = verify(file)
		testkit.Check(t, err)
		if again, _, err := unpack(body); err != nil || !slices.Equal(again.IDs(), manifest.IDs()) {
			t.Fatalf("%s does not come back as it was signed: %v", encoded, err)
		}
	})
}
