package workspace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"tensormorph/internal/cache"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/plugin"
	"tensormorph/internal/storage/hub"
)

// Settings say where a workspace keeps things, and which Hub it asks.
type Settings struct {
	CacheDir  string // derived files, which may be deleted at any time
	ConfigDir string // the list of recent models, and drafts of unsaved work
	Hub       hub.Settings
	Workers   int   // 0 is one for each core
	Memory    int64 // the budget of caches and steps in bytes; 0 is one that suits a single command
	// Placement lists the devices that may get work. The zero value is the CPU alone.
	Placement placement.Options
	// KeptDownload is the most that an index or a diff is sure to keep of what it downloads. 0 is UnaskedDownload.
	KeptDownload int64
	// FetchLimit is the most that a click in the workbench downloads unasked. 0 is the usual limit.
	FetchLimit int64
	// ReadOnly is for a server that a team shares. It writes only to the cache, and after Seal opens no other models.
	ReadOnly bool
	// FollowStreams opens a probe's stream at its first step, where a command waits for its end.
	FollowStreams bool
	// Belief says what to do with a published index that only samples match.
	Belief Belief
	// AllowHashing is asked before remote weights are downloaded for their hash. Nil allows all.
	AllowHashing func(name string, bytes int64) error
	// Plugins stands in for those that are installed under ConfigDir.
	Plugins *plugin.Set
	// PluginStopped is told once of each installed plugin that is stopped.
	PluginStopped func(problem error)
}

// SettingsFromEnv reads TMORPH_CACHE, TMORPH_CONFIG and the Hub's variables.
func SettingsFromEnv(getenv func(string) string) Settings {
	return Settings{
		CacheDir:  ownFolder(getenv("TMORPH_CACHE"), os.UserCacheDir),
		ConfigDir: ownFolder(getenv("TMORPH_CONFIG"), os.UserConfigDir),
		Hub:       hub.SettingsFromEnv(getenv),
	}
}

func ownFolder(chosen string, userFolder func() (string, error)) string {
	if chosen != "" {
		return checkpoint.ExpandHome(chosen)
	}
	if parent, err := userFolder(); err == nil {
		return filepath.Join(parent, "tensormorph")
	}
	// Containers often run as a user who has no home.
	return filepath.Join(os.TempDir(), fmt.Sprintf("tensormorph-%d", os.Getuid()))
}

// PrepareToServe suits the settings, and the process, to answering requests while long work runs.
//
// Go looks at the network only when it has a processor with nothing to run, or else every 10 ms, and a goroutine then
// waits as long again for a busy one. So the process gets a few more processors than steps can occupy, and the
// operating system, which favours a thread that has just woken, shares the cores among them.
func (s *Settings) PrepareToServe() {
	const spareProcessors = 3 // for an urgent step, for a request's own goroutine, and for the network
	s.Memory, s.Belief = cmp.Or(s.Memory, workbenchMemory), CheckSamples
	s.FollowStreams = true
	s.Workers = cmp.Or(s.Workers, runtime.GOMAXPROCS(0))
	runtime.GOMAXPROCS(s.Workers + spareProcessors)
}

// CostsFolder is where the measurements of devices are remembered.
func (s *Settings) CostsFolder() string { return filepath.Join(s.CacheDir, cache.BackendCosts) }
