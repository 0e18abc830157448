package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// pluginFigureHelp is empty, or a paragraph that begins with a blank line.
func (s *session) pluginFigureHelp() (help string) {
	for _, declared := range s.settings.PluginRows() {
		help += fmt.Sprintf("\n  %s  %s", declared.ID, declared.Explanation)
	}
	if help == "" {
		return ""
	}
	return "\n\nFigures of plugins:" + help
}

// listPluginFigures adds them to a command's help when that is shown, so that no other run looks for plugins.
func (s *session) listPluginFigures(command *cobra.Command) {
	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		command.Long += s.pluginFigureHelp()
		command.Root().HelpFunc()(command, args)
	})
}
