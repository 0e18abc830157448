//go:build unix

package child_test

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/stats"
	"tensormorph/internal/testkit"
)

const greeting = `{"version": 1, "shares": true, "description": {"name": "sh", "largest_block": 64, "kernels": {"diff": ["F32"]}}}`

// message is framed as the docs say, by none of the package's code.
func message(head string, shared uint32, bodyBytes uint64, body ...byte) []byte {
	framed := binary.LittleEndian.AppendUint32(nil, uint32(len(head)))
	framed = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(framed, shared), bodyBytes)
	return append(append(framed, head...), body...)
}

// scripted starts a shell that sends some replies, and then hangs.
func scripted(t *testing.T, replies ...[]byte) (*child.Client, error) {
	path := filepath.Join(t.TempDir(), "replies")
	var all []byte
	for _, reply := range replies {
		all = append(all, reply...)
	}
	testkit.Write(t, path, all)
	client, err := child.StartSharing(t.Context(), exec.Command("sh", "-c", `cat "$0" >&4; exec sleep 60`, path), time.Minute, 64)
	if err == nil {
		t.Cleanup(func() { _ = client.Close() })
	}
	return client, err
}

func TestChildMayBeWrittenInAnyLanguage(t *testing.T) {
	record := make([]byte, 120)
	record[3*8] = 5
	client, err := scripted(t, message(greeting, 0, 0), message(`{"new key": 1}`, 0, 120, record...), message("{}", 0, 0))
	testkit.Check(t, err)
	var got [1]stats.Pair
	testkit.Check(t, client.Compare(accelerator.View{}, accelerator.View{}, got[:]))
	if got[0] != (stats.Pair{Changed: 5}) || !client.Describe().Has(accelerator.Diff, "F32") {
		t.Errorf("got %+v from %+v", got, client.Describe())
	}
}

func TestWrongRepliesAreRefusedAndWriteNothing(t *testing.T) {
	for phrase, reply := range map[string][]byte{
		"8 bytes where 120 were due":             message("{}", 0, 8, 1, 2, 3, 4, 5, 6, 7, 8),
		"1099511627776 bytes where 120 were due": message("{}", 0, 1<<40),
		"120 bytes in a shared memory of 64":     message("{}", 1, 120),
		"a malformed head":                       message("{", 0, 0),
		"a head of":                              []byte("hello from a printf\n"),
	} {
		client, err := scripted(t, message(greeting, 0, 0), reply)
		testkit.Check(t, err)
		var got [1]stats.Pair
		testkit.WantPhrases(t, client.Compare(accelerator.View{}, accelerator.View{}, got[:]), "broke the protocol", phrase)
		if got[0] != (stats.Pair{}) {
			t.Errorf("%s: it wrote %+v", phrase, got)
		}
	}
	_, err := scripted(t, message(`{"version": 2}`, 0, 0))
	testkit.WantError(t, err, "version 2 of the protocol")
	_, err = scripted(t, message(`{"version": 1}`, 0, 0))
	testkit.WantPhrases(t, err, "no valid description")
}

func TestSilentChildIsKilledAtTheDeadline(t *testing.T) {
	command := exec.Command("sleep", "60")
	_, err := child.Start(t.Context(), command, 50*time.Millisecond)
	testkit.WantPhrases(t, err, "no answer in 50ms")
	if err := command.Process.Signal(syscall.Signal(0)); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("it lives on: %v", err)
	}
}

func TestAbortIsNotBuriedUnderRegisters(t *testing.T) {
	client := started(t.Context(), t, 4096)
	testkit.Check(t, syscall.Kill(client.ProcessID(), syscall.SIGABRT))
	testkit.WantPhrases(t, client.Free(hang), "SIGABRT: abort")
}
