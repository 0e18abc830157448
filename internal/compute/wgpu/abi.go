//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// function is the address of a C function whose arguments and result are integers or pointers.
type function uintptr

func (f function) call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(f), args...)
	return result
}

// callWithStruct passes, after at most six other arguments, a struct of more than 16 bytes by value.
func callWithStruct[T any](f function, value T, args ...uintptr) {
	if runtime.GOARCH == "amd64" && runtime.GOOS != "windows" {
		// System V puts it on the stack, which is where the words go once the six registers are used up.
		registers := make([]uintptr, 6)
		copy(registers, args)
		words := unsafe.Slice((*uintptr)(unsafe.Pointer(&value)), unsafe.Sizeof(value)/unsafe.Sizeof(uintptr(0)))
		f.call(append(registers, words...)...)
		return
	}
	// Windows and arm64 pass the address of a copy.
	var pins runtime.Pinner
	defer pins.Unpin()
	f.call(append(args, pin(&pins, &value))...)
}

// A callback's message is a struct of two words. Windows on amd64 passes its address, and the others pass the words.
const messagesByAddress = runtime.GOOS == "windows" && runtime.GOARCH == "amd64"

// newCallback makes a C function of two words, a message and the userdata. Only the low half of an enum's word is
// defined. Callbacks are never freed, and Windows wants a result of each.
func newCallback(handle func(first, second uintptr, message string, userdata uintptr)) uintptr {
	if messagesByAddress {
		return purego.NewCallback(func(first, second uintptr, message *stringView, userdata, _ uintptr) uintptr {
			handle(first, second, message.String(), userdata)
			return 0
		})
	}
	return purego.NewCallback(func(first, second, data, length, userdata, _ uintptr) uintptr {
		handle(first, second, stringView{data: data, length: length}.String(), userdata)
		return 0
	})
}

// newStatusCallback is newCallback for a function with one word before the message.
func newStatusCallback(handle func(status uint32, message string, userdata uintptr)) uintptr {
	if messagesByAddress {
		return purego.NewCallback(func(status uintptr, message *stringView, userdata, _ uintptr) uintptr {
			handle(uint32(status), message.String(), userdata)
			return 0
		})
	}
	return purego.NewCallback(func(status, data, length, userdata, _ uintptr) uintptr {
		handle(uint32(status), stringView{data: data, length: length}.String(), userdata)
		return 0
	})
}

// pin returns an address that C may use until pins is unpinned.
func pin[T any](pins *runtime.Pinner, value *T) uintptr {
	pins.Pin(value)
	return uintptr(unsafe.Pointer(value))
}

func pinString(pins *runtime.Pinner, text string) stringView {
	return stringView{data: pin(pins, unsafe.StringData(text)), length: uintptr(len(text))}
}

// foreignBytes sees memory that belongs to the library.
func foreignBytes(address, length uintptr) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), length)
}

// String copies the text. wgpu-native gives a length with all that it writes.
func (s stringView) String() string {
	if s.data == 0 || s.length == ^uintptr(0) {
		return ""
	}
	return string(foreignBytes(s.data, s.length))
}
