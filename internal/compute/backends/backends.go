// Package backends knows every backend by name. It starts each in a child process, checks and measures it, and
// remembers what it costs. Nothing here runs, and no library is loaded, until a backend is wanted.
package backends

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/compute/cuda"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/hip"
	"tensormorph/internal/compute/wgpu"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
)

const (
	// CPU is the backend that every machine has. It runs in the program's own process.
	CPU = "cpu"
	// ChildCommand and a backend's name are the arguments with which the program must call Serve.
	ChildCommand = "__backend"

	deadlineVariable = "TMORPH_BACKEND_TIMEOUT"
	// usualDeadline leaves time for a driver to wake a GPU, and to compile a kernel on a busy machine.
	usualDeadline = 2 * time.Minute
)

// entry is a backend that runs in a child.
type entry struct {
	name string
	open func() (device.Driver, error)
	// sameAs names the entry of which this is only another name, where it is available.
	sameAs string
	// plugin is nil for a built-in one.
	plugin *plugin.Plugin
}

// table has first the backend that is preferred where several drive one GPU.
var table = []entry{
	{name: cuda.Name, open: cuda.Open},
	{name: hip.Name, open: hip.Open},
	{name: "wgpu", open: wgpu.Open},
	{name: "metal", open: openMetal, sameAs: "wgpu"},
}

func openMetal() (device.Driver, error) {
	if runtime.GOOS != "darwin" {
		return nil, fault.New("", "only macOS has Metal").WithCure("use wgpu, which runs the same kernels on Vulkan and Direct3D 12")
	}
	return wgpu.Open()
}

// Names lists the built-in backends, whether or not this machine has them.
func Names() []string { return namesIn(table) }

func namesIn(table []entry) []string {
	names := []string{CPU}
	for _, one := range table {
		names = append(names, one.name)
	}
	return names
}

func find(table []entry, name string) (entry, error) {
	at := slices.IndexFunc(table, func(one entry) bool { return one.name == name })
	if at < 0 {
		return entry{}, fault.New(name, "there is no such backend").WithCure("choose one of %s", strings.Join(namesIn(table), ", "))
	}
	return table[at], nil
}

// Serve is the whole work of a child.
func Serve(name string) error {
	return child.Serve(func() (accelerator.Backend, error) {
		chosen, err := find(table, name)
		if err != nil {
			return nil, err
		}
		driver, err := chosen.open()
		if err != nil {
			return nil, err
		}
		return device.New(driver), nil
	})
}

// Finder starts backends as children: of this same program, or of a plugin's.
type Finder struct {
	table    []entry
	memory   memory
	deadline time.Duration
}

// NewFinder remembers costs in a folder, which it makes when it first has some.
func NewFinder(folder string, getenv func(string) string) (*Finder, error) {
	f := &Finder{table: table, memory: memory{folder}, deadline: usualDeadline}
	if chosen := getenv(deadlineVariable); chosen != "" {
		var err error
		if f.deadline, err = time.ParseDuration(chosen); err != nil || f.deadline <= 0 {
			return nil, fault.New(deadlineVariable, "%q is not a time", chosen).WithCure("write it as 30s or 5m")
		}
	}
	return f, nil
}

// Start returns a backend other than the CPU, which lives until it is closed or ctx ends. Its error says why the
// backend is absent, and what to do.
func (f *Finder) Start(ctx context.Context, name string) (*child.Client, error) {
	chosen, err := find(f.table, name)
	if err != nil {
		return nil, err
	}
	if chosen.plugin != nil {
		return f.startPlugin(ctx, chosen.plugin)
	}
	program, err := os.Executable()
	if err != nil {
		return nil, absent(name, err)
	}
	client, err := child.Start(ctx, exec.Command(program, ChildCommand, name), f.deadline)
	if err != nil {
		return nil, absent(name, err)
	}
	return client, nil
}

func absent(name string, err error) error {
	why := *fault.From(err)
	if why.Subject = name; why.Cure == "" {
		why.Cure = "update the GPU's driver, or use another backend"
	}
	return &why
}
