package child_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

func TestHungChildEndsWithItsParent(t *testing.T) {
	parent := as("parent")
	printed, err := parent.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, parent.Start())
	var id int
	_, err = fmt.Fscan(printed, &id)
	group, _ := syscall.Getpgid(id)
	testkit.Check(t, parent.Process.Kill())
	_ = parent.Wait()
	testkit.Check(t, err)
	if group != id {
		t.Error("the child is in its parent's process group, so Ctrl+C reaches it")
	}
	for began := time.Now(); time.Since(began) < 10*time.Second; time.Sleep(5 * time.Millisecond) {
		// In a container nobody may collect an orphan, which then stays as a zombie.
		if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", id)); err != nil || strings.Contains(string(status), "zombie") {
			return
		}
	}
	_ = syscall.Kill(id, syscall.SIGKILL)
	t.Error("the child outlived its parent")
}
