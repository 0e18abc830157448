package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const mainPackage = "./cmd/tmorph"

// toolchain runs the go command in the checkout.
type toolchain struct {
	checkout, goRoot, goVersion string
	scratch                     string
	built                       map[target]program
}

// program is tmorph, built for one target.
type program struct {
	path    string
	content []byte
	// committed is the time of its commit, which the archive's files get.
	committed time.Time
}

func newToolchain() (*toolchain, error) {
	answer, err := output(exec.Command("go", "env", "-json", "GOMOD", "GOROOT", "GOVERSION"))
	if err != nil {
		return nil, err
	}
	var env map[string]string
	if err := json.Unmarshal(answer, &env); err != nil {
		return nil, err
	}
	if filepath.Base(env["GOMOD"]) != "go.mod" {
		return nil, errors.New("this folder is in no Go module; run the command in Tensormorph's checkout")
	}
	tools := &toolchain{
		checkout: filepath.Dir(env["GOMOD"]), goRoot: env["GOROOT"], goVersion: env["GOVERSION"], built: map[target]program{},
	}
	tools.scratch, err = os.MkdirTemp("", "tmorph-release-")
	return tools, err
}

func (t *toolchain) close() { _ = os.RemoveAll(t.scratch) }

func output(command *exec.Cmd) ([]byte, error) {
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", filepath.Base(command.Path), command.Args[1], err)
	}
	return printed, nil
}

// run overrides the settings of the user's that would change the program.
func (t *toolchain) run(on target, verb string, args ...string) ([]byte, error) {
	if on.isStatic {
		args = append([]string{"-tags=nogpu"}, args...)
	}
	command := exec.Command("go", append([]string{verb}, args...)...)
	command.Dir = t.checkout
	command.Env = append(os.Environ(), "GOOS="+on.system, "GOARCH="+on.processor, "GOAMD64=v1", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=-trimpath")
	return output(command)
}

func (t *toolchain) build(on target) (program, error) {
	if built, isThere := t.built[on]; isThere {
		return built, nil
	}
	path := filepath.Join(t.scratch, on.String(), on.program())
	// The compiler's flag is that of scripts/test, so that the two share their compiled packages.
	if _, err := t.run(on, "build", "-gcflags=all=-dwarf=false", "-ldflags=-s", "-o", path, mainPackage); err != nil {
		return program{}, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return program{}, err
	}
	committed, isModified, err := commitOf(content)
	if isModified && len(t.built) == 0 {
		log.Print("warning: the checkout has changes that are not committed, and tmorph --version will say so")
	}
	t.built[on] = program{path: path, content: content, committed: committed}
	return t.built[on], err
}

// commitOf reads Go's stamp. Sources from outside git get a fixed time, which is late enough for a zip file or a wheel.
func commitOf(executable []byte) (when time.Time, isModified bool, err error) {
	build, err := buildinfo.Read(bytes.NewReader(executable))
	if err != nil {
		return when, false, err
	}
	when = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, setting := range build.Settings {
		switch setting.Key {
		case "vcs.time":
			when, err = time.Parse(time.RFC3339, setting.Value)
		case "vcs.modified":
			isModified = setting.Value == "true"
		}
	}
	return when, isModified, err
}

// linkedPackage is a part of what `go list` says of one.
type linkedPackage struct {
	ImportPath, Dir string
	Module          *module // nil in Go's own library
}

type module struct {
	Path, Version, Dir string
	Main               bool
}

func (t *toolchain) linkedPackages(on target) (packages []linkedPackage, err error) {
	listing, err := t.run(on, "list", "-deps", "-json=ImportPath,Dir,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var one linkedPackage
		if err := decoder.Decode(&one); err != nil {
			return nil, err
		}
		packages = append(packages, one)
	}
	return packages, nil
}
