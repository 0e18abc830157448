package cli

import (
	"cmp"
	"crypto/ed25519"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/native"
	"tensormorph/internal/plugin/trust"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

func keygenPluginCommand(s *session) *cobra.Command {
	return &cobra.Command{
		Use:     "keygen NAME",
		Short:   "Make a key to sign native plugins with",
		Long:    "Write an Ed25519 key to NAME.key, which only you can read, and its public half to NAME.pub. Both are PEM.",
		Example: "  tmorph plugin keygen lab",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			stem := strings.TrimSuffix(args[0], trust.PrivateSuffix)
			if _, name := filepath.Split(stem); name == "" {
				return wrongCall(command, "%q gives the key no name", args[0])
			}
			key, err := trust.NewKey(stem)
			if err != nil {
				return err
			}
			return s.print(nil, func(out *page) {
				out.line("Wrote %s%s, to keep secret, and %[1]s%[3]s, to hand out.", stem, trust.PrivateSuffix, trust.PublicSuffix)
				out.line("Its fingerprint is %s.", trust.Fingerprint(key))
			})
		},
	}
}

func signPluginCommand(s *session) *cobra.Command {
	var keyFile, output string
	command := &cobra.Command{
		Use:   "sign MANIFEST PROGRAM...",
		Short: "Make one signed file of a native plugin",
		Long: "Pack a manifest and a program for each platform into one file, and sign all of it. Nothing is run.\n" +
			"A program that uses the Go kit prints its manifest when it is given the argument `manifest`.\n" +
			"A script, whose header tells no platform, is given as linux/amd64=FILE.",
		Example: "  ./fast manifest > fast.json\n  tmorph plugin sign --key lab.key fast.json fast fast-mac",
		Args:    arguments(2, math.MaxInt),
		RunE: func(command *cobra.Command, args []string) error {
			if keyFile == "" {
				return wrongCall(command, "--key is missing")
			}
			return runSign(s, keyFile, args[0], args[1:], output)
		},
	}
	command.Flags().StringVar(&keyFile, "key", "", "sign with the private key in `FILE`")
	command.Flags().StringVarP(&output, "output", "o", "", "write the plugin to `FILE` (default NAME"+native.Suffix+")")
	return command
}

func runSign(s *session, keyFile, manifestFile string, programs []string, output string) error {
	key, err := trust.ReadPrivate(keyFile)
	if err != nil {
		return err
	}
	described, err := readStart(manifestFile, 2*plugin.MostManifest+2) // enough to tell that UTF-16 is too long
	if err != nil {
		return storage.Explain(manifestFile, err)
	}
	described = text.ToUTF8(described) // PowerShell's > writes UTF-16.
	manifest, err := plugin.ParseManifest(described)
	if err != nil {
		return fault.New(manifestFile, "%v", err).WithCure("name first the JSON with which the program answers describe")
	}
	builds, platforms := make([]native.Build, len(programs)), make([]string, len(programs))
	for i, program := range programs {
		if builds[i], err = native.ReadBuild(program); err != nil {
			return err
		}
		platforms[i] = builds[i].Platform
	}
	signed, err := native.Sign(key, described, builds)
	if err != nil {
		return err
	}
	output = cmp.Or(output, manifest.Name+native.Suffix)
	if err := writeSigned(output, signed); err != nil {
		return err
	}
	return s.print(nil, func(out *page) {
		out.line("Wrote %s: %s %s for %s, signed by %s.", output, manifest.Name, manifest.Version,
			strings.Join(platforms, " and "), trust.Fingerprint(key.Public().(ed25519.PublicKey)))
	})
}

// writeSigned replaces only an earlier plugin, so that a slip cannot cost the key or the program.
func writeSigned(path string, signed []byte) error {
	if start, err := readStart(path, 64); err == nil && len(start) > 0 && !native.IsSigned(start) {
		return fault.New(path, "this file exists, and is not a signed plugin").WithCure("name another with --output")
	}
	return storage.CannotWrite(path, storage.WriteAtomic(storage.FollowLink(path), signed))
}

func readStart(path string, most int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}
