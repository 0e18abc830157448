package acceptance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

// patience is how long a process may live. It only turns a hang into a failure, so it is far more than any needs.
const patience = 2 * time.Minute

// buildFolder holds the program for the length of the test run.
var buildFolder string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildFolder)
}

// builtProgram is $TMORPH_BINARY, or else the checkout's tmorph, built when a test first asks for it.
var builtProgram = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("TMORPH_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	if buildFolder, err = os.MkdirTemp("", "tmorph-acceptance-"); err != nil {
		return "", err
	}
	path = filepath.Join(buildFolder, "tmorph")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-o", path, testkit.InCheckout("cmd/tmorph"))
	if printed, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building tmorph: %w\n%s", err, printed)
	}
	return path, nil
})

// program runs the real tmorph for a user who has never run it, and who is offline.
type program struct {
	t    *testing.T
	path string
	// home is HOME, and the folder in which commands run. The other folders lie in it.
	home, cache, config, hubHome, temporary string
	env                                     []string
}

func newProgram(t *testing.T) *program {
	t.Helper()
	path, err := builtProgram()
	testkit.Check(t, err)
	p := &program{t: t, path: path, home: t.TempDir()}
	p.cache, p.config, p.hubHome, p.temporary = p.file("cache"), p.file("config"), p.file("huggingface"), p.file("tmp")
	testkit.Check(t, os.Mkdir(p.temporary, 0o700))
	p.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "USERPROFILE=" + p.home,
		"TMPDIR=" + p.temporary, "TMP=" + p.temporary,
		"TMORPH_CACHE=" + p.cache, "TMORPH_CONFIG=" + p.config, "HF_HOME=" + p.hubHome,
		"HF_HUB_OFFLINE=1", "AWS_EC2_METADATA_DISABLED=true",
	}
	return p
}

// file returns the path of a file in the home folder.
func (p *program) file(name string) string { return filepath.Join(p.home, name) }

// setenv adds to the environment of later commands, or overrides it.
func (p *program) setenv(name, value string) { p.env = append(p.env, name+"="+value) }

// useHub lets later commands reach a stand-in for the Hub.
func (p *program) useHub(endpoint string) {
	p.setenv("HF_ENDPOINT", endpoint)
	p.setenv("HF_HUB_OFFLINE", "")
}

// outcome is what a process left. The code is -1 if a signal ended it.
type outcome struct {
	stdout, stderr string
	code           int
}

// run waits for a command to end, however it does.
func (p *program) run(args ...string) outcome {
	p.t.Helper()
	return p.start(args...).wait()
}

// succeed runs a command that must exit with 0, and returns its standard output.
func (p *program) succeed(args ...string) string {
	p.t.Helper()
	result := p.run(args...)
	if result.code != 0 {
		p.t.Fatalf("tmorph %s exited with %d: %s", strings.Join(args, " "), result.code, result.stderr)
	}
	return result.stdout
}

// fail runs a command that must exit with 2, ending on one line with a cause, a cure and all the phrases.
func (p *program) fail(args []string, phrases ...string) {
	p.t.Helper()
	result := p.run(args...)
	if result.code != 2 {
		p.t.Fatalf("tmorph %s exited with %d, want 2: %s", strings.Join(args, " "), result.code, result.stderr)
	}
	messages := strings.Split("\n"+result.stderr, "\ntmorph: ")
	testkit.WantError(p.t, errors.New(strings.TrimSpace(messages[len(messages)-1])), phrases...)
}

// serve starts the workbench on a free port, and returns the address that it prints, token included.
func (p *program) serve(args ...string) (server *process, address string) {
	p.t.Helper()
	server = p.start(append([]string{"open", "--listen", "127.0.0.1:0", "--no-browser"}, args...)...)
	if !server.until(func() bool { return strings.Contains(server.stdout.String(), "\n") }) {
		p.t.Fatalf("the server ended before it printed its address: %s", server.stderr.String())
	}
	return server, strings.TrimSpace(server.stdout.String())
}

// process is a running command. It is killed when its test ends.
type process struct {
	t              *testing.T
	command        *exec.Cmd
	stdout, stderr transcript
	ended          chan struct{}
	hung           bool
}

// start begins a command and does not wait for it.
func (p *program) start(args ...string) *process {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	running := &process{t: p.t, command: exec.CommandContext(ctx, p.path, args...), ended: make(chan struct{})}
	running.command.Dir, running.command.Env = p.home, p.env
	running.command.Stdout, running.command.Stderr = &running.stdout, &running.stderr
	p.t.Cleanup(cancel)
	testkit.Check(p.t, running.command.Start())
	go func() {
		_ = running.command.Wait() // the outcome has the exit code
		running.hung = errors.Is(ctx.Err(), context.DeadlineExceeded)
		close(running.ended)
	}()
	p.t.Cleanup(func() { running.kill() })
	return running
}

func (r *process) wait() outcome {
	r.t.Helper()
	<-r.ended
	if r.hung {
		r.t.Fatalf("%q hung: %s", r.command.Args, r.stderr.String())
	}
	return outcome{stdout: r.stdout.String(), stderr: r.stderr.String(), code: r.command.ProcessState.ExitCode()}
}

// kill ends the process with no chance to tidy up.
func (r *process) kill() {
	_ = r.command.Process.Kill() // it may have ended already
	<-r.ended
}

// until waits for a sign of progress, and reports false if the process ended without giving it.
func (r *process) until(reached func() bool) bool {
	for !reached() {
		select {
		case <-r.ended:
			return reached()
		case <-time.After(200 * time.Microsecond):
		}
	}
	return true
}

// transcript is output that can be read while it is written.
type transcript struct {
	mutex   sync.Mutex
	written bytes.Buffer
}

func (t *transcript) Write(more []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.written.Write(more)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.written.String()
}
