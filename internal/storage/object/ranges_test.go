package object_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/testkit"
)

func TestListsHavePagesAndLeaveOutMarkersOfFolders(t *testing.T) {
	server, m := newWorld(t)
	for _, key := range []string{"", "a/", "a/b.bin", "config.json", "odd\tname", "z.json"} {
		server.Put("models/small/"+key, nil)
	}
	tree := m.resolve("s3://models/small")
	m.wantPaths(tree, "a/b.bin", "config.json", "model.safetensors", "z.json")
	if tree.Name() != "s3://models/small/" || tree.Title != "small" {
		t.Errorf("the folder is %s, called %s", tree.Name(), tree.Title)
	}
}

func TestRangesAreKeptForTheNextRun(t *testing.T) {
	server, m := newWorld(t)
	m.read(m.open(weightsRef), weights, 100, 500)
	m.restart()
	file := m.open(weightsRef)
	server.TakeRequests()
	m.read(file, weights, 200, 300)
	if asked := server.TakeRequests(); len(asked) > 0 || file.Missing(storage.Span{Length: 1000}) != 500 {
		t.Errorf("%d requests, and %d bytes missing", len(asked), file.Missing(storage.Span{Length: 1000}))
	}
}

func TestALargeFetchHasItsRangesUnderWayTogether(t *testing.T) {
	server, m := newWorld(t)
	large := append(make([]byte, 16<<20), weights...)
	server.Put(weightsPath, large)
	file := m.open(weightsRef)
	var second sync.Once
	secondAsked := make(chan struct{})
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "bytes=0-16777215" {
			second.Do(func() { close(secondAsked) })
		}
		select {
		case <-secondAsked:
		case <-time.After(10 * time.Second):
			t.Error("the second range waited for the first")
		}
		return false
	})
	testkit.Check(t, file.Fetch(t.Context(), storage.Span{Length: file.Size()}))
	server.Close()
	m.read(file, large, 16<<20-100, 1000)
}

func TestLeasedBytesStayWhileAnyoneHoldsThem(t *testing.T) {
	_, m := newWorld(t)
	file := m.open(weightsRef)
	wantHeld := func(want int64) {
		t.Helper()
		if held := file.Size() - file.Missing(storage.Span{Length: file.Size()}); held != want {
			t.Errorf("%d bytes are here, want %d", held, want)
		}
	}
	lease := func(offset, length int64) (end func()) {
		leased, end := remote.Lease(t.Context())
		testkit.Check(t, file.Fetch(leased, storage.Span{Offset: offset, Length: length}))
		return end
	}
	m.read(file, weights, 0, 100)
	endFirst, endSecond := lease(0, 1000), lease(500, 1000)
	wantHeld(1500)
	endFirst()
	m.read(file, weights, 500, 1000)
	wantHeld(1500)
	endSecond()
	if wantHeld(100); m.cachedFiles() != 1 {
		t.Errorf("%d pieces are on the disk, want the one that was read before", m.cachedFiles())
	}

	end := lease(2000, 1000)
	testkit.Check(t, file.Fetch(t.Context(), storage.Span{Offset: 2000, Length: 10}))
	end()
	wantHeld(1100)
}
