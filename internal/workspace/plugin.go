package workspace

import (
	"path/filepath"

	"tensormorph/internal/cache"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/native"
)

const pluginsFolder = "plugins"

// PluginOptions say how this user's plugins are run, whether installed or not.
func (s *Settings) PluginOptions() plugin.Options {
	options := plugin.Options{Native: native.Opener(s.TrustedKeys(), backends.Names()...), Notify: s.PluginStopped}
	if s.CacheDir != "" {
		options.CacheDir = filepath.Join(s.CacheDir, cache.CompiledPlugins)
	}
	return options
}

// InstalledPlugins opens the set at the first call. The workspace that is made of these settings closes it.
func (s *Settings) InstalledPlugins() *plugin.Set {
	switch {
	case s.Plugins != nil:
	case s.ConfigDir == "":
		s.Plugins = plugin.SetOf()
	default:
		s.Plugins = plugin.OpenSet(filepath.Join(s.ConfigDir, pluginsFolder), s.PluginOptions())
	}
	return s.Plugins
}

// Plugins are those that were installed when the workspace was made.
func (w *Workspace) Plugins() *plugin.Set { return w.settings.Plugins }
