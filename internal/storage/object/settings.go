package object

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

// renewEarly keeps a role's credentials from expiring between the signature and the server.
const renewEarly = time.Minute

// loadSettings reads the environment and the shared files. It makes no request.
func loadSettings(ctx context.Context) (settings aws.Config, err error) {
	tokens := new(tokenService)
	settings, err = config.LoadDefaultConfig(ctx,
		config.WithLogger(logging.Nop{}),
		config.WithDefaultRegion("us-east-1"),
		config.WithCredentialsCacheOptions(func(cache *aws.CredentialsCacheOptions) { cache.ExpiryWindow = renewEarly }),
		config.WithWebIdentityRoleCredentialOptions(func(role *stscreds.WebIdentityRoleOptions) { role.Client = tokens }),
	)
	tokens.Client = sts.NewFromConfig(settings, func(options *sts.Options) { options.Credentials = nil })
	return settings, err
}

// tokenService is filled in once all the settings are read. The library makes its own before it has read
// AWS_ENDPOINT_URL, and would send Amazon a web identity that is meant for another server.
type tokenService struct{ *sts.Client }

// endpointOf prefers the environment to the profile, and in each S3's own setting to that of all services.
func endpointOf(ctx context.Context, settings aws.Config) string {
	var endpoint string
	for _, source := range settings.ConfigSources {
		var own, general string
		var ignored *bool
		switch source := source.(type) {
		case config.EnvConfig:
			own, _, _ = source.GetServiceBaseEndpoint(ctx, "S3")
			general, ignored = source.BaseEndpoint, source.IgnoreConfiguredEndpoints
		case config.SharedConfig:
			own, _, _ = source.GetServiceBaseEndpoint(ctx, "S3")
			general, ignored = source.BaseEndpoint, source.IgnoreConfiguredEndpoints
		}
		if aws.ToBool(ignored) {
			return ""
		}
		endpoint = cmp.Or(endpoint, own, general)
	}
	return endpoint
}

// authoritiesOf is nil unless a bundle takes the place of the system's certificates. The library has checked the file.
func authoritiesOf(settings aws.Config) *x509.CertPool {
	var bundle string
	for _, source := range settings.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			bundle = cmp.Or(bundle, source.CustomCABundle)
		case config.SharedConfig:
			bundle = cmp.Or(bundle, source.CustomCABundle)
		}
	}
	if bundle == "" {
		return nil
	}
	certificates, _ := os.ReadFile(bundle)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificates)
	return roots
}

// The library's messages are never quoted: they may hold what a credential_process printed, or a line of a file.

func unusableSettings(err error) *fault.Error {
	var absent config.SharedConfigProfileNotExistError
	var unreadable *fs.PathError
	switch {
	case errors.As(err, &absent):
		return fault.New("", "there is no AWS profile %s", remote.Printable(absent.Profile)).
			WithCure("check AWS_PROFILE against ~/.aws/config and ~/.aws/credentials")
	case strings.Contains(err.Error(), "CA bundle") || errors.As(err, &unreadable) && unreadable.Path == os.Getenv("AWS_CA_BUNDLE"):
		return fault.New("", "the bundle of certificates cannot be read").WithCure("name a PEM file in AWS_CA_BUNDLE, or unset it")
	}
	return fault.New("", "the AWS settings cannot be used").WithCure("run `aws configure list` to see which one is at fault")
}

func noCredentials(subject string, err error) *fault.Error {
	cause := "the configured AWS role, login or credential process gave no credentials"
	var refused smithy.APIError
	if errors.As(err, &refused) && errorCode.MatchString(refused.ErrorCode()) {
		cause += " (" + refused.ErrorCode() + ")"
	}
	return fault.New(subject, "%s", cause).
		WithCure("log in again, as with `aws sso login`, or run `aws sts get-caller-identity` to see why")
}
