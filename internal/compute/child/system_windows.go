package child

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// passOn lets a command inherit files, and returns their handles there. It also gives the command a process group of
// its own, which Ctrl+C does not reach.
func passOn(command *exec.Cmd, files []*os.File) (numbers []string, err error) {
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	for _, file := range files {
		handle := file.Fd()
		if err := windows.SetHandleInformation(windows.Handle(handle), windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
			return nil, err
		}
		attributes.AdditionalInheritedHandles = append(attributes.AdditionalInheritedHandles, syscall.Handle(handle))
		numbers = append(numbers, strconv.FormatUint(uint64(handle), 10))
	}
	command.SysProcAttr = attributes
	return numbers, nil
}

// inherit opens a passed handle, and keeps it from any compiler that a driver starts, which would hide a crash.
func inherit(number uintptr) *os.File {
	windows.CloseOnExec(windows.Handle(number))
	return os.NewFile(number, ChannelsVariable)
}

// namelessFile is a mapping object that the paging file backs.
func namelessFile(bytes int) (*os.File, error) {
	handle, err := windows.CreateFileMapping(windows.InvalidHandle, nil, windows.PAGE_READWRITE, 0, uint32(bytes), nil)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), "tmorph-backend"), nil
}

func mapMemory(file *os.File, bytes int) ([]byte, error) {
	address, err := windows.MapViewOfFile(windows.Handle(file.Fd()), windows.FILE_MAP_WRITE, 0, 0, uintptr(bytes))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), bytes), nil
}

func unmapMemory(memory []byte) error {
	return windows.UnmapViewOfFile(uintptr(unsafe.Pointer(&memory[0])))
}
