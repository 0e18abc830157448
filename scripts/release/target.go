package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

type target struct {
	system, processor string
	// isStatic leaves out the GPU backends, which load their drivers through glibc. The program then runs on any Linux.
	isStatic bool
}

var targets = []target{
	{"darwin", "amd64", false},
	{"darwin", "arm64", false},
	{"linux", "amd64", false},
	{"linux", "amd64", true},
	{"linux", "arm64", false},
	{"linux", "arm64", true},
	{"windows", "amd64", false},
	{"windows", "arm64", false},
}

var host = target{system: runtime.GOOS, processor: runtime.GOARCH}

func (t target) String() string {
	if t.isStatic {
		return t.system + "-" + t.processor + "-static"
	}
	return t.system + "-" + t.processor
}

func (t target) program() string {
	if t.system == "windows" {
		return "tmorph.exe"
	}
	return "tmorph"
}

func targetNames() (names []string) {
	for _, one := range targets {
		names = append(names, one.String())
	}
	return names
}

// chooseTargets gives all of them for no names. It also takes Go's spelling, linux/amd64.
func chooseTargets(names string) ([]target, error) {
	if names == "" {
		return targets, nil
	}
	wanted := strings.Split(strings.NewReplacer("/", "-", "host", host.String()).Replace(names), ",")
	for _, name := range wanted {
		if !slices.Contains(targetNames(), name) {
			return nil, fmt.Errorf("%q is no target; choose among host, %s", name, strings.Join(targetNames(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(one target) bool { return !slices.Contains(wanted, one.String()) }), nil
}
