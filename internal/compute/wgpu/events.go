//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
)

// errOutOfMemory is accelerator.ErrFull only when a buffer was asked for. Elsewhere wgpu gives the device up.
var errOutOfMemory = errors.New("out of memory")

// events receives one driver's callbacks, which may come on any thread.
type events struct {
	id       uintptr // the callbacks' userdata
	failures chan error
	devices  chan uintptr // the answer to a request for a device
	mapped   chan struct{}
}

var (
	listeners    sync.Map // from id to *events
	lastListener atomic.Uintptr
)

func listen() *events {
	e := &events{lastListener.Add(1), make(chan error, 1), make(chan uintptr, 1), make(chan struct{}, 1)}
	listeners.Store(e.id, e)
	return e
}

func (e *events) stop() { listeners.Delete(e.id) }

// listener's channels are nil once it has stopped, so that what is offered to them is dropped.
func listener(id uintptr) *events {
	if found, ok := listeners.Load(id); ok {
		return found.(*events)
	}
	return &events{}
}

// offer keeps only the first of several failures, which is the cause of the rest.
func offer[T any](to chan T, value T) {
	select {
	case to <- value:
	default:
	}
}

// take returns what has arrived, or the zero value.
func take[T any](from chan T) (value T, arrived bool) {
	select {
	case value = <-from:
		return value, true
	default:
		return value, false
	}
}

func (e *events) callback(address uintptr) callbackInfo {
	return callbackInfo{mode: callbackSpontaneous, callback: address, userdata: e.id}
}

type callbackSet struct{ onDevice, onLost, onError, onMapped uintptr }

var callbacks = sync.OnceValue(func() callbackSet {
	return callbackSet{newCallback(onDevice), newCallback(onLost), newCallback(onError), newStatusCallback(onMapped)}
})

func onDevice(status, device uintptr, message string, id uintptr) {
	if uint32(status) != success {
		offer(listener(id).failures, errors.New(oneLine(message)))
		return
	}
	offer(listener(id).devices, device)
}

func onLost(_, _ uintptr, message string, id uintptr) {
	offer(listener(id).failures, fmt.Errorf("the device was lost: %s", oneLine(message)))
}

func onError(_, kind uintptr, message string, id uintptr) {
	err := errors.New(oneLine(message))
	// wgpu-native may report a failed allocation as a validation error.
	if uint32(kind) == errorOutOfMemory || strings.Contains(message, "Not enough memory left") {
		err = errOutOfMemory
	}
	offer(listener(id).failures, err)
}

func onMapped(status uint32, message string, id uintptr) {
	if status != success {
		offer(listener(id).failures, fmt.Errorf("the results cannot be read: %s", oneLine(message)))
		return
	}
	offer(listener(id).mapped, struct{}{})
}

func oneLine(message string) string {
	return strings.TrimPrefix(strings.Join(strings.Fields(message), " "), "Validation Error Caused by: ")
}
