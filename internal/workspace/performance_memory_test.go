package workspace_test

import (
	"strings"
	"testing"

	"tensormorph/internal/workspace"
)

func TestParseMemory(t *testing.T) {
	for text, want := range map[string]int64{"": 0, "2GiB": 2 << 30, "1.5 gib": 3 << 29, "500MB": 500e6} {
		if got, err := workspace.ParseMemory(text); got != want || err != nil {
			t.Errorf("%q gave %d, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{"lots": "not a size", "-1GiB": "not a size", "9EiB": "not a size", "512": "too little"} {
		if _, err := workspace.ParseMemory(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
