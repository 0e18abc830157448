// Package cache lays out the folder of derived files, measures it and prunes it.
package cache

import (
	"path/filepath"

	"tensormorph/internal/storage"
)

// The folders of the cache. Pruning touches only these, and no other program uses their names, so TMORPH_CACHE may be
// a shared place.
const (
	TileIndex       = "tile-index"
	HubRanges       = "hub-ranges"
	AnalysisResults = "analysis-results"
	CommitPins      = "commit-pins"
	LobExports      = "lob-exports"
	PairFigures     = "pair-figures"
	BackendCosts    = "backend-costs"
	LiveRuns        = "live-runs"
	CompiledPlugins = "compiled-plugins"
	ConvertedRuns   = "converted-runs"
)

var partNames = []string{
	TileIndex, HubRanges, AnalysisResults, PairFigures, CommitPins, LobExports, BackendCosts, LiveRuns, CompiledPlugins,
	ConvertedRuns,
}

// Folder gives fetched ranges somewhere to lie, even if the cache cannot be written.
type Folder struct {
	Writable  string
	temporary *storage.Scratch // nil unless it stands in for the cache
}

// Open falls back on a temporary folder, which lasts until Close.
func Open(wanted string) *Folder {
	if storage.CheckWritable(filepath.Join(wanted, HubRanges)) != nil {
		if scratch, err := storage.NewScratch(""); err == nil {
			return &Folder{Writable: scratch.Path, temporary: scratch}
		}
	}
	return &Folder{Writable: wanted}
}

// Close deletes the temporary folder, if there is one.
func (f *Folder) Close() { f.temporary.Close() }
