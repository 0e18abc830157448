package materialise

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func TestCancellingOnTheBoardLeavesNothing(t *testing.T) {
	parent, env := t.TempDir(), newEnv(2)
	_, err := Write(t.Context(), env, smallJob(filepath.Join(parent, "new", "out"), func(ctx context.Context) error {
		jobs := env.Board.Snapshot()
		if len(jobs) != 1 || !jobs[0].IsJob || jobs[0].Done == 0 || jobs[0].Done >= jobs[0].Total {
			return fmt.Errorf("the board shows %+v", jobs)
		}
		env.Board.Cancel(jobs[0].ID)
		return ctx.Err()
	}))
	testkit.WantError(t, err, "writing was cancelled")
	if !errors.Is(err, analysis.ErrCancelled) || len(env.Board.Snapshot()) > 0 {
		t.Errorf("the error is %v, and the board shows %+v", err, env.Board.Snapshot())
	}
	wantContent(t, parent, nil)
}

func TestAFailureKeepsTheOldCheckpoint(t *testing.T) {
	folder, _ := oldCheckpoint(t)
	before, failure := contentOf(t, folder), errors.New("unreadable")
	job := smallJob(folder, func(context.Context) error { return failure })
	job.Replace = true
	if _, err := Write(t.Context(), newEnv(2), job); !errors.Is(err, failure) {
		t.Errorf("the error is %v", err)
	}
	wantContent(t, folder, before)
}

const childFolder = "TMORPH_TEST_STALL_IN"

// stalledWriter starts a process that writes to the folder, and returns once it has stopped midway.
func stalledWriter(t *testing.T, folder string) (kill func()) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestRestartAfterAKill$")
	child.Env = append(os.Environ(), childFolder+"="+folder)
	_, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	testkit.Check(t, errors.Join(inErr, outErr, child.Start()))
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "midway\n" {
		t.Fatalf("the child says %q", line)
	}
	return func() {
		testkit.Check(t, child.Process.Kill())
		_ = child.Wait()
	}
}

func TestRestartAfterAKill(t *testing.T) {
	if folder := os.Getenv(childFolder); folder != "" {
		mustWrite(t, smallJob(folder, func(context.Context) error {
			fmt.Println("midway")
			_, _ = io.Copy(io.Discard, os.Stdin)
			return errors.New("the parent has gone")
		}))
		return
	}
	want := freshContent(t)
	for _, name := range []string{"new", "."} {
		parent := t.TempDir()
		job := smallJob(filepath.Join(parent, name), nil)
		kill := stalledWriter(t, job.Folder)
		_, err := Write(t.Context(), newEnv(2), job)
		testkit.WantError(t, err, "another morph is being written")
		kill()

		left := contentOf(t, parent)
		if len(left) < 4 {
			t.Errorf("the live stage was cut down to %d files", len(left))
		}
		for file := range left {
			if !strings.HasPrefix(path.Base(file), ".") || path.Ext(file) == ".safetensors" || path.Ext(file) == ".json" {
				t.Errorf("%s could be taken for a part of a model", file)
			}
		}
		testkit.Check(t, Check(job))
		wantContent(t, mustWrite(t, job).Folder, want)
		for file := range contentOf(t, parent) {
			if strings.Contains(file, stagingSuffix) {
				t.Errorf("%s is still there", file)
			}
		}
	}
}

func TestASwapCutShortAnywhereIsTakenBack(t *testing.T) {
	folder, _ := oldCheckpoint(t)
	before, fresh := contentOf(t, folder), freshContent(t)
	out, err := newOutput(replacing(folder))
	testkit.Check(t, err)
	displaced, err := out.displaced(out.names)
	testkit.Check(t, err)
	count := len(displaced) + len(out.names)
	for made := range count + 1 {
		stage, err := out.newStage(out.names)
		testkit.Check(t, err)
		for _, name := range out.names {
			testkit.Write(t, stage.part(name), []byte(fresh[name]))
		}
		moves := stage.moves(displaced)
		testkit.Check(t, stage.writeJournal(moves))
		for _, m := range moves[:made] {
			testkit.Check(t, rename(stage.ends(m)))
		}
		testkit.Check(t, stage.lock.Unlock())

		if hasConfig := storage.Exists(filepath.Join(folder, "config.json")); hasConfig != (made == 0 || made == count) {
			t.Errorf("after %d of %d moves, that there is a config is %v", made, count, hasConfig)
		}
		testkit.Check(t, Check(out.job))
		testkit.Check(t, out.sweep())
		if !maps.Equal(contentOf(t, folder), before) {
			t.Fatalf("after %d moves the old checkpoint is not restored: %q", made, contentOf(t, folder))
		}
	}
}
