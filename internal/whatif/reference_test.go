package whatif

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// fixtureMatrices reads the file of scripts/fixtures/whatif.py.
func fixtureMatrices(t *testing.T) map[string]Weights {
	file, err := os.ReadFile("../../testdata/whatif.safetensors")
	testkit.Check(t, err)
	end := 8 + binary.LittleEndian.Uint64(file)
	var header map[string]struct {
		Shape   []int64  `json:"shape"`
		Offsets []uint64 `json:"data_offsets"`
	}
	testkit.Check(t, json.Unmarshal(file[8:end], &header))
	matrices := map[string]Weights{}
	for name, entry := range header {
		values := make([]float32, entry.Shape[0]*entry.Shape[1])
		testkit.Check(t, binary.Read(bytes.NewReader(file[end+entry.Offsets[0]:]), binary.LittleEndian, values))
		matrices[name] = weightsOf(values, entry.Shape...)
	}
	return matrices
}

func checksum(values []float32) string {
	hash := sha256.New()
	for _, value := range values {
		if value == 0 {
			value = 0 // of either sign
		}
		_ = binary.Write(hash, binary.LittleEndian, value)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// recorded has the figures of each matrix under each scheme.
func recorded(t *testing.T) (reference map[string]map[string]map[string]any) {
	file, err := os.ReadFile("../../testdata/reference/whatif.json")
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(file, &reference))
	return reference
}

func checkFigures(t *testing.T, subject string, tally Tally, want map[string]any) {
	t.Helper()
	for _, figure := range Figures {
		if value, known := want[figure.ID].(float64); known && !near(figure.Of(tally), value, 1e-6) {
			t.Errorf("%s: %s is %.9g, want %.9g", subject, figure.ID, figure.Of(tally), value)
		}
	}
}

func TestSchemesAgreeWithTheirOwnLibraries(t *testing.T) {
	reference := recorded(t)
	for name, w := range fixtureMatrices(t) {
		for _, scheme := range Schemes() {
			if _, recorded := reference[name][scheme.Name]; recorded != (scheme.WhySkipped(w) == "") {
				t.Errorf("%s of %s: recorded is %t, and skipped %q", scheme.Name, name, recorded, scheme.WhySkipped(w))
			}
		}
		for schemeName, want := range reference[name] {
			scheme := named(t, schemeName)[0]
			checkFigures(t, schemeName+" of "+name, measured(t, w, scheme)[0], want)
			if sum, known := want["sha256"]; known && checksum(tensortest.Float32s(t, quantised(t, w, scheme))) != sum {
				t.Errorf("%s of %s: the values differ from the library's", schemeName, name)
			}
		}
	}
}
