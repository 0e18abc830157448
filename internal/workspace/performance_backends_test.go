package workspace_test

import (
	"context"
	"strings"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// idleDevice takes blocks, and then refuses to work on them.
type idleDevice struct {
	accelerator.Backend
	blocks int
}

func (*idleDevice) Describe() accelerator.Description {
	return accelerator.Description{
		Name: "gpu", Device: "Abacus", Driver: "Beads 1", Memory: 4 << 30, LargestBlock: 1 << 30,
		Kernels: map[accelerator.Operation][]tensor.DType{accelerator.Statistics: {tensor.F32}},
	}
}

func (d *idleDevice) Upload(compute.Block) (accelerator.Handle, error) {
	d.blocks++
	return accelerator.Handle(d.blocks), nil
}

func (d *idleDevice) Free(accelerator.Handle) error {
	d.blocks--
	return nil
}

func (*idleDevice) Summarise(accelerator.View, int, compute.BlockStats) error {
	return accelerator.ErrNoKernel
}

func (*idleDevice) Close() error { return nil }

func TestADeviceIsDescribedAndAClosedModelLeavesIt(t *testing.T) {
	machine, device := newMachine(t), new(idleDevice)
	start := func(context.Context) (accelerator.Backend, error) { return device, nil }
	machine.settings.Placement = placement.Options{Candidates: []placement.Candidate{{Name: "gpu", Start: start}}, Forced: "gpu"}
	w := machine.launch()
	m, err := w.Open(t.Context(), testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(normalMatrix("w", 1, 16, 32))}))
	testkit.Check(t, err)
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))

	shown, status := w.Performance().Backends[1], w.Status()
	if shown.State != "Forced" || shown.Device != "Abacus · Beads 1" || shown.Resident != 4*16*32 || shown.Budget != 1<<30 {
		t.Errorf("the device is shown as %+v", shown)
	}
	if status.Backend != "gpu" || !strings.Contains(status.BackendNote, "no exact kernel") || len(shown.Notes) != 1 {
		t.Errorf("the status has %q and %q, and the panel %q", status.Backend, status.BackendNote, shown.Notes)
	}
	testkit.Check(t, m.Close())
	if device.blocks != 0 {
		t.Errorf("%d blocks outlive their model", device.blocks)
	}
}
