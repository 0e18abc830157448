package checkpoint

import (
	"encoding/json"
	"maps"
	"testing"
)

func TestThePlainIndexReaderAgreesWithEncodingJSONOrGivesUp(t *testing.T) {
	const index = "{\n \"metadata\": {\"total_size\": 12},\n \"weight_map\": {\"a\": \"one\", \"ab\": \"two\"}\n}\n"
	if plainWeightMap([]byte(index)) == nil {
		t.Fatal("it gave up on a usual index")
	}
	for at := range len(index) {
		for _, slip := range []string{"", " ", ",", `"`, `\`, "{", "}", "0", "\t", "é", `"weight_map":{"c":"x"},`} {
			for _, changed := range []string{index[:at] + slip + index[at:], index[:at] + slip + index[at+1:]} {
				got := plainWeightMap([]byte(changed))
				if got == nil {
					continue
				}
				var want struct {
					WeightMap map[string]string `json:"weight_map"`
				}
				if err := json.Unmarshal([]byte(changed), &want); err != nil || !maps.Equal(maps.Collect(got.All()), want.WeightMap) {
					t.Errorf("%s is %v to encoding/json, whose error is %v", changed, want.WeightMap, err)
				}
			}
		}
	}
}
