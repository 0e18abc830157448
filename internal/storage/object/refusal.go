package object

import (
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const (
	largestComplaint = 16 << 10
	// S3 refuses a signature that was made further from its own time than this.
	largestSkew = 15 * time.Minute
)

var errorCode = regexp.MustCompile(`^([A-Z]{1,4}[a-z]+)+$`)

// complaint is the body of a refusal. Its message is never shown, since it may repeat a key or a token.
type complaint struct{ Code, Message, Region string }

func readComplaint(answer *remote.Reply) (said complaint) {
	_ = xml.NewDecoder(io.LimitReader(answer, largestComplaint)).Decode(&said) // the status will have to do
	return said
}

func noSuchKey(subject string) error {
	return fault.New(subject, "the bucket has no such file or folder").
		WithCure("check the key, in which case matters, with `aws s3 ls`").Wrapping(fs.ErrNotExist)
}

func (b bucketFolder) refusal(path string, answer *remote.Reply) error {
	return b.explain(b.name(path), "s3:GetObject", answer)
}

// explain is for the refusal of a request that needs that permission.
func (b bucketFolder) explain(subject, permission string, answer *remote.Reply) error {
	if err := answer.Failing(); err != nil {
		return err
	}
	said, host := readComplaint(answer), answer.From.Host
	isDenied := answer.Status == http.StatusForbidden || answer.Status == http.StatusUnauthorized
	switch {
	case said.Code == "NoSuchBucket":
		return fault.New(subject, "%s has no bucket %s", host, b.bucket).WithCure("check its name, and AWS_ENDPOINT_URL")
	case said.Code == "NoSuchKey":
		return noSuchKey(subject)
	case said.Code == "RequestTimeTooSkewed" || isDenied && b.account.credentials != nil && skewOf(answer) > largestSkew:
		return skewedClock(subject, answer)
	case said.Code == "InvalidAccessKeyId":
		return fault.New(subject, "%s does not know your access key", host).
			WithCure("check AWS_ACCESS_KEY_ID or AWS_PROFILE, and AWS_ENDPOINT_URL if the bucket is not at Amazon")
	case said.Code == "SignatureDoesNotMatch":
		return fault.New(subject, "%s rejected the signature", host).WithCure("check that the secret key is that of the access key")
	case said.Code == "ExpiredToken" || said.Code == "InvalidToken" || said.Code == "TokenRefreshRequired":
		return fault.New(subject, "your session token is wrong or has expired").WithCure("log in again, or renew AWS_SESSION_TOKEN")
	case said.Code == "InvalidObjectState":
		return fault.New(subject, "the object is archived").WithCure("restore it, as with `aws s3api restore-object`")
	case said.Code == "AuthorizationHeaderMalformed" || said.Code == "InvalidRegion" || answer.Status/100 == 3:
		wrong := fault.New(subject, "the bucket is not in the region %s", b.region())
		if regionName.MatchString(said.Region) {
			return wrong.WithCure("set AWS_REGION to %s", said.Region)
		}
		return wrong.WithCure("set AWS_REGION, and any AWS_ENDPOINT_URL, to the bucket's own")
	case isDenied && b.account.credentials == nil:
		return fault.New(subject, "access is denied, and no AWS credentials were sent").
			WithCure("set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; in a public bucket, name the file").
			Wrapping(fs.ErrPermission)
	case isDenied:
		return fault.New(subject, "access is denied").
			WithCure("check the key, and that your credentials have %s on it", permission).Wrapping(fs.ErrPermission)
	}
	status := fmt.Sprint("HTTP ", answer.Status)
	if errorCode.MatchString(said.Code) {
		status += ", " + said.Code
	}
	return fault.New(subject, "unexpected answer from %s (%s)", host, status).WithCure("%s", s3Cures.Flawed)
}

// skewOf is 0 if the server does not tell its time.
func skewOf(answer *remote.Reply) time.Duration {
	theirs, err := http.ParseTime(answer.Header.Get("Date"))
	if err != nil {
		return 0
	}
	return time.Since(theirs).Abs().Round(time.Minute)
}

func skewedClock(subject string, answer *remote.Reply) error {
	distance := "too far"
	if skew := skewOf(answer); skew > 0 {
		distance = fmt.Sprintf("%.0f minutes", skew.Minutes())
	}
	return fault.New(subject, "this machine's clock is %s from that of %s", distance, answer.From.Host).
		WithCure("set the clock right, since a signature holds only near the time that it states")
}
