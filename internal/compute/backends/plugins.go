package backends

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// pluginArgument tells a native plugin to serve its backend, and not its other traits.
const pluginArgument = "backend"

// Adopt appends the backends of plugins to the table, each under its plugin's name. It starts none.
func (f *Finder) Adopt(plugins []*plugin.Plugin) {
	for _, p := range plugins {
		if p.Manifest.Backend != nil && !slices.Contains(Names(), p.Manifest.Name) {
			f.table = append(slices.Clip(f.table), entry{name: p.Manifest.Name, plugin: p})
		}
	}
}

// Checks holds a plugin's backend, if it has one, to the conformance suite.
func Checks(p *plugin.Plugin) []check.Check {
	if p.Manifest.Backend == nil {
		return nil
	}
	conforms := func(ctx context.Context) error {
		client, err := (&Finder{deadline: usualDeadline}).startPlugin(ctx, p)
		if err != nil {
			return err
		}
		defer client.Close()
		if failures := examine(ctx, client, 0).failures(); len(failures) > 0 {
			return fault.New("", "%s", oneLine(failures[0])).WithCure("add it, and `tmorph backends --check` lists every failure")
		}
		return nil
	}
	return []check.Check{{Name: "its backend's kernels agree with float64", Run: conforms}}
}

// startPlugin stops a plugin that may not run. One that only lacks its device keeps its other traits.
func (f *Finder) startPlugin(ctx context.Context, p *plugin.Plugin) (*child.Client, error) {
	if err := p.Problem(); err != nil {
		return nil, err
	}
	if p.Program == nil {
		return nil, p.Stop("it offers a backend, which only a signed native plugin can be")
	}
	program, err := p.Program()
	if err != nil {
		return nil, err
	}
	permit := func() error {
		if err := program.Permit(); err != nil {
			return p.StopFor(err)
		}
		return p.Problem()
	}
	if err := permit(); err != nil {
		return nil, err
	}
	var client *child.Client
	end, err := program.Run(func(command *exec.Cmd) (err error) {
		client, err = child.Start(ctx, command, f.deadline)
		return err
	}, pluginArgument)
	if err != nil {
		why := fault.From(err)
		return nil, fault.New(p.Manifest.Name, "%s", why.Cause).WithCure("%s", cmp.Or(why.Cure, "tell the plugin's author"))
	}
	failed := func(why error) { _ = p.StopFor(why) } // The caller is told why in any case.
	client.Govern(declaredBy(p, client.Describe()), child.Governor{Permit: permit, Failed: failed, Ended: end})
	return client, nil
}

// declaredBy keeps of a plugin's description only what can be checked and printed.
func declaredBy(p *plugin.Plugin, given accelerator.Description) accelerator.Description {
	kept := given
	kept.Name, kept.Device = p.Manifest.Name, text.Printable(cmp.Or(given.Device, p.Manifest.Name))
	// Costs and checks hold while the driver stays the same, so another build is checked anew.
	kept.Driver = fmt.Sprintf("plugin %s (%.12s)", p.Manifest.Version, p.Hash)
	if given.Driver != "" {
		kept.Driver = text.Printable(given.Driver) + ", " + kept.Driver
	}
	kept.Kernels = map[accelerator.Operation][]tensor.DType{}
	for _, operation := range accelerator.Operations {
		for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16, tensor.F32} {
			if given.Has(operation, dtype) {
				kept.Kernels[operation] = append(kept.Kernels[operation], dtype)
			}
		}
	}
	return kept
}
