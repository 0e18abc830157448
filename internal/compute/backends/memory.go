package backends

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/storage"
)

// record is what is remembered of one device under one backend. It holds while the driver and the kernels stay the same.
type record struct {
	Name, Device, Driver, Kernels string
	// Failure is the first check that the device failed, and then there are no costs.
	Failure string `json:",omitempty"`
	// OnCPU are one core's costs for the same work.
	Costs, OnCPU accelerator.Costs
}

func (r record) beatsCPU() bool {
	for operation, cost := range r.Costs.Operations {
		if cost.PerUnit < r.OnCPU.Operations[operation].PerUnit {
			return true
		}
	}
	return false
}

// memory is a folder of records. One that cannot be read or written costs only the time to measure again.
type memory struct{ folder string }

func (m memory) pathOf(name, device string) string {
	return filepath.Join(m.folder, fmt.Sprintf("%s-%016x.json", name, xxh3.HashString(device)))
}

func readRecord(path string) (r record, isRead bool) {
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &r) != nil {
		return record{}, false
	}
	return r, true
}

func (m memory) all() (records []record) {
	files, _ := os.ReadDir(m.folder)
	for _, file := range files {
		if r, isRead := readRecord(filepath.Join(m.folder, file.Name())); isRead {
			records = append(records, r)
		}
	}
	return records
}

func (m memory) recall(found accelerator.Description) (r record, holds bool) {
	r, isRead := readRecord(m.pathOf(found.Name, found.Device))
	return r, isRead && r.Driver == found.Driver && r.Kernels == kernelsIdentity()
}

func (m memory) keep(r record) {
	if content, err := json.Marshal(r); err == nil {
		_ = storage.WriteDisposable(m.pathOf(r.Name, r.Device), content)
	}
}

// kernelsIdentity is that of the program's file, which holds the kernels and the code that launches them.
func kernelsIdentity() string {
	program, _ := os.Executable()
	file, err := os.Stat(program)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d bytes of %d", file.Size(), file.ModTime().UnixNano())
}

// learn remembers how a device fared, unless that was owed to the moment.
func (f *Finder) learn(ctx context.Context, found accelerator.Description, fared examination) record {
	r := record{Name: found.Name, Device: found.Device, Driver: found.Driver, Kernels: kernelsIdentity()}
	failures := fared.failures()
	if len(failures) > 0 {
		r.Failure = oneLine(failures[0])
	} else {
		onCPU, _ := measure(ctx, onCPULike(found), 0) // Only an interruption makes it fail.
		r.Costs, r.OnCPU = fared.timings.costs(), onCPU.costs()
	}
	if ctx.Err() == nil && !errors.Is(errors.Join(failures...), accelerator.ErrFull) {
		f.memory.keep(r)
	}
	return r
}
