//go:build unix

package child

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// passOn lets a command inherit files, and returns their numbers there. It also gives the command a process group of
// its own, which Ctrl+C does not reach: the parent decides when it ends.
func passOn(command *exec.Cmd, files []*os.File) (numbers []string, err error) {
	const firstExtra = 3
	if command.SysProcAttr == nil { // A plugin has its group already.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	command.ExtraFiles = files
	for i := range files {
		numbers = append(numbers, strconv.Itoa(firstExtra+i))
	}
	return numbers, nil
}

// inherit opens a passed file, and keeps it from any compiler that a driver starts, which would hide a crash.
func inherit(number uintptr) *os.File {
	unix.CloseOnExec(int(number))
	return os.NewFile(number, ChannelsVariable)
}

func mapMemory(file *os.File, bytes int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func unmapMemory(memory []byte) error { return unix.Munmap(memory) }
