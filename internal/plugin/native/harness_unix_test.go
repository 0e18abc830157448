//go:build unix

package native

import (
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/trust"
	"tensormorph/internal/testkit"
)

const (
	// The fixture appends its process's id to the file that witnessVariable names, and runs actVariable before a reply.
	witnessVariable = "TMORPH_PLUGIN_WITNESS"
	actVariable     = "TMORPH_PLUGIN_ACT"
)

// user has a folder of their own, and trusts the fixture's key.
type user struct {
	*testing.T
	folder string
	keys   trust.Store
}

func newUser(t *testing.T) user {
	u := userIn(t, t.TempDir())
	t.Setenv(witnessVariable, u.path("ran"))
	testkit.Check(t, u.keys.Trust("lab", fixtureKey().Public().(ed25519.PublicKey)))
	return u
}

func userIn(t *testing.T, folder string) user {
	return user{t, folder, trust.Store{Folder: filepath.Join(folder, "keys")}}
}

func (u user) path(name string) string { return filepath.Join(u.folder, name) }

func (u user) options() plugin.Options { return plugin.Options{Native: Opener(u.keys, "cuda")} }

func (u user) installed() *plugin.Set {
	set := plugin.OpenSet(u.path("plugins"), u.options())
	u.Cleanup(set.Close)
	return set
}

func (u user) add(file []byte) error {
	testkit.Write(u, u.path("given"), file)
	_, _, err := u.installed().Add(u.Context(), u.path("given"))
	return err
}

// install adds the fixture, forgets that this ran it, and returns the path of the installed copy.
func (u user) install() string {
	testkit.Check(u, u.add(fixture(u.T, "witness.tmplugin")))
	testkit.Check(u, os.Remove(u.path("ran")))
	copies, _ := filepath.Glob(u.path("plugins/*.native"))
	return copies[0]
}

func (u user) revoke() {
	_, err := u.keys.Revoke("lab")
	testkit.Check(u, err)
}

func (u user) call(p *plugin.Plugin) error {
	return p.Call(u.Context(), plugin.Describe, nil, func([]byte) error { return nil })
}

// ran lists the processes that have run.
func (u user) ran() (ids []int) {
	noted, _ := os.ReadFile(u.path("ran"))
	for field := range strings.FieldsSeq(string(noted)) {
		id, _ := strconv.Atoi(field)
		ids = append(ids, id)
	}
	return ids
}

func (u user) wantNothingRan() {
	u.Helper()
	if ids := u.ran(); len(ids) > 0 {
		u.Errorf("it ran, as %v", ids)
	}
}

func (u user) wantAllEnded(count int) {
	u.Helper()
	if len(u.ran()) != count {
		u.Errorf("%v ran, want %d", u.ran(), count)
	}
	for _, id := range u.ran() {
		// In a container nobody may collect an orphan, which then stays as a zombie.
		hasEnded := func() bool {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
			return syscall.Kill(id, 0) != nil || strings.Contains(string(status), "zombie")
		}
		if !soon(hasEnded) {
			_ = syscall.Kill(id, syscall.SIGKILL)
			u.Errorf("process %d lives on", id)
		}
	}
}

func soon(holds func() bool) bool {
	for began := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(began) > 10*time.Second {
			return false
		}
	}
	return true
}
