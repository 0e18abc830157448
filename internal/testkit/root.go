package testkit

import (
	"os"
	"path/filepath"
)

// InCheckout returns the path of a file or folder named from the root of the checkout. It climbs from the test's own
// folder, since scripts/test builds with -trimpath, which leaves runtime.Caller no real path to give.
func InCheckout(name string) string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return filepath.Join(folder, name)
}
