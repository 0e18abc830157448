package workspace_test

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

func TestProblemsCoverWhatIsIndexedAndDownloadNothing(t *testing.T) {
	machine := newMachine(t)
	values := testkit.Normal(1, 600*600)
	values[500*600+7] = float32(math.NaN())
	content := testkit.Safetensors(normalMatrix("a", 2, 300, 300), testkit.F32("b", []int64{600, 600}, values...))
	ref := "org/model@" + machine.hub.Repo("org/model").Commit(hubtest.Files{weightsFile: content})
	wantProblems := func(m *workspace.Model, want string) {
		t.Helper()
		machine.hub.ClearLog()
		problems, err := m.Problems(t.Context(), "")
		testkit.Check(t, err)
		got := fmt.Sprintf("%d of %d", problems.Checked, problems.Tensors)
		for _, finding := range problems.Findings {
			got += ", " + finding.Reference
		}
		if got != want || len(machine.hub.Requests()) > 0 {
			t.Errorf("got %q after %d requests, want %q", got, len(machine.hub.Requests()), want)
		}
	}
	m := machine.open(ref)
	wantProblems(m, "0 of 2")
	testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
	wantProblems(m, "1 of 2, /b[500, 7]")

	// The index outlives the values, and the coordinates come back with them.
	testkit.Check(t, os.RemoveAll(filepath.Join(machine.settings.CacheDir, "hub-ranges")))
	later := machine.open(ref)
	later.Unindexed(later.Graph.Tensors())
	wantProblems(later, "1 of 2, /b")
	testkit.Check(t, later.Fetch(t.Context(), node(t, later, "b")))
	wantProblems(later, "1 of 2, /b[500, 7]")
}

func TestAServerThatFailsInMidHeaderIsNotDamage(t *testing.T) {
	machine := newMachine(t)
	longHeader := testkit.Safetensors(testkit.F32(strings.Repeat("w", 4<<20), nil, 1))
	machine.hub.Repo("org/whole").Commit(hubtest.Files{weightsFile: longHeader})
	commit := machine.hub.Repo("org/cut").Commit(hubtest.Files{weightsFile: longHeader[:1<<20]})

	_, err := machine.launch().Open(t.Context(), "org/cut")
	if origin, report, damaged := workspace.ValidateRuin(err, validate.Options{}); !damaged || report.Errors != 1 || *origin.Commit != commit {
		t.Errorf("a cut-off header gave %v", err)
	}

	machine.hub.Inject(hubtest.Content, 1, hubtest.None)
	machine.hub.Inject(hubtest.Content, hubtest.Always, hubtest.Respond(http.StatusTeapot, ""))
	_, err = machine.launch().Open(t.Context(), "org/whole")
	if _, _, damaged := workspace.ValidateRuin(err, validate.Options{}); err == nil || damaged {
		t.Errorf("a failing server gave %v, as damage: %t", err, damaged)
	}
}
