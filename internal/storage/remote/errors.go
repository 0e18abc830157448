package remote

import (
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"os"
	"strings"
	"unicode"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// No message quotes the server or net/http: either may repeat a token or a signed URL.

var errStalled = errors.New("stalled")

// Cures name the settings that mend the failures that any server can have.
type Cures struct {
	Untrusted   string // of its certificate
	Unreachable string
	Silent      string
	Flawed      string // of an answer that breaks the protocol
}

// Flawed finishes the sentence "the server's answer…".
func Flawed(subject, flaw, cure string) *fault.Error {
	return fault.New(subject, "the server's answer %s", flaw).WithCure("%s", cure)
}

// Closed is the error for a read that comes too late.
func Closed(name string) error {
	return fault.New(name, "the model was closed").WithCure("open it again").Wrapping(fs.ErrClosed)
}

// CannotWrite is the error for a cache whose place that variable sets.
func CannotWrite(folder, variable string, err error) error {
	return fault.New(folder, "cannot write to the cache: %s", fault.From(storage.Explain(folder, err)).Cause).
		WithCure("free some space, or set %s to another folder", variable).Wrapping(err)
}

// IsPlainPath reports whether a path that a server lists is safe to show, and to use inside a folder.
func IsPlainPath(path string) bool {
	return fs.ValidPath(path) && path != "." && !strings.ContainsFunc(path, unicode.IsControl)
}

// Printable keeps foreign text from breaking a message's line or steering a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func networkFailure(call Request, connected bool, err error) error {
	host := call.Address.Host
	var untrusted *tls.CertificateVerificationError
	switch {
	case errors.As(err, &untrusted):
		return fault.New(call.Subject, "the certificate of %s is not trusted", host).WithCure("%s", call.Cures.Untrusted)
	case !connected:
		return fault.New(call.Subject, "cannot reach %s%s", host, whyUnreachable(err)).
			WithCure("%s", call.Cures.Unreachable).Wrapping(&passingError{unreachable: true})
	case errors.Is(err, errStalled):
		return fault.New(call.Subject, "%s sent nothing for %s", host, call.Timeout).
			WithCure("%s", call.Cures.Silent).Wrapping(Passing(0))
	}
	return fault.New(call.Subject, "the connection to %s broke", host).
		WithCure("check your network and try again").Wrapping(Passing(0))
}

func whyUnreachable(err error) string {
	var lookup *net.DNSError
	var system *os.SyscallError
	var network net.Error
	switch {
	case errors.As(err, &lookup):
		return " (the name " + lookup.Name + " does not resolve)"
	case errors.As(err, &system):
		return " (" + system.Err.Error() + ")"
	case errors.Is(err, errStalled) || errors.As(err, &network) && network.Timeout():
		return " (timed out)"
	}
	return ""
}
