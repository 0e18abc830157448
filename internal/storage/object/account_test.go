package object_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
)

func (m *machine) dropKeys() {
	m.Setenv("AWS_ACCESS_KEY_ID", "")
	m.Setenv("AWS_SECRET_ACCESS_KEY", "")
}

// wantSigned opens the weights in a new run, and looks at the last request.
func (m *machine) wantSigned(server *objecttest.Server, key, region, token string) {
	m.Helper()
	m.restart()
	m.open(weightsRef)
	asked := server.TakeRequests()
	header := asked[len(asked)-1].Header
	signed := header.Get("Authorization")
	if !strings.Contains(signed, "="+key+"/") || !strings.Contains(signed, "/"+region+"/s3/") ||
		header.Get("X-Amz-Security-Token") != token {
		m.Errorf("sent %v, want the key %s, the region %s and the token %q", header, key, region, token)
	}
}

func TestSettingsFromTheEnvironment(t *testing.T) {
	server, m := newWorld(t)
	t.Setenv("AWS_SESSION_TOKEN", "token")
	t.Setenv("AWS_DEFAULT_REGION", "eu-west-1")
	m.wantSigned(server, objecttest.AccessKey, "eu-west-1", "token")

	objecttest.New(t) // an empty one, which becomes AWS_ENDPOINT_URL
	t.Setenv("AWS_REGION", "auto")
	t.Setenv("AWS_ENDPOINT_URL_S3", server.URL+"/")
	m.wantSigned(server, objecttest.AccessKey, "auto", "")

	t.Setenv("AWS_NO_SIGN_REQUEST", "YES")
	m.restart()
	if m.open(weightsRef); server.TakeRequests()[0].Header.Get("Authorization") != "" {
		t.Error("a request was signed")
	}
}

func TestSettingsFromAProfile(t *testing.T) {
	server, m := newWorld(t)
	m.dropKeys()
	testkit.Write(t, os.Getenv("AWS_SHARED_CREDENTIALS_FILE"), []byte("[lab]\naws_access_key_id=LAB\naws_secret_access_key=hush\n"))
	testkit.Write(t, os.Getenv("AWS_CONFIG_FILE"), []byte("[profile lab]\nregion=ap-south-1\n"+
		"[profile broken]\ncredential_process=echo hush\n"))
	t.Setenv("AWS_PROFILE", "lab")
	m.wantSigned(server, "LAB", "ap-south-1", "")

	m.restart()
	t.Setenv("AWS_PROFILE", "lba")
	m.refuse(weightsRef, "no AWS profile lba", "AWS_PROFILE")
	t.Setenv("AWS_PROFILE", "broken")
	m.refuse(weightsRef, "gave no credentials", "log in again")
}

func TestRoles(t *testing.T) {
	server, m := newWorld(t)
	m.dropKeys()
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.URL.Path == "/container":
			_, _ = fmt.Fprint(w, `{"AccessKeyId": "TASK", "SecretAccessKey": "hush", "Token": "of-task"}`)
		case r.PostFormValue("WebIdentityToken") == "good":
			_, _ = fmt.Fprint(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
				<AccessKeyId>POD</AccessKeyId><SecretAccessKey>hush</SecretAccessKey><SessionToken>of-pod</SessionToken>
				<Expiration>2100-01-01T00:00:00Z</Expiration>
				</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`)
		case r.Method == http.MethodPost:
			w.WriteHeader(http.StatusForbidden)
			_, _ = fmt.Fprint(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>hush</Message></Error></ErrorResponse>")
		default:
			return false
		}
		return true
	})
	t.Setenv("AWS_REGION", "eu-west-1")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", server.URL+"/container")
	m.wantSigned(server, "TASK", "eu-west-1", "of-task")

	token := filepath.Join(t.TempDir(), "token")
	testkit.Write(t, token, []byte("good"))
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", token)
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/reader")
	m.wantSigned(server, "POD", "eu-west-1", "of-pod")
	testkit.Write(t, token, []byte("bad"))
	m.restart()
	m.refuse(weightsRef, "gave no credentials (AccessDenied)", "log in again")
}

func TestABundleOfCertificates(t *testing.T) {
	server, m := objecttest.NewTLS(t), newMachine(t)
	server.Put(weightsPath, weights)
	m.refuse(weightsRef, "is not trusted", "AWS_CA_BUNDLE")
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	t.Setenv("AWS_CA_BUNDLE", bundle)
	m.refuse(weightsRef, "certificates cannot be read", "AWS_CA_BUNDLE")
	testkit.Write(t, bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	m.read(m.open(weightsRef), weights, 0, 100)
}
