package native

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/trust"
)

// program is a signed file that has been read into memory, so that nothing which happens on disk can change what runs.
type program struct {
	keys     trust.Store
	signer   string
	manifest plugin.Manifest
	file     []byte
	code     []byte // the part of file for this platform

	// One copy serves all the processes that run at a time.
	mu    sync.Mutex
	copy  privateCopy
	users int
}

// Permit is nil while the signer is trusted.
func (p *program) Permit() error { return p.keys.Permit(p.signer) }

// Run implements plugin.Program.
func (p *program) Run(start func(*exec.Cmd) error, args ...string) (end func(), err error) {
	if _, _, err := verify(p.file); err != nil {
		return nil, err
	}
	if err := p.Permit(); err != nil {
		return nil, err
	}
	path, err := p.acquire()
	if err != nil {
		return nil, fault.New("", "no private copy of it can be made: %v", err).WithCure("make room in %s", os.TempDir())
	}
	command := exec.Command(path, args...)
	// It starts at the root, since a system may load libraries from the current folder, which may be a stranger's model.
	command.Args[0], command.Dir = p.manifest.Name, filepath.VolumeName(path)+string(filepath.Separator)
	command.Env = minimal(os.Environ())
	dismiss, err := startWatched(command, start)
	if err != nil {
		p.release()
		return nil, err
	}
	return func() {
		dismiss()
		p.release()
	}, nil
}

func (p *program) acquire() (path string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users == 0 {
		if p.copy, err = newCopy(p.manifest.Name, p.code); err != nil {
			return "", err
		}
	}
	p.users++
	return p.copy.path, nil
}

func (p *program) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users--; p.users == 0 {
		p.copy.remove()
	}
}

// ownPrefix begins the variables that users set for plugins.
const ownPrefix = "TMORPH_PLUGIN_"

// passedOn is what it takes to find libraries, devices and a place for files. No list could name all secrets.
var passedOn = []string{
	"PATH", "HOME", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
	"SYSTEMROOT", "USERPROFILE", "TEMP", "TMP",
	"CUDA_HOME", "CUDA_PATH", "CUDA_DEVICE_ORDER", "CUDA_VISIBLE_DEVICES", "ROCM_PATH", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
}

// minimal is never nil, which exec would take for the whole environment.
func minimal(environment []string) []string {
	kept := []string{}
	for _, variable := range environment {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=") // Windows writes Path and SystemRoot.
		if slices.Contains(passedOn, name) || strings.HasPrefix(name, ownPrefix) {
			kept = append(kept, variable)
		}
	}
	return kept
}
