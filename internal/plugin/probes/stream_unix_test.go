//go:build unix

package probes_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

// newPipe opens the writer's end for reading too, which waits for nobody.
func newPipe(t *testing.T) (path string, writer *os.File) {
	path = filepath.Join(t.TempDir(), "pipe")
	testkit.Check(t, syscall.Mkfifo(path, 0o600))
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = writer.Close() })
	return path, writer
}

func TestAStreamsStepsAppearAsTheyCome(t *testing.T) {
	library, probe := newLibrary(t, t.TempDir(), true), plugintest.Echo(t)
	pipe, writer := newPipe(t)
	_, _ = writer.WriteString(oneStep + oneStep[:30])
	path, err := library.OpenStream(t.Context(), "the pipe", probe, pipe)
	testkit.Check(t, err)
	file, err := storage.OpenGrowing(path)
	testkit.Check(t, err)
	defer file.Close()
	run, err := tmrun.Open(t.Context(), file)
	if testkit.Check(t, err); len(run.Steps()) != 1 || !library.IsWriting(path) {
		t.Fatalf("it opens with the steps %v", run.Steps())
	}

	_, _ = writer.WriteString(oneStep[30:])
	for began := time.Now(); len(run.Steps()) < 2; time.Sleep(time.Millisecond) {
		if testkit.Check(t, run.Refresh(t.Context())); time.Since(began) > time.Minute {
			t.Fatal("the second step does not come")
		}
	}
	if again, err := library.OpenStream(t.Context(), "the pipe", probe, pipe); again != path {
		t.Errorf("naming it again gives %s, %v", again, err)
	}

	library.Close() // while the writer is silent
	testkit.Check(t, run.Refresh(t.Context()))
	if done := run.Done(); done == nil || !strings.Contains(done.Broken, "ended before") || library.IsWriting(path) || probe.Problem() != nil {
		t.Errorf("it ends with %+v, and %v", done, probe.Problem())
	}
}
