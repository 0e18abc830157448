package hub_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"tensormorph/internal/storage/hub/hubtest"
)

func TestExpiredURLIsRenewed(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.read(file, weights, 0, 100)
	w.server.ExpireURLs()
	w.read(file, weights, 100, 100)
	w.read(file, weights, 200, 100)
	w.wantRequests(1, hubtest.Refusal)
	w.wantRequests(2, hubtest.Redirect)
	w.wantWaits()
}

func TestURLThatExpiresDuringADownloadIsRenewed(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.Content, 1, func(out http.ResponseWriter, r *http.Request, normal http.HandlerFunc) {
		w.server.ExpireURLs()
		hubtest.DropAfter(40_000)(out, r, normal)
	})
	w.must(w.download(w.open(weightsPath)))
	w.wantServed(len(weights))
}

func TestCDNThatAlwaysRefusesIsAskedTwice(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.Content, hubtest.Always, hubtest.Respond(http.StatusForbidden, ""))
	wantFault(t, w.readError(w.open(weightsPath), 0, 10), "the download server 127.0.0.1", "proxy or firewall")
	w.wantRequests(2, hubtest.Content)
}

func TestPassingFailuresAreRetried(t *testing.T) {
	for _, status := range []int{408, 429, 500, 502, 503, 504} {
		w := newWorld(t)
		for _, kind := range []hubtest.Kind{hubtest.API, hubtest.Redirect, hubtest.Content} {
			w.server.Inject(kind, 1, hubtest.Respond(status, "busy"))
		}
		w.readAll(w.open(weightsPath), weights)
		w.wantWaits(1, 1, 2)
	}
}

func TestRetriesBackOffAndGiveUp(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.API, hubtest.Always, hubtest.Respond(http.StatusBadGateway, ""))
	wantFault(t, w.resolveError(repoName), "is failing (HTTP 502)", "try again later")
	w.wantWaits(1, 2, 4, 8, 8)
}

func limited(headers ...string) hubtest.Fault {
	return hubtest.Respond(http.StatusTooManyRequests, "", headers...)
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.API, 1, limited("Retry-After", "30"))
	w.server.Inject(hubtest.API, 1, limited("RateLimit", `"api";r=0;t=55`, "Retry-After", "30"))
	w.server.Inject(hubtest.API, 1, limited("RateLimit", `"api";r=7;t=55`, "Retry-After", "20"))
	w.server.Inject(hubtest.API, 1, limited("Retry-After", longAgo.UTC().Format(http.TimeFormat)))
	w.resolve(repoName)
	w.wantWaits(30, 56, 20, 8)
}

func TestRateLimitThatLastsTooLongIsReported(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.API, 1, limited("Retry-After", "3600"))
	wantFault(t, w.resolveError(repoName), "rate limit", "try again in 1h0m0s, or set HF_TOKEN")
	w.wantWaits()
}

func TestLongWaitIsShownAndCanBeCancelled(t *testing.T) {
	w := newWorld(t)
	w.settings.Sleep = nil
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Redirect, 1, limited("Retry-After", "300"))
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- file.ReadAt(ctx, make([]byte, 1), 0) }()
	w.waitForProgress("Waiting 5m0s, as the Hub asks", 0, 0)
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTransferThatAdvancesOutlivesAnyNumberOfDrops(t *testing.T) {
	w := newWorld(t)
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Content, hubtest.Always, hubtest.DropAfter(7000))
	w.readAll(file, weights)
	w.wantServed(len(weights))
}

func TestTransferThatGetsNowhereGivesUpAndKeepsWhatCame(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.Content, 1, hubtest.DropAfter(300))
	w.server.Inject(hubtest.Content, hubtest.Always, hubtest.DropAfter(0))
	wantFault(t, w.readError(w.open(weightsPath), 0, 1000), "broke", "check your network")
	w.server.Heal()
	w.read(w.open(weightsPath), weights, 0, 1000)
	w.wantServed(1000)
}

func TestCutOffListingIsAskedForAgain(t *testing.T) {
	w := newWorld(t)
	w.server.Inject(hubtest.API, 1, hubtest.DropAfter(100))
	w.wantPaths(w.resolve(repoName+"@"+w.commit), configPath, weightsPath)
	w.wantWaits(1)
}

func TestSilenceTimesOut(t *testing.T) {
	w := newWorld(t)
	w.settings.DownloadTimeout = 500 * time.Millisecond
	file := w.open(weightsPath)
	w.server.Inject(hubtest.Content, 5, hubtest.Respond(http.StatusBadGateway, "")) // uses up the retries quickly
	w.server.Inject(hubtest.Content, 1, hubtest.StallAfter(0, nil))
	wantFault(t, w.readError(file, 0, 10), "sent nothing for 500ms", "HF_HUB_DOWNLOAD_TIMEOUT")

	w.settings.APITimeout = 500 * time.Millisecond
	w.server.Inject(hubtest.API, 1, func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		<-r.Context().Done()
	})
	wantFault(t, w.resolve(repoName).Stale(), "sent nothing for 500ms", "HF_HUB_ETAG_TIMEOUT")
}

func TestWrongAnswersToARangeAreNotKept(t *testing.T) {
	part := func(body, contentRange string, more ...string) hubtest.Fault {
		return hubtest.Respond(http.StatusPartialContent, body, append(more, "Content-Range", contentRange)...)
	}
	for _, test := range []struct {
		answer hubtest.Fault
		cause  string
	}{
		{part("abcd", "bytes 0-3/100000"), "other bytes"},
		{part("abcd", "bytes 10-13/99"), "other bytes"},
		{part("abc", "bytes 10-13/100000"), "other bytes"},
		{part("abcd", ""), "other bytes"},
		{part("abcd", "bytes 10-13/100000", "Content-Encoding", "gzip"), "compressed"},
		{hubtest.Respond(http.StatusOK, "<html>Blocked</html>"), "has 20 bytes, not the file's 100000"},
		{hubtest.Respond(http.StatusRequestedRangeNotSatisfiable, ""), "HTTP 416"},
	} {
		w := newWorld(t)
		w.server.Set(hubtest.Options{Mirror: true})
		w.server.Inject(hubtest.Content, 1, test.answer)
		file := w.open(weightsPath)
		wantFault(t, w.readError(file, 10, 4), test.cause, "HF_ENDPOINT")
		w.read(file, weights, 10, 4)
	}
}

func TestShortRangeIsCompleted(t *testing.T) {
	w := newWorld(t)
	short := hubtest.Respond(http.StatusPartialContent, string(weights[10:14]), "Content-Range", "bytes 10-13/*")
	w.server.Inject(hubtest.Content, 1, short)
	w.read(w.open(weightsPath), weights, 10, 100)
	w.wantServed(100)
}
