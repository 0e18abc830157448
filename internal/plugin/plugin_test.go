package plugin_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
)

var probe = plugin.Manifest{Probe: []byte("{}")}

func ignore([]byte) error { return nil }

func TestCallsRunOnAllCoresAndNoMore(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	var instances, arrived atomic.Int32
	together := make(chan struct{})
	p := plugintest.NewEach(t, probe, 0, func() plugintest.Handler {
		instances.Add(1)
		return func(plugin.Method, []byte) ([]byte, error) {
			if int(arrived.Add(1)) == cores {
				close(together)
			}
			<-together
			return nil, nil
		}
	})
	var calls sync.WaitGroup
	for range 4 * cores {
		calls.Go(func() {
			if err := p.Call(t.Context(), plugin.Feed, nil, ignore); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	if int(instances.Load()) != cores {
		t.Errorf("%d instances ran on %d cores", instances.Load(), cores)
	}
}

func TestASessionHasAFreshInstanceToItself(t *testing.T) {
	p := plugintest.NewEach(t, probe, 0, func() plugintest.Handler {
		var fed []byte
		return func(_ plugin.Method, request []byte) ([]byte, error) {
			fed = append(fed, request...)
			return fed, nil
		}
	})
	type call func(context.Context, plugin.Method, plugin.Request, func([]byte) error) error
	feed := func(to call, word, want string) {
		t.Helper()
		var got string
		err := to(t.Context(), plugin.Feed, plugin.Request{[]byte(word)}, func(reply []byte) error {
			got = string(reply)
			return nil
		})
		if err != nil || got != want {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	}
	feed(p.Call, "x", "x")
	session := p.Session()
	feed(session.Call, "a", "a")
	feed(p.Call, "y", "xy")
	feed(session.Call, "b", "ab")
	session.Close()
	feed(p.Call, "z", "xyz")
	if err := session.Call(t.Context(), plugin.Feed, nil, ignore); err == nil {
		t.Error("a closed session began again")
	}
}

func TestRefusalsDoNotStopAPlugin(t *testing.T) {
	p := plugintest.New(t, probe, func(method plugin.Method, _ []byte) ([]byte, error) {
		if method == plugin.Feed {
			return nil, errors.New("line 3\nis odd" + strings.Repeat("!", 1<<20))
		}
		return nil, plugin.ErrNoMethod
	})
	err := p.Call(t.Context(), plugin.Feed, nil, ignore)
	testkit.WantPhrases(t, err, `plugin test: line 3\nis odd!`)
	if !errors.Is(err, plugin.ErrFailed) || len(err.Error()) > 2000 {
		t.Errorf("got %d bytes of %.100v", len(err.Error()), err)
	}
	if err := p.Call(t.Context(), 99, nil, ignore); !errors.Is(err, plugin.ErrNoMethod) || p.Problem() != nil {
		t.Errorf("got %v, with the problem %v", err, p.Problem())
	}
}

func TestStopEndsTheCallsUnderWay(t *testing.T) {
	entered := make(chan struct{})
	p := plugintest.NewEach(t, probe, time.Hour, func() plugintest.Handler {
		return func(plugin.Method, []byte) ([]byte, error) {
			close(entered)
			<-t.Context().Done()
			return nil, nil
		}
	})
	go func() {
		<-entered
		_ = p.Stop("it returned %d bytes", 3)
	}()
	testkit.WantPhrases(t, p.Call(t.Context(), plugin.Feed, nil, ignore), "plugin test: it returned 3 bytes")
}

func TestManifestsAreChecked(t *testing.T) {
	const head = `{"abi": "tm-plugin/1", "name": "a", "version": "1", `
	for manifest, words := range map[string]string{
		`{"name": "a"}`:                          `lacks "abi"`,
		`{"abi": "tm-plugin/2", "name": [1]}`:    "made for tm-plugin/2",
		`{"abi": "tm-plugin/1", "name": "../a"}`: `its name "../a" is not`,
		`{"abi": "tm-plugin/1", "name": "a"}`:    "no version",

		head + `"probe": null, "later": {}}`:                                      "no trait",
		head + `"probe": 1}`:                                                      "not an object",
		head + `"metrics": [{"id": "a.b", "state": 1}]}`:                          `the id "a.b" is not`,
		head + `"metrics": [{"id": "m"}]}`:                                        "has 0 numbers",
		head + `"metrics": [{"id": "m", "state": 4097}]}`:                         "has 4097 numbers",
		head + `"metrics": [{"id": "m", "state": 1}], "shadings": [{"id": "m"}]}`: "the id m twice",
		head + `"probe": {}, "about": "` + strings.Repeat("a", 64<<10) + `"}`:     "longer than 64 KiB",
	} {
		_, err := plugin.ParseManifest([]byte(manifest))
		testkit.WantPhrases(t, err, words)
	}

	m, err := plugin.ParseManifest([]byte(head + `"probe": {}, "later": 1, "about": "\u001b` + strings.Repeat("é", 5000) + `"}`))
	if err != nil || !strings.HasPrefix(m.About, `\x1béé`) || utf8.RuneCountInString(m.About) != 1000 {
		t.Errorf("got %.20q of %d bytes, %v", m.About, len(m.About), err)
	}
}
