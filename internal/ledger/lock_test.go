package ledger_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"tensormorph/internal/testkit"
)

func TestASuspendedWriterCostsTheOthersOneWait(t *testing.T) {
	root := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		p := start(root)
		p.save(0)
		suspended := flock.New(filepath.Join(p.Folder(), "lock"))
		testkit.Check(t, suspended.Lock())
		began := time.Now()
		for number := range int64(10) {
			p.Save(keyOf(1+number), 1+number) // not held, since the clock stands while a timer waits for a mutex
		}
		if waited := time.Since(began); waited > 6*time.Second || p.WriteError() == nil || p.Lookup(keyOf(10)) == nil {
			t.Errorf("waited %v, and the error is %v", waited, p.WriteError())
		}
		testkit.Check(t, suspended.Close())
		if p.save(11); start(root).Lookup(keyOf(11)) == nil {
			t.Error("nothing is saved once the lock is free")
		}
	})
}
