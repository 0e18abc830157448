//go:build unix

package acceptance

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

// heedHangUps keeps the programs that a test starts from inheriting an ignored SIGHUP, as they would under nohup.
func heedHangUps(t *testing.T) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(caught) })
}

func TestAServerEndsInOrderWithItsTerminal(t *testing.T) {
	heedHangUps(t)
	server, _ := newProgram(t).serve()
	testkit.Check(t, server.command.Process.Signal(syscall.SIGHUP))
	if ended := server.wait(); ended.code != 0 {
		t.Errorf("it exited with %d: %s", ended.code, ended.stderr)
	}
}

// serveAndHangUp does what sshd does to a command with no terminal: it closes the pipes, and sends no signal.
func serveAndHangUp(p *program, wrapper string) (ended <-chan error) {
	command := exec.CommandContext(p.t.Context(), wrapper, p.path, "--listen", "127.0.0.1:0", "--no-browser")
	command.Dir, command.Env = p.home, p.env
	stdout, err := command.StdoutPipe()
	testkit.Check(p.t, err)
	stderr, err := command.StderrPipe()
	testkit.Check(p.t, err)
	testkit.Check(p.t, command.Start())
	// The address, and the hint about forwarding.
	for _, pipe := range []io.ReadCloser{stdout, stderr} {
		_, err := bufio.NewReader(pipe).ReadString('\n')
		testkit.Check(p.t, err)
		testkit.Check(p.t, pipe.Close())
	}
	exit := make(chan error, 1)
	go func() { exit <- command.Wait() }()
	return exit
}

func TestAServerEndsWithItsSSHSessionUnlessUnderNohup(t *testing.T) {
	heedHangUps(t)
	p := newProgram(t)
	p.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")
	lasting := serveAndHangUp(p, "nohup")
	select {
	case err := <-serveAndHangUp(p, "env"):
		testkit.Check(t, err)
	case <-time.After(patience):
		t.Fatal("the server was left running")
	}
	select {
	case err := <-lasting:
		t.Errorf("the server under nohup ended: %v", err)
	case <-time.After(200 * time.Millisecond):
	}
}
