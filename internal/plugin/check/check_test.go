package check_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
	"tensormorph/internal/testkit"
)

const soundManifest = `{"abi": "tm-plugin/1", "name": "sample", "version": "2", "probe": {}}`

// scripted is an instance that answers by a function, which may use the number of calls that it has had.
type scripted struct {
	calls  int
	answer script
}

type script func(call int, method plugin.Method, length int) (plugin.Status, string, error)

func (s *scripted) Close() {}

func (s *scripted) Exchange(method plugin.Method, request plugin.Request) (plugin.Status, []byte, error) {
	s.calls++
	status, reply, err := s.answer(s.calls, method, request.Len())
	return status, []byte(reply), err
}

func (answer script) load(ctx context.Context) (*plugin.Plugin, error) {
	start := func(context.Context) (plugin.Instance, error) { return &scripted{answer: answer}, nil }
	return plugin.New(ctx, "sample.wasm", plugin.Source{Start: start}, plugin.Options{})
}

func sound(_ int, method plugin.Method, _ int) (plugin.Status, string, error) {
	if method == plugin.Describe {
		return plugin.Done, soundManifest, nil
	}
	return plugin.NoMethod, "", nil
}

// outline has a letter for each check: p, f or s.
func outline(report check.Report) (letters string) {
	for _, result := range report.Checks {
		letters += string(result.Status[:1])
	}
	return letters
}

func TestEachGeneralFaultFailsItsOwnCheck(t *testing.T) {
	for name, c := range map[string]struct {
		answer        script
		outline, says string
	}{
		"none": {sound, "pppp", ""},
		"another ABI": {func(int, plugin.Method, int) (plugin.Status, string, error) {
			return plugin.Done, `{"abi": "tm-plugin/2"}`, nil
		}, "f", "made for tm-plugin/2"},
		"describe panics": {func(int, plugin.Method, int) (plugin.Status, string, error) {
			return plugin.Failed, "panic: oh no", nil
		}, "f", "panic: oh no"},
		"a manifest that changes": {func(call int, method plugin.Method, length int) (plugin.Status, string, error) {
			status, reply, err := sound(call, method, length)
			return status, strings.Replace(reply, `"2"`, fmt.Sprintf(`"%d"`, call), 1), err
		}, "pfff", "its manifest was another"},
		"one reply for every method": {func(int, plugin.Method, int) (plugin.Status, string, error) {
			return plugin.Done, soundManifest, nil
		}, "ppff", "with the status 0"},
		"a small buffer": {func(call int, method plugin.Method, length int) (plugin.Status, string, error) {
			if length > 1<<20 {
				return 0, "", errors.New("trapped")
			}
			return sound(call, method, length)
		}, "pppf", "it trapped"},
		"a trap on an unknown method": {func(call int, method plugin.Method, length int) (plugin.Status, string, error) {
			if method != plugin.Describe {
				return 0, "", errors.New("trapped")
			}
			return sound(call, method, length)
		}, "ppfs", "it trapped"},
	} {
		report, err := check.Run(t.Context(), c.answer.load)
		testkit.Check(t, err)
		if outline(report) != c.outline || report.Passed != (c.says == "") || !strings.Contains(fmt.Sprint(report), c.says) {
			t.Errorf("%s: %+v, want %s and %q", name, report, c.outline, c.says)
		}
		for _, result := range report.Checks {
			if (result.Status == check.Failed) != (result.Cure != "") || strings.Contains(result.Cure, "its author") {
				t.Errorf("%s: %+v has no cure for an author", name, result)
			}
		}
	}
}

func TestASuiteGoesOnAfterAFailureUntilThePluginIsStopped(t *testing.T) {
	report, err := check.Run(t.Context(), script(sound).load, func(p *plugin.Plugin) []check.Check {
		return []check.Check{
			{Name: "fails", Run: func(context.Context) error { return fault.New("x", "the cause").WithCure("the cure") }},
			{Name: "passes", Run: func(context.Context) error { return nil }},
			{Name: "overlooks a stop", Run: func(context.Context) error { _ = p.Stop("it looped"); return nil }},
			{Name: "comes too late", Run: func(context.Context) error { panic("run") }},
		}
	})
	testkit.Check(t, err)
	want := check.Result{Name: "fails", Status: check.Failed, Cause: "the cause", Cure: "the cure"}
	if outline(report) != "ppppfpfs" || report.Checks[4] != want || report.Checks[6].Cause != "it looped" {
		t.Errorf("%+v", report)
	}
}

func TestAFileThatCannotBeReadIsNoFinding(t *testing.T) {
	_, err := check.Run(t.Context(), func(context.Context) (*plugin.Plugin, error) { return nil, fs.ErrNotExist })
	if !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}
