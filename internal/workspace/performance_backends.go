package workspace

import (
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
)

var backendStates = map[placement.State]api.Backend{
	placement.Dormant:  {State: "Starting", Meaning: "Its device is being looked for."},
	placement.Starting: {State: "Starting", Meaning: "Its device is being looked for."},
	placement.Ready:    {State: "Ready", Meaning: "It gets the steps that cost least on it."},
	placement.Absent:   {State: "Absent", Meaning: "This machine lacks its library or its device."},
	placement.Unused:   {State: "Not used", Meaning: "Its device is emulated on the CPU, so it gets work only with --backend."},
	placement.Failed:   {State: "Failed", Meaning: "The CPU does its work until the program is started again."},
}

// IsBackendForcedInVain reports whether a forced backend has had no work, and no note has said why.
func (w *Workspace) IsBackendForcedInVain() bool { return w.backend.IsForcedInVain() }

// describeBackends has the devices looked for, since whoever asks wants to know of them.
func (w *Workspace) describeBackends() []api.Backend {
	w.backend.Wake()
	backends := []api.Backend{{
		Name: w.backend.CPU().Name(), State: "Ready", Meaning: "It does every step that no device does.", Notes: []string{},
	}}
	for _, report := range w.backend.Reports() {
		backends = append(backends, describeBackend(report))
	}
	return backends
}

func describeBackend(report placement.Report) api.Backend {
	backend := backendStates[report.State]
	backend.Name, backend.Steps, backend.Notes = report.Name, report.Steps, append([]string{}, report.Notes...)
	if report.Device != "" {
		backend.Device = report.Device + " · " + report.Driver
	}
	if report.Absence != nil {
		backend.Absence = strings.TrimPrefix(report.Absence.Error(), report.Name+": ")
	}
	if report.State == placement.Ready {
		backend.Resident, backend.Budget = report.Resident, report.Budget
		if report.Forced {
			backend.State, backend.Meaning = "Forced", "It gets all the work that it has a kernel for."
		}
	}
	return backend
}

// forgetResidents takes a closed model's tensors off the devices, unless an open model has values from the same files.
func (w *Workspace) forgetResidents(closed *Model) {
	if !w.backend.HoldsAnything() {
		return
	}
	sources := map[string]bool{}
	mark := func(m *Model, isUnwanted bool) {
		for _, node := range m.Graph.Tensors() {
			sources[node.Tensor.Identity().Source] = isUnwanted
		}
	}
	mark(closed, true)
	for _, m := range w.allModels() {
		mark(m, false)
	}
	w.backend.Forget(func(name compute.Name) bool { return name.Identity.Source != "" && sources[name.Identity.Source] })
}
