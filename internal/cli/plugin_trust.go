package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin/trust"
)

const meaningOfTrust = "A native plugin has all of your rights: it can read, change and send any of your files. " +
	"Whoever holds this key can make one that runs once you add or check it."

type keysReport struct {
	Keys []trust.Key `json:"keys"`
}

func trustPluginCommand(s *session) *cobra.Command {
	var isSure bool
	command := &cobra.Command{
		Use:   "trust [KEY.pub]",
		Short: "Let a key's native plugins run, or list the trusted keys",
		Long: "Show a public key's fingerprint, and ask whether to trust it. With no key, list those that you have trusted.\n" +
			"A native plugin runs outside the sandbox, with all of your rights.",
		Example: "  tmorph plugin trust lab.pub",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listKeys(s)
			}
			return runTrust(s, args[0], isSure)
		},
	}
	command.Flags().BoolVarP(&isSure, "yes", "y", false, "trust it without asking")
	s.addJSONFlag(command)
	return command
}

func runTrust(s *session, path string, isSure bool) error {
	public, err := trust.ReadPublic(path)
	if err != nil {
		return err
	}
	store := s.settings.TrustedKeys()
	known, err := store.Keys()
	if err != nil {
		return err
	}
	key := trust.Key{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Fingerprint: trust.Fingerprint(public)}
	s.console.note("The fingerprint of %s is %s. Compare it with its owner's.", path, key.Fingerprint)
	s.console.note(meaningOfTrust)
	if slices.ContainsFunc(known, func(other trust.Key) bool { return other.Revoked && other.Fingerprint == key.Fingerprint }) {
		s.console.note("You revoked this key earlier. Its plugins that are still installed would run again.")
	}
	if !isSure && !s.console.ask("Trust it?") {
		return fault.New(path, "this key was not trusted").WithCure("answer y in a terminal, or pass --yes")
	}
	if err := store.Trust(key.Name, public); err != nil {
		return err
	}
	return s.print(keysReport{[]trust.Key{key}}, func(out *page) {
		out.line("Trusted %s. To undo that: tmorph plugin revoke %s", key.Name, key.Fingerprint)
	})
}

func listKeys(s *session) error {
	keys, err := s.settings.TrustedKeys().Keys()
	if err != nil {
		return err
	}
	return s.print(keysReport{keys}, func(out *page) {
		if len(keys) == 0 {
			out.line("No key is trusted, so no native plugin can run.")
			return
		}
		var rows [][]string
		for _, key := range keys {
			status := "trusted"
			if key.Revoked {
				status = "revoked"
			}
			rows = append(rows, []string{key.Name, key.Fingerprint, status, strings.Join(signedBy(s, key), ", ")})
		}
		out.table([]column{{"Key", false}, {"Fingerprint", false}, {"Status", false}, {"Plugins", false}}, rows)
	})
}

func revokePluginCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:   "revoke KEY",
		Short: "Stop trusting a key, and stop its plugins",
		Long: "KEY is a fingerprint, a name that `tmorph plugin trust` lists, or a public key's file.\n" +
			"Its plugins stay installed but are not started again, and a running workbench ends them at their next call.",
		Example: "  tmorph plugin revoke lab",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			key, err := s.settings.TrustedKeys().Revoke(args[0])
			if err != nil {
				return err
			}
			return s.print(nil, func(out *page) {
				out.line("Revoked %s (%s).", key.Name, key.Fingerprint)
				for _, name := range signedBy(s, key) {
					out.line("%s no longer runs. To delete it: tmorph plugin remove %[1]s", name)
				}
			})
		},
	}
}

func signedBy(s *session, key trust.Key) (names []string) {
	for _, p := range s.settings.InstalledPlugins().Plugins() {
		if p.Signer == key.Fingerprint {
			names = append(names, p.Manifest.Name)
		}
	}
	return names
}
