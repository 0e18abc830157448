package placement

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// State is how far a backend has come.
type State string

// A backend is Dormant until it is worth starting, and Unused if its device is emulated and it is not forced.
const (
	Dormant  State = "dormant"
	Starting State = "starting"
	Ready    State = "ready"
	Absent   State = "absent"
	Unused   State = "unused"
	Failed   State = "failed"
)

func (s State) mayWork() bool { return s == Dormant || s == Starting || s == Ready }

// Report is a backend at one moment.
type Report struct {
	Name, Device, Driver string
	State                State
	Forced               bool
	Resident, Budget     int64
	Steps                int64
	// Notes say why the CPU did work in its place, oldest first.
	Notes []string
	// Absence is why an absent one did not start.
	Absence error
}

// Reports describes the candidates.
func (e *Engine) Reports() []Report {
	e.mu.Lock()
	defer e.mu.Unlock()
	reports := make([]Report, len(e.devices))
	for i, d := range e.devices {
		reports[i] = Report{
			Name: d.Name, Device: d.description.Device, Driver: d.description.Driver, State: d.state,
			Forced: e.isForced(), Resident: d.shelf.bytes, Budget: d.budget,
			Steps: d.steps, Notes: slices.Clone(d.notes), Absence: d.absence,
		}
	}
	return reports
}

// Name is that of the backend in use: the forced one, or the working device that has done most, or the CPU.
func (e *Engine) Name() string {
	name, most := e.cpu.Name(), int64(0)
	for _, report := range e.Reports() {
		if report.State == Ready && (report.Forced || report.Steps > most) {
			name, most = report.Name, report.Steps
		}
	}
	return name
}

// LatestNote is the last reason why the CPU did a device's work, or empty.
func (e *Engine) LatestNote() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.latestNote
}

// note tells the step's job why the CPU does its work, and the user too if that is news.
func (e *Engine) note(ctx context.Context, d *device, note string) {
	schedule.ReportNote(ctx, note)
	e.mu.Lock()
	isNews := !slices.Contains(d.notes, note)
	if isNews {
		d.notes, e.latestNote = append(d.notes, note), note
	}
	e.mu.Unlock()
	if isNews && e.options.Notify != nil {
		e.options.Notify(note)
	}
}

// NoteCPUOnly says, if a backend is forced, that it does not get some work, such as "the values of morphs".
func (e *Engine) NoteCPUOnly(ctx context.Context, work string) {
	if e != nil && e.isForced() && len(e.devices) > 0 {
		e.note(ctx, e.devices[0], fmt.Sprintf("the CPU, not %s, computes %s", e.options.Forced, work))
	}
}

// IsForcedInVain reports whether the forced backend has done nothing, and no note says why.
func (e *Engine) IsForcedInVain() bool {
	return e.isForced() && !e.HasUsedDevice() && e.LatestNote() == ""
}

// Holders names the backends whose devices have some of a tensor's values.
func (e *Engine) Holders(identity tensor.Identity) (names []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, d := range e.devices {
		for name := range d.shelf.byName {
			if name.Identity == identity {
				names = append(names, d.Name)
				break
			}
		}
	}
	return names
}

// HoldsAnything reports whether any piece is resident.
func (e *Engine) HoldsAnything() bool {
	return slices.ContainsFunc(e.Reports(), func(report Report) bool { return report.Resident > 0 })
}

// HasUsedDevice reports whether any result so far has come from a device.
func (e *Engine) HasUsedDevice() bool {
	return slices.ContainsFunc(e.Reports(), func(report Report) bool { return report.Steps > 0 })
}
