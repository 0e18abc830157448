package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

func TestPruningTakesTheLeastRecentlyUsedAndNothingForeign(t *testing.T) {
	root := testkit.Folder(t, map[string][]byte{
		"tile-index/old/f": make([]byte, 10), "tile-index/new/f": make([]byte, 20), "hub-ranges/middle/f": make([]byte, 40),
		"hub/someone else's": {1},
	})
	for entry, days := range map[string]int{"tile-index/old": 9, "hub-ranges/middle": 5} {
		used := time.Now().AddDate(0, 0, -days)
		for _, path := range []string{entry, entry + "/f"} {
			testkit.Check(t, os.Chtimes(filepath.Join(root, path), used, used))
		}
	}
	for _, c := range []struct {
		keep  Policy
		freed int64
	}{
		{Policy{MostBytes: 70, UsedSince: time.Now().AddDate(0, 0, -7)}, 10},
		{Policy{MostBytes: 59}, 40},
		{Policy{}, 20},
	} {
		if parts, err := Prune(root, c.keep); err != nil || parts[0].Bytes+parts[1].Bytes != c.freed {
			t.Errorf("%+v freed %+v, error %v", c.keep, parts, err)
		}
	}
	_, err := os.Stat(filepath.Join(root, "hub", "someone else's"))
	testkit.Check(t, err)
}
