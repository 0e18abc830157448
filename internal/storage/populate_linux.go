package storage

import "golang.org/x/sys/unix"

// Filling the page table in one call is faster than faulting, and a prefetch of an absent page is dropped.
const mapPopulate = unix.MAP_POPULATE
