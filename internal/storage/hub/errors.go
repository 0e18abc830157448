package hub

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

// No message quotes the server or net/http: either may repeat a token or a signed URL.

const (
	giveToken     = "set HF_TOKEN or run `hf auth login`"
	checkEndpoint = "check HF_ENDPOINT and any proxy, then try again"
)

var errNoRevision = errors.New("no such revision")

// refusal explains a reply that does not hold what was asked for.
func (c *Client) refusal(about Ref, answer *remote.Reply) error {
	subject := about.String()
	code, message := answer.Header.Get("X-Error-Code"), answer.Header.Get("X-Error-Message")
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
	case answer.Status == http.StatusTooManyRequests:
		return c.rateLimited(subject, remote.RequestedWait(answer.Header))
	case answer.Failing() != nil:
		return answer.Failing()
	case !c.isHub(answer.From):
		return fault.New(subject, "the download server %s refused (HTTP %d)", answer.From.Host, answer.Status).
			WithCure("check that your proxy or firewall allows that host, then try again")
	case answer.Status == http.StatusUnauthorized && strings.HasPrefix(message, "Invalid credentials"):
		return fault.New(subject, "the Hub rejected your token, which is wrong or has expired").
			WithCure("make a new one, then %s", giveToken)
	case code == "RepoNotFound" || answer.Status == http.StatusUnauthorized:
		return fault.New(subject, "no such repository, or it is private").WithCure("%s", c.checkNameAndAccess())
	case answer.Status == http.StatusForbidden || answer.Status == http.StatusNotFound:
		return fault.New(subject, "%s does not have it, or does not let you read it (HTTP %d)",
			answer.From.Host, answer.Status).WithCure("%s", c.checkNameAndAccess())
	}
	return fault.New(subject, "unexpected answer from %s (HTTP %d)", answer.From.Host, answer.Status).
		WithCure(checkEndpoint)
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
	return fault.New(subject, "the Hub's rate limit is used up").WithCure("%s", cure).Wrapping(remote.Passing(wait))
}

func noSuchFile(about Ref) error {
	return fault.New(remote.Printable(about.String()), "no such file in this revision").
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
	return remote.Flawed(subject, flaw, checkEndpoint)
}

func curesFor(about Ref) remote.Cures {
	timeout := "HF_HUB_ETAG_TIMEOUT"
	if about.Path != "" {
		timeout = "HF_HUB_DOWNLOAD_TIMEOUT"
	}
	return remote.Cures{
		Untrusted:   "if a proxy signs your traffic, add its certificate to the system's or name it in SSL_CERT_FILE",
		Unreachable: "check your network, HTTPS_PROXY and HF_ENDPOINT",
		Silent:      "check your network, or raise " + timeout,
		Flawed:      checkEndpoint,
	}
}
