// Package cli is the command line. It parses, calls the workspace and prints.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"tensormorph/internal/compute/backends"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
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

const modelHelp = `MODEL is a file (safetensors, GGUF, PyTorch, ONNX or NumPy), a shard index, a folder,
org/model[@revision][:file or folder], a huggingface.co address, s3://BUCKET/KEY, the https:// address of a file,
git:PATH@REV, lob:PATH@REV, BASE+ADAPTER, a morph (a recipe.json or a mergekit YAML file),
demo:base, demo:tuned or demo:q4.
FILE.tmrun[@STEP] and demo:run are runtime traces, and MODEL+FILE.tmrun has the weights too.
probe:PLUGIN:PATH is the trace that a plugin makes of a file, a pipe, or - for stdin.
A..B is the change from one model to another.`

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
	s.console.note("tmorph: %v", err)
	return exitBadInput
}

func rootCommand(s *session) *cobra.Command {
	root := openCommand(s)
	root.Use = "tmorph [MODEL [MODEL]]"
	root.Long = "Tensormorph: an IDE for the weights of open models. With no command, it opens the workbench.\n\n" + modelHelp
	root.Version = version.Long()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.Args = cobra.MatchAll(noMistypedCommand, root.Args)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return wrongCall(command, "%v", err) })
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
	root.AddCommand(openCommand(s), infoCommand(s), indexCommand(s), statsCommand(s), queryCommand(s),
		validateCommand(s), diffCommand(s), morphCommand(s), analyzeCommand(s), whatIfCommand(s),
		renderCommand(s), exportCommand(s), backendsCommand(s), pluginCommand(s), cacheCommand(s))
	return root
}

func wrongCall(command *cobra.Command, format string, args ...any) error {
	return fault.New("", format, args...).WithCure("see `%s --help`", command.CommandPath())
}

// noMistypedCommand keeps `tmorph stat x` from being taken for a model called stat.
func noMistypedCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || strings.ContainsAny(args[0], `/\.:`) || args[0] == "" {
		return nil
	}
	if _, err := os.Lstat(args[0]); !errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fault.New(args[0], "no such command or file").WithCure("try `tmorph %s`", similar[0])
	}
	if len(args) > 1 {
		return wrongCall(root, "%q is no command", args[0])
	}
	return nil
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
