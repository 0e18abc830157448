package text

import (
	"path/filepath"
	"strings"
)

// DistinctEnds drops the folders that all the paths begin with alike, and writes the rest with forward slashes.
func DistinctEnds(paths ...string) []string {
	ends := make([]string, len(paths))
	for i, path := range paths {
		ends[i] = filepath.ToSlash(path)
	}
	for len(ends) > 0 {
		folder, _, _ := strings.Cut(ends[0], "/")
		shorter := make([]string, len(ends))
		for i, end := range ends {
			var isInside bool
			if shorter[i], isInside = strings.CutPrefix(end, folder+"/"); !isInside {
				return ends
			}
		}
		ends = shorter
	}
	return ends
}
