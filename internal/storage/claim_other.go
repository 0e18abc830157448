//go:build !unix

package storage

import "os"

// tryLock has nothing to do, since Windows lets nobody remove a file that is open.
func tryLock(*os.File) error { return nil }

// ifAbandoned calls remove if the claim at path has outlived its process. The claim itself is gone by then.
func ifAbandoned(path string, remove func() error) {
	if os.Remove(path) == nil {
		_ = remove() // the next sweep tries again
	}
}

// endClaim closes a claimed file, and can only then rename or remove it.
func endClaim(file *os.File, move func() error) error {
	if err := file.Close(); err != nil {
		return err
	}
	return move()
}
