package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/server"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

// usualAddress is tried first, so that a tunnel and the browser's saved layout last from one launch to the next.
const usualAddress = "127.0.0.1:7468"

type openOptions struct {
	listen, tokenFile string
	noBrowser         bool
	server.Options
}

func openCommand(s *session) *cobra.Command {
	var options openOptions
	command := &cobra.Command{
		Use:   "open [MODEL [MODEL] | PROJECT.tmproj]",
		Short: "Open the workbench in the browser",
		Long:  "Serve the workbench, print its address and open it in the browser. Two models are compared.\n\n" + modelHelp,
		Example: `  # One model, from a folder or from the Hub
  tmorph open ./model
  tmorph open openai-community/gpt2
  # Two, compared
  tmorph open demo:base demo:tuned
  # Go on with a saved project
  tmorph open study.tmproj
  # On a remote machine, behind ssh -L 7468:127.0.0.1:7468
  tmorph open ./model --no-browser
  # Let a team look at these models and no others
  tmorph open --read-only ./base ./tuned --listen 0.0.0.0:7468`,
		Args: func(command *cobra.Command, args []string) error {
			if s.settings.ReadOnly {
				return checkServed(command, s, args)
			}
			return arguments(0, 2)(command, args)
		},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && s.mapping.areGiven() {
				return wrongCall(command, "--mapping and --shared-rows want two models")
			}
			return runOpen(command.Context(), s, args, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.listen, "listen", "", "serve on `HOST:PORT`; port 0 is any free one (default "+usualAddress+", if free)")
	flags.BoolVar(&options.noBrowser, "no-browser", false, "only print the address")
	flags.StringSliceVar(&options.AllowedHosts, "allow-host", nil, "also answer to the host `NAME`, as behind a proxy")
	flags.StringVar(&options.BasePath, "base-path", "", "serve under `PATH`, as behind a proxy")
	flags.StringVar(&options.tokenFile, "token-file", "", "keep the access token in `FILE`, which is made if need be")
	flags.BoolVar(&s.settings.ReadOnly, "read-only", false, "serve a team: any number of named models and no others, with no file browser and no writing")
	s.addMappingFlags(command)
	s.addYesFlag(command)
	return command
}

func runOpen(ctx context.Context, s *session, refs []string, options openOptions) (err error) {
	s.settings.PrepareToServe()
	if options.Token, err = accessToken(options.tokenFile); err != nil {
		return err
	}
	listener, err := listen(options.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	bound := listener.Addr().(*net.TCPAddr)
	options.AllowAddresses, options.Bundle = !bound.IP.IsLoopback(), web.Bundle()
	if host, _, err := net.SplitHostPort(options.listen); err == nil {
		options.AllowedHosts = append(options.AllowedHosts, host)
	}

	address := pageAddress(bound, options.Options)
	var opened string
	switch {
	case s.settings.ReadOnly:
		opened, err = s.openForTeam(ctx, refs)
	case len(refs) > 0:
		opened, err = s.openForWorkbench(ctx, refs)
	}
	if err != nil {
		return err
	}
	if opened != "" {
		address += "#" + url.Values{"model": {opened}}.Encode()
	}
	handler := server.New(s.workspace(), options.Options)
	s.unattended.Store(true)
	s.console.hideBars() // from here on, the workbench shows them
	ctx, stop := untilHangUp(ctx)
	defer stop()
	fmt.Println(address)
	s.announce(bound, address, options)
	return server.Serve(ctx, listener, handler, server.UsualPatience)
}

// openForWorkbench opens a model, a pair or a project, and returns the reference that leads the page to it.
func (s *session) openForWorkbench(ctx context.Context, refs []string) (string, error) {
	ref := refs[0]
	if len(refs) == 2 {
		ref = workspace.PairRef(refs[0], refs[1])
	}
	// A pair that is open keeps its mapping when the page opens it again.
	if s.mapping.areGiven() {
		if _, err := s.open(ctx, ref); err != nil {
			return "", err
		}
	}
	if len(refs) == 2 || !workspace.IsProject(ref) {
		m, err := s.workspace().Browse(ctx, ref)
		if err != nil {
			return "", err
		}
		s.noteFindings(m)
		s.noteStale(ctx, m)
		return m.Ref, nil
	}
	opened, err := s.workspace().Desk().Open(ctx, ref)
	problems := opened.Problems
	for _, link := range opened.Links {
		if link.Problem != nil {
			problem := *link.Problem
			problem.Cure = "relink the model in the workbench"
			if s.settings.ReadOnly {
				problem.Cure += ", without --read-only"
			}
			problems = append(problems, problem)
		}
	}
	for _, problem := range problems {
		s.console.note("tmorph: warning: %v", &fault.Error{Subject: problem.Subject, Cause: problem.Cause, Cure: problem.Cure})
	}
	return opened.Path, err
}

func listen(address string) (net.Listener, error) {
	if address == "" {
		if listener, err := net.Listen("tcp", usualAddress); err == nil {
			return listener, nil
		}
		address = "0"
	}
	// Going beyond loopback takes a host that says so.
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	if address[0] == ':' {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return nil, fault.New(address, "cannot listen there: %v", err).WithCure("try --listen 127.0.0.1:0")
	}
	return listener, nil
}

func pageAddress(bound *net.TCPAddr, options server.Options) string {
	host := bound.IP.String()
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	address := url.URL{
		Scheme:   "http",
		Host:     net.JoinHostPort(host, strconv.Itoa(bound.Port)),
		Path:     options.Root(),
		RawQuery: url.Values{"token": {options.Token}}.Encode(),
	}
	return address.String()
}

func (s *session) announce(bound *net.TCPAddr, address string, options openOptions) {
	if options.listen == "" && bound.String() != usualAddress {
		s.console.note("tmorph: warning: %s is taken, perhaps by another tmorph, so this one is on port %d", usualAddress, bound.Port)
	}
	if !bound.IP.IsLoopback() {
		s.console.note("tmorph: warning: other machines can reach this server, unencrypted; `ssh -L` is safer")
	}
	if isOverSSH() && bound.IP.IsLoopback() {
		s.console.note("Unless port %d is forwarded already, run on your own machine: ssh -N -L %[1]d:%s HOST", bound.Port, bound)
	}
	if !options.noBrowser && !openBrowser(address) {
		s.console.note("No browser could be started: open the address above in one.")
	}
	if isTerminal(os.Stderr) {
		s.console.note("The workbench is running. Press Ctrl+C to stop it.")
	}
}
