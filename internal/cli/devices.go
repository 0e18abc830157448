package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
)

const backendVariable = "TMORPH_BACKEND"

// computeNothing are the commands that must work while backendVariable names an absent backend.
var computeNothing = []string{"backends", "cache", "plugin", "help", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}

// devices is the user's choice of backend.
type devices struct {
	chosen string              // by the flag
	forced accelerator.Backend // nil unless a device is forced
}

func (d *devices) close() {
	if d.forced != nil {
		_ = d.forced.Close()
	}
}

func (s *session) addBackendFlag(root *cobra.Command) {
	root.PersistentFlags().StringVar(&s.devices.chosen, "backend", "",
		"compute on the backend `NAME`: "+strings.Join(backends.Names(), ", ")+", or a plugin's")
	root.PersistentPostRun = func(command *cobra.Command, _ []string) { s.noteIdleBackend(command) }
}

// noteIdleBackend keeps figures from the cache or the CPU from being taken for those of a forced backend.
func (s *session) noteIdleBackend(command *cobra.Command) {
	if s.service == nil || command.Name() == "info" || isWorkbench(command) || !s.service.IsBackendForcedInVain() {
		return
	}
	s.console.note("tmorph: warning: %s had no work, since the results were known or need none of its kernels; "+
		"to compute them anew, set TMORPH_CACHE to an empty folder", s.settings.Placement.Forced)
}

func isWorkbench(command *cobra.Command) bool {
	return !command.HasParent() || command.Name() == "open"
}

// chooseDevices tells placement which backends it may use. It starts only one that is forced, so as to fail early.
func (s *session) chooseDevices(command *cobra.Command) error {
	name := cmp.Or(s.devices.chosen, os.Getenv(backendVariable))
	if name == backends.CPU || slices.Contains(computeNothing, command.Name()) ||
		(command.HasParent() && slices.Contains(computeNothing, command.Parent().Name())) {
		return nil
	}
	finder, err := s.findBackends()
	if err != nil {
		return err
	}
	ctx, options := command.Context(), &s.settings.Placement
	switch {
	case name != "":
		started, err := finder.Start(ctx, name)
		if errors.Is(err, plugin.ErrStopped) { // The user has just been told why.
			return fault.New(name, "this backend's plugin is stopped").WithCure("mend that, or use another backend")
		}
		if err != nil && s.devices.chosen == "" {
			s.console.note("tmorph: %s is set to %s", backendVariable, name)
		}
		if err != nil {
			return err
		}
		s.devices.forced = started
		options.Forced, options.Candidates = name, []placement.Candidate{backends.Started(name, started)}
	case command.Flags().Changed("part"):
		// The parts of a cluster's work must have the same bits whichever machine makes them.
	case isWorkbench(command):
		options.Candidates = finder.All(ctx)
	default:
		options.Candidates = finder.Promising(ctx)
	}
	return nil
}

// findBackends knows those of plugins too.
func (s *session) findBackends() (*backends.Finder, error) {
	finder, err := backends.NewFinder(s.settings.CostsFolder(), os.Getenv)
	if err == nil {
		finder.Adopt(s.settings.InstalledPlugins().Plugins())
	}
	return finder, err
}

// serveBackend is Main for a child. It catches no signals, so that it can be ended like any process.
func serveBackend(name string) int {
	if err := backends.Serve(name); err != nil {
		fmt.Fprintln(os.Stderr, "tmorph:", err)
		return exitBadInput
	}
	return 0
}
