// Package wgputest gives tests a real wgpu driver in their own process. Without a GPU it runs on lavapipe.
package wgputest

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/wgpu"
	"tensormorph/internal/testkit"
)

// idle holds a driver between tests, so that a process compiles each kernel once.
var idle = make(chan device.Driver, 1)

// Library is the folder that wgpu.LibraryVariable names, or else the one that scripts/setup fills. It is empty if there
// is neither, and the usual places are then tried.
func Library() string {
	if chosen := os.Getenv(wgpu.LibraryVariable); chosen != "" {
		return chosen
	}
	installed := testkit.InCheckout(".tools/wgpu/lib")
	if _, err := os.Stat(installed); err != nil {
		return ""
	}
	return installed
}

// Open returns a driver that is closed when the test ends. Where there is none it skips the test or, if
// TMORPH_TEST_BACKENDS is 1, fails it.
func Open(t testing.TB) device.Driver {
	t.Helper()
	return OpenLimited(t, 1<<62)
}

// OpenLimited is Open for a device whose LargestBuffer is at most that many bytes.
func OpenLimited(t testing.TB, largestBuffer int64) device.Driver {
	t.Helper()
	loan := &lent{buffers: map[device.Buffer]bool{}}
	select {
	case loan.Driver = <-idle:
	default:
		loan.Driver = mustOpen(t, wgpu.Options{})
	}
	loan.info = loan.Driver.Info()
	loan.info.LargestBuffer = min(loan.info.LargestBuffer, largestBuffer)
	t.Cleanup(func() { _ = loan.Close() })
	return loan
}

// OpenWith is Open for a driver of the test's own.
func OpenWith(t testing.TB, options wgpu.Options) device.Driver {
	t.Helper()
	driver := mustOpen(t, options)
	t.Cleanup(func() { _ = driver.Close() })
	return driver
}

func mustOpen(t testing.TB, options wgpu.Options) device.Driver {
	t.Helper()
	if options.Library == "" {
		options.Library = Library()
	}
	// Mesa's layer that puts the display's GPU first complains, at length, where there is no display.
	_ = os.Setenv("NODEVICE_SELECT", "1")
	driver, err := wgpu.OpenWith(options)
	if err != nil && os.Getenv("TMORPH_TEST_BACKENDS") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return driver
}

// lent is a driver for the length of one test.
type lent struct {
	device.Driver
	info    device.Info
	buffers map[device.Buffer]bool // nil once closed
}

func (l *lent) Info() device.Info { return l.info }

// Alloc fills the first MiB with NaNs. WebGPU hands out zeros, which other drivers do not, so no kernel may count on them.
func (l *lent) Alloc(size int64) (device.Buffer, error) {
	if size > l.info.LargestBuffer {
		return 0, fmt.Errorf("a buffer of %d bytes: %w", size, accelerator.ErrFull)
	}
	buffer, err := l.Driver.Alloc(size)
	if err != nil {
		return 0, err
	}
	l.buffers[buffer] = true
	return buffer, l.Write(buffer, 0, bytes.Repeat([]byte{0xff}, int(min(size, 1<<20))))
}

func (l *lent) Free(buffer device.Buffer) error {
	delete(l.buffers, buffer)
	return l.Driver.Free(buffer)
}

// Close keeps the driver for the next test, if it still works.
func (l *lent) Close() error {
	if l.buffers == nil {
		return nil
	}
	// A broken driver fails every call, so there must be at least one.
	_, err := l.Alloc(4)
	for buffer := range l.buffers {
		if err == nil {
			err = l.Driver.Free(buffer)
		}
	}
	l.buffers = nil
	if err == nil {
		select {
		case idle <- l.Driver:
			return nil
		default:
		}
	}
	return l.Driver.Close()
}
