package acceptance

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

// hubUser has run one command on a model of the Hub with nothing in the way, and has empty caches again.
type hubUser struct {
	*program
	hub     *hubtest.Server
	weights []byte
	args    []string
	clean   string
}

func newHubUser(t *testing.T) hubUser {
	u := hubUser{program: newProgram(t), hub: hubtest.New(t), weights: weightsOfNoise(0, 8, 256)}
	u.hub.Repo("org/model").Commit(hubtest.Files{"model.safetensors": u.weights})
	u.useHub(u.hub.URL)
	u.args = []string{"stats", "org/model", "--json"}
	u.clean = u.succeed(u.args...)
	u.emptyCaches()
	return u
}

// killInDownload lets the header through, stalls the weights, and kills the process that waits for them.
func (u hubUser) killInDownload() {
	var isStalled atomic.Bool
	u.hub.Inject(hubtest.Content, hubtest.Always, func(w http.ResponseWriter, r *http.Request, normal http.HandlerFunc) {
		if !strings.HasSuffix(r.Header.Get("Range"), fmt.Sprint("-", len(u.weights)-1)) {
			normal(w, r)
			return
		}
		isStalled.Store(true)
		hubtest.StallAfter(len(u.weights)/2, nil)(w, r, normal)
	})
	if !u.killWhen(isStalled.Load, u.args...) {
		u.t.Fatal("the download was not stalled")
	}
	u.hub.Heal()
}

func TestAKilledDownloadLeavesNoBlobAndNoLock(t *testing.T) {
	u := newHubUser(t)
	u.killInDownload()
	u.wantOutput("a kill", u.clean, u.args...)
	blobs := readFolder(t, filepath.Join(u.hubHome, "hub", "models--org--model", "blobs"))
	if len(blobs) != 1 || blobs[fmt.Sprintf("/%x", sha256.Sum256(u.weights))] != string(u.weights) {
		t.Errorf("the Hub's cache holds %v", blobs)
	}
}

func TestWhatAKilledProcessKeptForWantOfACacheIsClearedByTheNext(t *testing.T) {
	u := newHubUser(t)
	// Not even root can make a folder under a file.
	testkit.Write(t, u.cache, nil)
	testkit.Write(t, u.hubHome, nil)
	if u.killInDownload(); bytesUnder(u.temporary) == 0 {
		t.Fatal("nothing was kept in the temporary folder")
	}
	u.wantOutput("a kill", u.clean, u.args...)
	if left, _ := os.ReadDir(u.temporary); len(left) > 0 {
		t.Errorf("the temporary folder holds %v", left)
	}
}

func TestAHeaderThatWasSpoiltOnTheWayIsNotKept(t *testing.T) {
	u := newHubUser(t)
	u.hub.Inject(hubtest.Content, 1, hubtest.Corrupt)
	u.fail(u.args, "model.safetensors")
	u.wantOutput("a spoilt header", u.clean, u.args...)
}

func TestNeitherASilentHubNorASuspendedDownloadHangsACommand(t *testing.T) {
	u := newHubUser(t)
	u.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.2")
	u.hub.Inject(hubtest.Content, 1, func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) { <-r.Context().Done() })
	lockFile := filepath.Join(u.hubHome, "hub", ".locks", "models--org--model", fmt.Sprintf("%x.lock", sha256.Sum256(u.weights)))
	testkit.Write(t, lockFile, nil)
	suspended := flock.New(lockFile)
	testkit.Check(t, suspended.Lock())
	defer suspended.Close()
	u.wantOutput("two stalls", u.clean, u.args...)
}
