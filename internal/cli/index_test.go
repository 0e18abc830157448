package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"tensormorph/internal/testkit"
)

// shardTensors are more than the index saves in one batch.
const shardTensors = 520

// indexedModel is two shards, with the caches of the processes that work on them.
type indexedModel struct {
	*testing.T
	folder, home string
}

func newIndexedModel(t *testing.T) indexedModel {
	m := indexedModel{t, t.TempDir(), t.TempDir()}
	m.writeShard(1, 0)
	m.writeShard(2, 0)
	return m
}

func (m indexedModel) writeShard(number int, offset float32) {
	var tensors []testkit.Tensor
	for i := range shardTensors {
		tensors = append(tensors, testkit.F32(fmt.Sprintf("s%d.w%d", number, i), []int64{2}, float32(i)+offset, float32(number)))
	}
	testkit.Write(m, filepath.Join(m.folder, fmt.Sprintf("model-0000%d-of-00002.safetensors", number)), testkit.Safetensors(tensors...))
}

func (m indexedModel) command(words ...string) *exec.Cmd {
	command := exec.CommandContext(m.Context(), "tmorph", append(words, m.folder, "--json")...)
	command.Env = ownFolders(m.home)
	return command
}

type indexCounts struct {
	Indexed, Reused int
	Folders         []string
}

func (m indexedModel) run(name string, report any) {
	m.Helper()
	output, err := m.command(name).Output()
	testkit.Check(m, err)
	testkit.Check(m, json.Unmarshal(output, report))
}

func (m indexedModel) index() (counts indexCounts) {
	m.run("index", &counts)
	return counts
}

// checkFigures holds each tensor's mean to the two values that it was written with.
func (m indexedModel) checkFigures(offsetOfSecond float64) {
	m.Helper()
	var report struct {
		Tensors []struct {
			Name string
			Mean float64
		}
	}
	m.run("stats", &report)
	for _, one := range report.Tensors {
		var shard, number float64
		if _, err := fmt.Sscanf(one.Name, "s%1f.w%f", &shard, &number); err != nil || 2*one.Mean != shard+number+(shard-1)*offsetOfSecond {
			m.Fatalf("%+v, %v", one, err)
		}
	}
	if len(report.Tensors) != 2*shardTensors {
		m.Errorf("%d tensors have figures", len(report.Tensors))
	}
}

func TestAKilledIndexResumesAndAChangedShardIsIndexedAlone(t *testing.T) {
	m := newIndexedModel(t)
	folders := m.index().Folders
	for _, folder := range folders {
		testkit.Check(t, os.Remove(filepath.Join(folder, "index.tmidx")))
	}
	// With the second shard's lock taken, the process cannot finish before it is killed.
	lock := flock.New(filepath.Join(folders[1], "lock"))
	testkit.Check(t, lock.Lock())
	doomed := m.command("index")
	testkit.Check(t, doomed.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if table, err := os.Stat(filepath.Join(folders[0], "index.tmidx")); err == nil && table.Size() > 0 {
			break
		}
	}
	testkit.Check(t, doomed.Process.Kill())
	_ = doomed.Wait()
	testkit.Check(t, lock.Close())
	if counts := m.index(); counts.Reused == 0 || counts.Indexed < shardTensors {
		t.Errorf("after the kill: %+v", counts)
	}

	m.writeShard(2, 8)
	if counts := m.index(); counts.Reused != shardTensors || counts.Indexed != shardTensors {
		t.Errorf("after the change: %+v", counts)
	}
	m.checkFigures(8)
}

func TestProcessesThatIndexOneModelAtOnceLoseNothing(t *testing.T) {
	m := newIndexedModel(t)
	rivals := []*exec.Cmd{m.command("index"), m.command("index")}
	for _, rival := range rivals {
		testkit.Check(t, rival.Start())
	}
	for _, rival := range rivals {
		testkit.Check(t, rival.Wait())
	}
	// Publishing reads every frame, and scans again where one is damaged.
	before, err := os.Stat(filepath.Join(m.index().Folders[0], "index.tmtiles"))
	testkit.Check(t, err)
	var counts indexCounts
	output, err := m.command("index", "--beside").Output()
	testkit.Check(t, err)
	testkit.Check(t, json.Unmarshal(output, &counts))
	after, err := os.Stat(filepath.Join(counts.Folders[0], "index.tmtiles"))
	if err != nil || counts.Indexed > 0 || after.Size() != before.Size() {
		t.Errorf("%+v, %v", counts, err)
	}
	m.checkFigures(0)
}
