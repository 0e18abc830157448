//go:build !nogpu && (amd64 || arm64)

package wgpu_test

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

	"tensormorph/internal/compute/accelerator"
)

func TestAFullDeviceStaysUsable(t *testing.T) {
	r := newRig(t)
	if !r.driver.Info().Software {
		t.Skip("only a software device's memory can be limited")
	}
	kept := r.upload([]uint32{7})
	r.expect(kept, 0, []uint32{7})

	const wanted, left = 128 << 20, 100 << 20
	usage, err := os.ReadFile("/proc/self/statm")
	r.must(err)
	var pages uint64
	_, err = fmt.Sscan(string(usage), &pages)
	r.must(err)
	var former syscall.Rlimit
	r.must(syscall.Getrlimit(syscall.RLIMIT_AS, &former))
	r.must(syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: pages*uint64(os.Getpagesize()) + left, Max: former.Max}))
	_, err = r.driver.Alloc(wanted)
	r.must(syscall.Setrlimit(syscall.RLIMIT_AS, &former))
	if !errors.Is(err, accelerator.ErrFull) {
		t.Fatalf("got %v", err)
	}

	_, err = r.driver.Alloc(wanted)
	r.must(err)
	r.expect(kept, 0, []uint32{7})
}
