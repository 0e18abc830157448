package object

import (
	"cmp"
	"context"
	"crypto/tls"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

// emptyHash is the SHA-256 of a GET's body.
const emptyHash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

// account is the user's AWS settings. Amazon's library finds the credentials and signs, and the requests are ours.
type account struct {
	credentials aws.CredentialsProvider // nil for anonymous requests
	endpoint    *url.URL                // nil for Amazon's own
	style       string                  // "path", "virtual", or "" to go by the endpoint
	region      string
	transport   *http.Transport
	signer      *v4.Signer
	regions     sync.Map // of the buckets that have said that they are elsewhere
}

// signIn remembers no failure, so that a login mends it without a restart.
func (c *Client) signIn(ctx context.Context, subject string) (*account, error) {
	c.mu.Lock()
	known := c.account
	c.mu.Unlock()
	if known != nil {
		return known, nil
	}
	loaded, problem := loadAccount(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if problem != nil {
		problem.Subject = subject
		return nil, problem
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.account = loaded
	return loaded, nil
}

// signOut has the settings read again, which the user may be about to mend.
func (c *Client) signOut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.account = nil
}

func loadAccount(ctx context.Context) (*account, *fault.Error) {
	settings, err := loadSettings(ctx)
	if err != nil {
		return nil, unusableSettings(err)
	}
	a := &account{
		style:     strings.ToLower(os.Getenv("AWS_S3_ADDRESSING_STYLE")),
		region:    settings.Region,
		transport: newTransport(),
		// S3, unlike Amazon's other services, signs a path as it is sent.
		signer: v4.NewSigner(func(options *v4.SignerOptions) { options.DisableURIPathEscaping = true }),
	}
	if !slices.Contains([]string{"", "auto", "path", "virtual"}, a.style) {
		return nil, fault.New("", "AWS_S3_ADDRESSING_STYLE is neither path nor virtual").WithCure("unset it, or set one of these")
	}
	if !regionName.MatchString(a.region) {
		return nil, fault.New("", "the AWS region is not the name of one").WithCure("set AWS_REGION to one like eu-west-1")
	}
	if endpoint := endpointOf(ctx, settings); endpoint != "" {
		if a.endpoint, err = url.Parse(endpoint); err != nil || !remote.IsHTTP(a.endpoint) || a.endpoint.User != nil {
			return nil, fault.New("", "the S3 endpoint is not a plain http or https address").
				WithCure("write AWS_ENDPOINT_URL like https://s3.example.com:9000")
		}
	}
	if roots := authoritiesOf(settings); roots != nil {
		a.transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return a, a.findCredentials(ctx, settings.Credentials)
}

// findCredentials goes on without any if none are configured, for the sake of public buckets.
func (a *account) findCredentials(ctx context.Context, provider aws.CredentialsProvider) *fault.Error {
	if slices.Contains([]string{"1", "yes", "true", "on"}, strings.ToLower(os.Getenv("AWS_NO_SIGN_REQUEST"))) {
		return nil
	}
	_, err := provider.Retrieve(ctx)
	switch {
	case err == nil:
		a.credentials = provider
	case !aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil)): // the last resort
		return noCredentials("", err)
	}
	return nil
}

func (a *account) sign(ctx context.Context, outgoing *http.Request, subject, region string) error {
	if a.credentials == nil {
		return nil
	}
	credentials, err := a.credentials.Retrieve(ctx)
	if err != nil {
		return cmp.Or[error](ctx.Err(), noCredentials(subject, err))
	}
	outgoing.Header.Set("X-Amz-Content-Sha256", emptyHash)
	return a.signer.SignHTTP(ctx, credentials, outgoing, emptyHash, "s3", region, time.Now())
}
