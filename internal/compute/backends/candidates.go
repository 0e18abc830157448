package backends

import (
	"context"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
)

// All offers every backend, for a process that lasts. The first start of a device checks and measures it, which takes
// some seconds. The children end with ctx.
func (f *Finder) All(ctx context.Context) []placement.Candidate {
	return f.candidates(ctx, func(string) bool { return true })
}

// Promising offers only the backends that are remembered to beat the CPU at something, for a single command.
func (f *Finder) Promising(ctx context.Context) []placement.Candidate {
	records := f.memory.all()
	return f.candidates(ctx, func(name string) bool {
		return slices.ContainsFunc(records, func(r record) bool { return r.Name == name && r.beatsCPU() })
	})
}

// Started offers a backend that is already running.
func Started(name string, backend accelerator.Backend) placement.Candidate {
	return placement.Candidate{Name: name, Start: func(context.Context) (accelerator.Backend, error) { return backend, nil }}
}

// candidates start one after another, so that they do not disturb each other's measurement, and so that a GPU goes to
// the first that can drive it.
func (f *Finder) candidates(ctx context.Context, isWanted func(name string) bool) (offered []placement.Candidate) {
	for _, one := range f.table {
		if one.sameAs != "" || !isWanted(one.name) {
			continue
		}
		preferred := offered
		var once sync.Once
		var backend accelerator.Backend
		var err error
		start := func(engine context.Context) (accelerator.Backend, error) {
			once.Do(func() { backend, err = f.startUnasked(either(ctx, engine), one, driversOf(engine, preferred)) })
			return backend, err
		}
		offered = append(offered, placement.Candidate{Name: one.name, Start: start})
	}
	return offered
}

// either ends when one of two contexts does.
func either(a, b context.Context) context.Context {
	joined, end := context.WithCancel(a)
	context.AfterFunc(b, end)
	return joined
}

// driversOf waits for some candidates, and describes those that have started.
func driversOf(ctx context.Context, candidates []placement.Candidate) (started []accelerator.Description) {
	for _, candidate := range candidates {
		if backend, err := candidate.Start(ctx); err == nil {
			started = append(started, backend.Describe())
		}
	}
	return started
}

func (f *Finder) startUnasked(ctx context.Context, one entry, others []accelerator.Description) (accelerator.Backend, error) {
	if one.plugin != nil {
		others = nil // It may have been added for a better kernel on a GPU that another drives, so costs decide.
	}
	client, err := f.Start(ctx, one.name)
	if err != nil {
		return nil, err
	}
	if err := f.admit(ctx, client, others); err != nil {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}

// admit gives a backend its costs, without which it gets no work, if it has passed the checks on this machine.
func (f *Finder) admit(ctx context.Context, client *child.Client, others []accelerator.Description) error {
	found := client.Describe()
	if found.Software {
		return nil
	}
	for _, other := range others {
		// Vulkan's drivers may add their own name to the GPU's.
		if strings.HasPrefix(found.Device, other.Device) {
			return fault.New(found.Name, "%s drives the same GPU", other.Name).WithCure("force it with --backend %s", found.Name)
		}
	}
	known, isKnown := f.memory.recall(found)
	if !isKnown {
		known = f.learn(ctx, found, examine(ctx, client, 0))
	}
	if known.Failure != "" {
		return fault.New(found.Name, "it failed a check (%s)", known.Failure).WithCure("see `tmorph backends --check`")
	}
	client.SetCosts(known.Costs)
	return nil
}
