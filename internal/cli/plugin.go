package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/workspace"
)

const pluginHelp = `A plugin adds metrics, ways to shade a heatmap, an architecture or a source of traces.
It is one WebAssembly file, which runs with no files, network or environment, or else a native program that
bears the signature of a key you trust. Installed plugins are copies under TMORPH_CONFIG.`

const shortHash = 12

type pluginsReport struct {
	Plugins []api.Plugin `json:"plugins"`
}

func pluginCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "plugin",
		Short: "Install, list and write plugins",
		Long:  pluginHelp,
		Example: `  # Write a statistic of your own; this prints how to build it
  tmorph plugin new metric outliers
  # Test it, and install it
  tmorph plugin check outliers/outliers.wasm
  tmorph plugin add outliers/outliers.wasm`,
		Annotations: map[string]string{onlyGroups: "yes"},
		Args:        noArguments,
		RunE:        func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(newPluginCommand(s), checkPluginCommand(s), addPluginCommand(s), listPluginsCommand(s), removePluginCommand(s))
	command.AddCommand(keygenPluginCommand(s), signPluginCommand(s), trustPluginCommand(s), revokePluginCommand(s))
	return command
}

func addPluginCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "add FILE",
		Short: "Install a plugin",
		Long: "Install a copy of a plugin, in place of any older version or earlier build of it.\n" +
			"A workbench that is running sees it after a restart.",
		Example: "  tmorph plugin add my-plugin.wasm",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			s.settings.PluginStopped = nil // a damaged copy may be just what this replaces
			added, replaced, err := s.settings.InstalledPlugins().Add(command.Context(), args[0])
			if err != nil {
				return err
			}
			row := workspace.DescribePlugin(added)
			return s.print(row, func(out *page) {
				out.line("Added %s %s (%s; %s).", row.Name, row.Version, strings.Join(row.Traits, ", "), howItRuns(row))
				if replaced != nil {
					out.line("It replaces %s.", cmp.Or(replaced.Manifest.Version, "a damaged copy"))
				}
				if len(row.Figures) > 0 {
					out.line("It gives %s.", strings.Join(row.Figures, ", "))
				}
			})
		},
	}
	s.addJSONFlag(command)
	return command
}

func listPluginsCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the installed plugins",
		Long:    "List the installed plugins, and check that their files are as they were added. None is run.",
		Example: `  tmorph plugin list`,
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			listed := workspace.ListPlugins(s.settings.InstalledPlugins())
			return s.print(pluginsReport{listed}, func(out *page) { printPlugins(out, listed) })
		},
	}
	s.addJSONFlag(command)
	return command
}

func printPlugins(out *page, listed []api.Plugin) {
	if len(listed) == 0 {
		out.line("No plugins. `tmorph plugin add FILE` installs one, and `tmorph plugin new` starts your own.")
		return
	}
	var rows [][]string
	for _, row := range listed {
		state := "ready"
		if row.Problem != nil {
			state = "stopped"
		}
		hash := row.Hash[:min(len(row.Hash), shortHash)]
		rows = append(rows, []string{row.Name, row.Version, strings.Join(row.Traits, ", "), howItRuns(row), hash, state})
	}
	out.table([]column{{"Name", false}, {"Version", false}, {"Traits", false}, {"Runs", false}, {"SHA-256", false}, {"State", false}}, rows)
}

func howItRuns(row api.Plugin) string {
	if row.Sandboxed {
		return "sandboxed"
	}
	return "native, signed by " + *row.Signer
}

func removePluginCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "remove PLUGIN",
		Short:   "Uninstall a plugin",
		Example: `  tmorph plugin remove outliers`,
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			s.settings.PluginStopped = nil // a damaged copy may be just what this removes
			removed, err := s.settings.InstalledPlugins().Remove(args[0])
			if err != nil {
				return err
			}
			row := workspace.DescribePlugin(removed)
			return s.print(row, func(out *page) { out.line("Removed %s.", strings.TrimSpace(row.Name+" "+row.Version)) })
		},
	}
	s.addJSONFlag(command)
	return command
}
