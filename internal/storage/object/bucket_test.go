package object

import (
	"net/url"
	"os"
	"testing"

	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
)

// These tests make no request.

func TestWhereTheBucketGoesInAnAddress(t *testing.T) {
	own := &url.URL{Scheme: "http", Host: "store.test:9000", Path: "/s3/"}
	for _, c := range []struct {
		account              *account
		region, bucket, want string
	}{
		{&account{}, "eu-west-1", "models", "https://models.s3.eu-west-1.amazonaws.com/a%20b/c%2Bd"},
		{&account{}, "eu-west-1", "my.models", "https://s3.eu-west-1.amazonaws.com/my.models/a%20b/c%2Bd"},
		{&account{style: "path"}, "cn-north-1", "models", "https://s3.cn-north-1.amazonaws.com.cn/models/a%20b/c%2Bd"},
		{&account{endpoint: own}, "auto", "models", "http://store.test:9000/s3/models/a%20b/c%2Bd"},
		{&account{endpoint: own, style: "virtual"}, "auto", "models", "http://models.store.test:9000/s3/a%20b/c%2Bd"},
	} {
		if got := c.account.address(c.region, c.bucket, "a b/c+d").String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestTheEndpointOfAProfile(t *testing.T) {
	objecttest.UseEndpoint(t, "")
	testkit.Write(t, os.Getenv("AWS_CONFIG_FILE"), []byte("[default]\nendpoint_url=http://127.0.0.1:1\n"+
		"[profile lab]\nendpoint_url=http://127.0.0.1:1\nservices=lab\naws_access_key_id=LAB\naws_secret_access_key=hush\n"+
		"[services lab]\ns3 =\n  endpoint_url = http://127.0.0.1:2\n"))
	for _, c := range []struct{ profile, variable, want string }{
		{"", "", "127.0.0.1:1"}, {"lab", "", "127.0.0.1:2"}, {"lab", "http://127.0.0.1:3", "127.0.0.1:3"},
	} {
		t.Setenv("AWS_PROFILE", c.profile)
		t.Setenv("AWS_ENDPOINT_URL", c.variable)
		if loaded, problem := loadAccount(t.Context()); problem != nil || loaded.endpoint == nil || loaded.endpoint.Host != c.want {
			t.Errorf("%+v gave %+v, %v", c, loaded, problem)
		}
	}
}
