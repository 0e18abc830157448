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
		Example: "  tmorph openai-community/gpt2\n  tmorph demo:base demo:tuned\n  tmorph study.tmproj\n  tmorph ./my-model --no-browser\n" +
			"  tmorph open --read-only ./base ./tuned ./merged --listen 0.0.0.0:7468",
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
	flags.StringVar(&options.listen, "listen", "", "serve on this `host:port`; port 0 is any free one (default "+usualAddress+", if free)")
	flags.BoolVar(&options.noBrowser, "no-browser", false, "only print the address")
	flags.StringSliceVar(&options.AllowedHosts, "allow-host", nil, "also answer to this host `name`, as behind a proxy")
	flags.StringVar(&options.BasePath, "base-path", "", "serve under this `path`, as behind a proxy")
	flags.StringVar(&options.tokenFile, "token-file", "", "keep the access token in this `file`, which is made if need be")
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
	fmt.Println(address)
	s.announce(bound, address, !options.noBrowser)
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

func (s *session) announce(bound *net.TCPAddr, address string, wantBrowser bool) {
	if !bound.IP.IsLoopback() {
		s.console.note("tmorph: warning: other machines can reach this server, unencrypted; `ssh -L` is safer")
	}
	if os.Getenv("SSH_CONNECTION") != "" && bound.IP.IsLoopback() {
		s.console.note("From your own machine, forward the port first: ssh -L %d:%s HOST", bound.Port, bound)
	}
	if wantBrowser && !openBrowser(address) {
		s.console.note("No browser could be started: open the address above in one.")
	}
	if isTerminal(os.Stderr) {
		s.console.note("The workbench is running. Press Ctrl+C to stop it.")
	}
}
