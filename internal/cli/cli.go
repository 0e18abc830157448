// Package cli is the command line. It parses, calls the workspace and prints.
package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tensormorph/internal/compute/backends"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/storage"
	"tensormorph/internal/version"
	"tensormorph/internal/workspace"
)

const (
	exitFinding     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// errFinding ends a command that has printed something which the user asked it to fail on.
var errFinding = errors.New("found what was to be failed on")

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	if len(os.Args) == 3 && os.Args[1] == backends.ChildCommand {
		return serveBackend(os.Args[2])
	}
	if len(os.Args) == 2 && os.Args[1] == plugin.SandboxCommand {
		return plugin.ServeSandbox()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl+C ends the process at once.
	context.AfterFunc(ctx, stop)

	s := newSession(ctx.Done())
	err := rootCommand(s).ExecuteContext(ctx)
	s.close()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return exitFinding
	case ctx.Err() != nil:
		return exitInterrupted
	}
	s.console.note("tmorph: %v", explainOutput(err))
	return exitBadInput
}

// explainOutput gives words to a failure to write the results, which any command can meet.
func explainOutput(err error) error {
	if failed, is := errors.AsType[*fs.PathError](err); is && failed.Op == "write" && failed.Path == os.Stdout.Name() {
		return storage.CannotWrite("standard output", err)
	}
	return err
}

func rootCommand(s *session) *cobra.Command {
	root := openCommand(s)
	root.Use = "tmorph [MODEL [MODEL]]"
	root.Long, root.Example = rootHelp, rootExamples
	root.Version = version.Long()
	root.SetVersionTemplate("tmorph {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Args = cobra.MatchAll(noMistypedCommand, root.Args)
	root.SetFlagErrorFunc(explainFlag)
	root.SetHelpFunc(showHelp)
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if err := refuseRemoteOutput(command); err != nil {
			return err
		}
		if s.settings.Placement.Budget, err = workspace.ParseDeviceMemory(os.Getenv("TMORPH_DEVICE_MEMORY")); err != nil {
			return err
		}
		if s.settings.Memory, err = workspace.ParseMemory(os.Getenv("TMORPH_MEMORY")); err != nil {
			return err
		}
		return s.chooseDevices(command)
	}
	s.addBackendFlag(root)
	addCommands(root, s)
	s.addCompletion(root)
	return root
}

func addCommands(root *cobra.Command, s *session) {
	cobra.EnableCommandSorting = false
	help := helpCommand()
	addGroup(root, "Look at a model", openCommand(s), infoCommand(s), statsCommand(s), queryCommand(s), analyzeCommand(s))
	addGroup(root, "Check and compare", validateCommand(s), diffCommand(s), whatIfCommand(s))
	addGroup(root, "Write files", morphCommand(s), renderCommand(s), exportCommand(s))
	addGroup(root, "Set up", indexCommand(s), cacheCommand(s), backendsCommand(s), pluginCommand(s), completionCommand(), help)
	root.SetHelpCommand(help)
}

func wrongCall(command *cobra.Command, format string, args ...any) error {
	return fault.New("", format, args...).WithCure("see `%s --help`", command.CommandPath())
}

// arguments checks their number, and names what is lacking as the command's usage does.
func arguments(fewest, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < fewest:
			return wrongCall(command, "%s is missing", strings.Fields(command.Use)[1+len(args)])
		case len(args) > most:
			return wrongCall(command, "%q is one argument too many", args[most])
		}
		return nil
	}
}
