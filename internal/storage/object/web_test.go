package object_test

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
)

func TestAWebAddressReachesItsNeighboursAndSendsNoCredentials(t *testing.T) {
	server, m := newWorld(t)
	server.Put("models/small/a #1.json", []byte("{}"))
	tree := m.resolve(server.URL + "/" + weightsPath)
	m.wantPaths(tree, "model.safetensors")
	file, err := tree.Open(t.Context(), "a #1.json")
	testkit.Check(t, err)
	m.read(file, []byte("{}"), 0, 2)
	for _, path := range []string{"absent.json", "../small/model.safetensors"} {
		if _, err := tree.Open(t.Context(), path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("opening %s gave %v", path, err)
		}
	}
	for _, asked := range server.TakeRequests() {
		if asked.Header.Get("Authorization") != "" {
			t.Errorf("%s was sent credentials", asked.URL)
		}
	}
}

func TestAQueryIsSentAndNeverShown(t *testing.T) {
	server, m := newWorld(t)
	address := server.URL + "/" + weightsPath
	first, renewed := m.open(address+"?X-Amz-Signature=hush"), m.open(address+"?X-Amz-Signature=hush2")
	if first.Name() != address || renewed.Identity() != first.Identity() {
		t.Errorf("%s changes its identity with its signature", first.Name())
	}
	server.TakeRequests()
	m.read(first, weights, 0, 100)
	if sent := server.TakeRequests()[0].URL.RawQuery; sent != "X-Amz-Signature=hush2" {
		t.Errorf("sent the query %q, want the latest", sent)
	}

	one, other := m.open(address+"?id=hush1"), m.open(address+"?id=hush2")
	if strings.Contains(one.Name(), "hush") || one.Name() == other.Name() || m.open(one.Name()).Identity() != one.Identity() {
		t.Errorf("two queries are called %s and %s", one.Name(), other.Name())
	}
	m.restart()
	m.refuse(one.Name(), "had a query", "whole address")
	m.refuse(server.URL+"/absent.bin?sig=hush", "has no such file", "check the address")
}

func TestServersWithoutETags(t *testing.T) {
	server, m := newWorld(t)
	serve := func(content []byte, modified time.Time) {
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			http.ServeContent(w, r, "", modified, bytes.NewReader(content))
			return true
		})
	}
	address, next := server.URL+"/w.bin", testkit.Noise(2, len(weights))
	serve(weights, time.Now().Add(-time.Hour))
	file := m.open(address)
	serve(next, time.Now())
	wantFault(t, m.readError(file, 0), "was replaced", "open the model again")

	serve(weights, time.Time{})
	m.read(m.open(address), weights, 0, 100)
	serve(next, time.Time{})
	m.read(m.open(address), next, 0, 100)
}

func TestAServerThatIgnoresRangesSendsTheFileOnce(t *testing.T) {
	server, m := newWorld(t)
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Range")
		return false
	})
	file := m.open(server.URL + "/" + weightsPath)
	m.read(file, weights, 50_000, 100)
	m.read(file, weights, 10, 100)
	if fetched := m.client.BytesFetched(); fetched != int64(len(weights)) {
		t.Errorf("fetched %d bytes of %d", fetched, len(weights))
	}
}

func TestRedirectsAreFollowedAndPagesRefused(t *testing.T) {
	server, m := newWorld(t)
	front := objecttest.New(t)
	front.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/latest.bin" {
			http.Redirect(w, r, server.URL+"/"+weightsPath, http.StatusFound)
		} else {
			_, _ = w.Write([]byte("<!DOCTYPE html><p>Sign in"))
		}
		return true
	})
	m.read(m.open(front.URL+"/latest.bin"), weights, 10, 100)
	m.refuse(front.URL+"/org/model", "web page", "HF_ENDPOINT")
	if _, err := m.resolve(front.URL+"/latest.bin").Open(t.Context(), "config.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a page in the place of config.json gave %v", err)
	}
}
