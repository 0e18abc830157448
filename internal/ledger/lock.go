package ledger

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// lockPatience is far longer than a batch takes to write. Whoever keeps the lock longer is suspended.
	lockPatience = 5 * time.Second
	lockRetry    = time.Millisecond
)

var errLockHeld = errors.New("another tmorph keeps it locked, and may be suspended")

// lock orders the writes of all processes. After one vain wait it only tries, so that a suspended process costs the
// others one wait and not one for each batch.
//
// Where the file system has no locks it goes ahead. Writers may then spoil each other's frames, which is found as any
// other damage is.
func (l *Ledger[R]) lock() (unlock func(), err error) {
	lock := flock.New(filepath.Join(l.folder, "lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked && !l.waitedInVain {
		ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
		defer cancel()
		locked, _ = lock.TryLockContext(ctx, lockRetry)
	}
	if l.waitedInVain = err == nil && !locked; l.waitedInVain {
		return nil, errLockHeld
	}
	return func() { _ = lock.Close() }, nil
}
