package hub_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"tensormorph/internal/storage/hub/hubtest"
)

func TestTokenGoesToTheHubsOriginAlone(t *testing.T) {
	w := newWorld(t)
	w.settings.Token = token
	w.repo.MakePrivate(token)
	w.readAll(w.open(configPath), config)
	file := w.open(weightsPath)
	w.read(file, weights, 0, 10)
	w.must(w.download(file))

	// The CDN differs from the Hub only by its port, which net/http does not take for another origin.
	toCDN := 0
	for _, request := range w.server.Requests() {
		want := "Bearer " + token
		if request.CDN {
			want = ""
			toCDN++
		}
		if request.Authorization != want {
			t.Errorf("%+v should have the authorization %q", request, want)
		}
	}
	if toCDN == 0 {
		t.Error("no request went to the CDN")
	}
	for _, path := range append(w.filesUnder(w.rangeDir), w.filesUnder(w.settings.CacheDir)...) {
		if data, _ := os.ReadFile(path); strings.Contains(path+string(data), token) {
			t.Errorf("%s holds the token", path)
		}
	}
}

func TestPasswordInTheEndpointIsSentAndNotShown(t *testing.T) {
	w := newWorld(t)
	w.settings.Endpoint = strings.Replace(w.server.URL, "://", "://me:"+token+"@", 1)
	w.readAll(w.open(weightsPath), weights)
	for _, request := range w.server.Requests() {
		if sent := request.Authorization == "Basic bWU6aGZfc2VjcmV0"; sent == request.CDN {
			t.Errorf("wrong authorization in %+v", request)
		}
	}
	w.server.Close()
	wantFault(t, w.resolveError("org/other"), "cannot reach", "HF_ENDPOINT")
}

func TestPrivateRepository(t *testing.T) {
	w := newWorld(t)
	w.repo.MakePrivate("hf_other")
	wantFault(t, w.resolveError(repoName), "or it is private", "set HF_TOKEN")
	w.settings.Token = token
	wantFault(t, w.resolveError(repoName), "or it is private", "your token has permission")
}

func TestGatedRepository(t *testing.T) {
	const terms = "accept its terms at https://huggingface.co/org/model"
	w := newWorld(t)
	w.repo.Gate("hf_other")
	wantFault(t, w.resolveError(repoName), "is gated", terms+", then set HF_TOKEN")
	w.settings.Token = token
	wantFault(t, w.resolveError(repoName), "is gated", terms+" with your token's account")

	w.repo.Gate(token)
	w.read(w.open(weightsPath), weights, 0, 10)

	// The list of files is cached by now, so the refusal comes with the first new bytes.
	w.settings.Token = ""
	wantFault(t, w.readError(w.open(weightsPath), 10, 10), "is gated", terms)
}

func TestRefusalsNeverQuoteTheServer(t *testing.T) {
	for _, test := range []struct {
		status               int
		message, cause, cure string
	}{
		{http.StatusUnauthorized, "Invalid credentials in Authorization header", "rejected your token", "a new one"},
		{http.StatusForbidden, "Access to this resource is disabled.", "has disabled", "another copy"},
		{http.StatusForbidden, "No access for " + token, "does not let you read it", "your token has permission"},
		{http.StatusBadRequest, "Bad token " + token, "HTTP 400", "HF_ENDPOINT"},
	} {
		w := newWorld(t)
		w.settings.Token = token
		w.server.Inject(hubtest.API, 1, hubtest.Respond(test.status, token, "X-Error-Message", test.message))
		wantFault(t, w.resolveError(repoName), test.cause, test.cure)
		w.wantRequests(1)
	}
}

func TestUntrustedCertificate(t *testing.T) {
	w := newWorld(t)
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	w.settings.Endpoint = selfSigned.URL
	wantFault(t, w.resolveError(repoName), "is not trusted", "SSL_CERT_FILE")
}
