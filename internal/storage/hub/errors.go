package hub

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"tensormorph/internal/fault"
)

// No message quotes the server or net/http: either may repeat a token or a signed URL.

const (
	giveToken     = "set HF_TOKEN or run `hf auth login`"
	checkEndpoint = "check HF_ENDPOINT and any proxy, then try again"
)

var errNoRevision = errors.New("no such revision")

// refusal explains a reply that does not hold what was asked for.
func (c *Client) refusal(about Ref, answer *reply) error {
	subject := about.String()
	code, message := answer.header.Get("X-Error-Code"), answer.header.Get("X-Error-Message")
	switch {
	case code == "RevisionNotFound":
		return fault.New(subject, "the repository has no revision %s", cmp.Or(about.Revision, defaultBranch)).
			WithCure("check the branch, tag or commit after the @").Wrapping(errNoRevision)
	case code == "EntryNotFound":
		return noSuchFile(about)
	case code == "GatedRepo":
		return c.gated(about)
	case message == "Access to this resource is disabled.":
		return fault.New(subject, "the Hub has disabled this repository").WithCure("use another copy of the model")
	case answer.status == http.StatusTooManyRequests:
		return c.rateLimited(subject, requestedWait(answer.header))
	case mayPass(answer.status):
		return fault.New(subject, "%s is failing (HTTP %d)", answer.from.Host, answer.status).
			WithCure("try again later").Wrapping(&passingError{wait: requestedWait(answer.header)})
	case !answer.fromHub:
		return fault.New(subject, "the download server %s refused (HTTP %d)", answer.from.Host, answer.status).
			WithCure("check that your proxy or firewall allows that host, then try again")
	case answer.status == http.StatusUnauthorized && strings.HasPrefix(message, "Invalid credentials"):
		return fault.New(subject, "the Hub rejected your token, which is wrong or has expired").
			WithCure("make a new one, then %s", giveToken)
	case code == "RepoNotFound" || answer.status == http.StatusUnauthorized:
		return fault.New(subject, "no such repository, or it is private").WithCure("%s", c.checkNameAndAccess())
	case answer.status == http.StatusForbidden || answer.status == http.StatusNotFound:
		return fault.New(subject, "%s does not have it, or does not let you read it (HTTP %d)",
			answer.from.Host, answer.status).WithCure("%s", c.checkNameAndAccess())
	}
	return fault.New(subject, "unexpected answer from %s (HTTP %d)", answer.from.Host, answer.status).
		WithCure(checkEndpoint)
}

func mayPass(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func (c *Client) checkNameAndAccess() string {
	if c.settings.Token == "" {
		return "check the spelling, and if it needs access, " + giveToken
	}
	return "check the spelling, and that your token has permission to access it"
}

func (c *Client) gated(about Ref) error {
	gated := fault.New(about.String(), "the repository is gated")
	page := "https://huggingface.co/" + about.Repo
	if c.settings.Token == "" {
		return gated.WithCure("accept its terms at %s, then %s", page, giveToken)
	}
	return gated.WithCure("accept its terms at %s with your token's account, and let the token read gated models", page)
}

func (c *Client) rateLimited(subject string, wait time.Duration) error {
	cure := "try again in a few minutes"
	if wait >= time.Second {
		cure = "try again in " + wait.Round(time.Second).String()
	}
	if c.settings.Token == "" {
		cure += ", or " + giveToken + " for a higher limit"
	}
	return fault.New(subject, "the Hub's rate limit is used up").WithCure("%s", cure).Wrapping(&passingError{wait: wait})
}

func noSuchFile(about Ref) error {
	return fault.New(printable(about.String()), "no such file in this revision").
		WithCure("check the path against the repository's list of files").Wrapping(fs.ErrNotExist)
}

func offline(about Ref) *fault.Error {
	cause := "offline mode is on"
	if about.Path != "" {
		cause += ", and these bytes are not cached"
	}
	return fault.New(about.String(), "%s", cause).WithCure("unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE to use the Hub")
}

func wrongHash(name string) error {
	return fault.New(name, "the downloaded bytes do not match the file's hash, and were discarded").
		WithCure("try again, and if it repeats, check HF_ENDPOINT and any proxy")
}

func notTheHub(subject, flaw string) *fault.Error {
	return fault.New(subject, "the server's answer %s", flaw).WithCure(checkEndpoint)
}

func networkFailure(call request, host string, connected bool, err error) error {
	subject := call.about.String()
	var untrusted *tls.CertificateVerificationError
	switch {
	case errors.As(err, &untrusted):
		return fault.New(subject, "the certificate of %s is not trusted", host).
			WithCure("if a proxy signs your traffic, add its certificate to the system's or name it in SSL_CERT_FILE")
	case !connected:
		return fault.New(subject, "cannot reach %s%s", host, whyUnreachable(err)).
			WithCure("check your network, HTTPS_PROXY and HF_ENDPOINT").Wrapping(&passingError{unreachable: true})
	case errors.Is(err, errStalled):
		variable := "HF_HUB_ETAG_TIMEOUT"
		if call.about.Path != "" {
			variable = "HF_HUB_DOWNLOAD_TIMEOUT"
		}
		return fault.New(subject, "%s sent nothing for %s", host, call.timeout).
			WithCure("check your network, or raise %s", variable).Wrapping(&passingError{})
	}
	return fault.New(subject, "the connection to %s broke", host).
		WithCure("check your network and try again").Wrapping(&passingError{})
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
