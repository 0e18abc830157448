//go:build unix && !linux

package storage

import "golang.org/x/sys/unix"

// releasePages drops pages from a mapping.
func releasePages(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }
