package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/storage/hub"
)

// Settings say where a workspace keeps things, and which Hub it asks.
type Settings struct {
	CacheDir  string // derived files, which may be deleted at any time
	ConfigDir string // the list of recent models, and drafts of unsaved work
	Hub       hub.Settings
	Workers   int // 0 is one for each core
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

// Version is that of the module that the program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}
