package hub

import (
	"slices"
	"strings"
)

// CachedModels names the repositories that have a folder in any of the given caches.
func CachedModels(caches ...string) (names []string) {
	for _, cache := range caches {
		for _, folder := range namesIn(cache) {
			if name, isModel := strings.CutPrefix(folder, "models--"); isModel {
				names = append(names, strings.ReplaceAll(name, "--", "/"))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
