//go:build unix

// Scan reads every byte of some files and does nothing else with them. Every pass over a checkpoint has to do that
// much, so the other benchmarks give their times as multiples of its time.
//
// Usage:
//
//	scan FILE...
//
// It works on GOMAXPROCS threads, and prints the XOR of the files' little-endian 64-bit words in hexadecimal.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	chunkBytes = 16 << 20
	// faultBytes is how much Linux maps around the page that faulted.
	faultBytes = 64 << 10
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: scan FILE...")
		os.Exit(2)
	}
	var total uint64
	for _, path := range os.Args[1:] {
		sum, err := scanFile(path)
		if err != nil {
			fmt.Fprintln(os.Stderr, "scan:", err)
			os.Exit(2)
		}
		total ^= sum
	}
	fmt.Printf("%016x\n", total)
}

func scanFile(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, err
	}
	data, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return 0, &os.PathError{Op: "mmap", Path: path, Err: err}
	}
	sum, err := scanMapping(data)
	return sum, errors.Join(err, unix.Munmap(data))
}

func scanMapping(data []byte) (uint64, error) {
	var claimed atomic.Int64
	var workers errgroup.Group
	sums := make([]uint64, runtime.GOMAXPROCS(0))
	for worker := range sums {
		workers.Go(func() error {
			for {
				end := int(claimed.Add(chunkBytes))
				if end-chunkBytes >= len(data) {
					return nil
				}
				chunk := data[end-chunkBytes : min(end, len(data))]
				touch(chunk)
				sums[worker] ^= xorWords(chunk)
				if err := release(chunk); err != nil {
					return err
				}
			}
		})
	}
	err := workers.Wait()
	var total uint64
	for _, sum := range sums {
		total ^= sum
	}
	return total, err
}

// touch takes the page faults first, so that they do not interrupt the processor's prefetching later.
func touch(chunk []byte) {
	var seen byte
	for at := 0; at < len(chunk); at += faultBytes {
		seen ^= chunk[at]
	}
	runtime.KeepAlive(seen)
}

// release drops the pages of chunk from the mapping. The call is raw because Go's scheduler answers an ordinary one
// by handing the processor to another thread, which adds to the time of the scan.
func release(chunk []byte) error {
	start := unsafe.Pointer(&chunk[0])
	_, _, errno := unix.RawSyscall(unix.SYS_MADVISE, uintptr(start), uintptr(len(chunk)), unix.MADV_DONTNEED)
	if errno != 0 {
		return os.NewSyscallError("madvise", errno)
	}
	return nil
}
