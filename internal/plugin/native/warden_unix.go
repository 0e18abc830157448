//go:build unix

package native

import (
	"os/exec"
	"syscall"

	"tensormorph/internal/fault"
)

// startWatched puts a command in the process group of a warden, which kills that group when its input closes: on
// dismissal, or when this process ends, even by SIGKILL. A plugin that loops would never notice its own input closing.
func startWatched(command *exec.Cmd, start func(*exec.Cmd) error) (dismiss func(), err error) {
	warden := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	warden.Env, warden.Dir, warden.SysProcAttr = []string{}, command.Dir, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := warden.StdinPipe()
	if err == nil {
		err = warden.Start()
	}
	if err != nil {
		return nil, fault.New("", "the shell that ends it with tmorph cannot be started: %v", err).WithCure("install /bin/sh")
	}
	dismiss = func() {
		_ = lifeline.Close()
		go func() { _ = warden.Wait() }()
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: warden.Process.Pid}
	if err := start(command); err != nil {
		dismiss()
		return nil, err
	}
	return dismiss, nil
}
