package conformance

import (
	"errors"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu/shimtest"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// metered counts what is read from a device, and refuses allocations beyond an allowance.
type metered struct {
	device.Driver
	read, allowance int
}

func (m *metered) Read(buffer device.Buffer, offset int64, into []byte) error {
	m.read += len(into)
	return m.Driver.Read(buffer, offset, into)
}

func (m *metered) Alloc(bytes int64) (device.Buffer, error) {
	if m.allowance == 0 {
		return 0, accelerator.ErrFull
	}
	m.allowance--
	return m.Driver.Alloc(bytes)
}

var sixTiles = pattern{"six tiles", 130, 260, false, weights}

func TestSummariseReadsBackOnlyWhatIsAsked(t *testing.T) {
	driver := &metered{Driver: shimtest.OpenCUDA(t), allowance: 100}
	backend, in := device.New(driver), sixTiles.in(tensor.BF16, 1)
	err := in.resident(backend, func(view accelerator.View) error {
		out := compute.BlockStats{Tiles: make([]stats.Summary, 1), ColSquares: make([]float64, in.cols)}
		return backend.Summarise(view, 2, out)
	})
	if most := 128 + 4*in.cols; err != nil || driver.read > most {
		t.Errorf("read %d bytes, where %d would do: %v", driver.read, most, err)
	}
}

func TestSummariseRecoversFromAFullDevice(t *testing.T) {
	driver := &metered{Driver: shimtest.OpenCUDA(t), allowance: 1}
	backend, in := device.New(driver), sixTiles.in(tensor.BF16, 1)
	asked, want := request{level: 2, rows: true, cols: true}, defineSummaries(in)
	err := in.resident(backend, func(view accelerator.View) error {
		// Each attempt gets one buffer further than the last.
		for refusals := range 10 {
			if err := checkRequest(backend, view, asked, want); !errors.Is(err, accelerator.ErrFull) {
				return first(err, equal("the number of refusals", refusals, device.MostBuffers))
			}
			driver.allowance = 1
		}
		return errors.New("it never found room")
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSummariseRefusesOutputsOfOtherSizes(t *testing.T) {
	backend, in := device.New(shimtest.OpenCUDA(t)), sixTiles.in(tensor.BF16, 1)
	tiles := make([]stats.Summary, 6)
	err := in.resident(backend, func(view accelerator.View) error {
		for name, err := range map[string]error{
			"too few tiles":    backend.Summarise(view, 0, compute.BlockStats{Tiles: tiles[:5]}),
			"too many tiles":   backend.Summarise(view, 1, compute.BlockStats{Tiles: tiles}),
			"a negative level": backend.Summarise(view, -1, compute.BlockStats{Tiles: tiles}),
			"too few rows":     backend.Summarise(view, 0, compute.BlockStats{Tiles: tiles, RowSquares: make([]float64, 1)}),
			"too few columns":  backend.Summarise(view, 0, compute.BlockStats{Tiles: tiles, ColSquares: make([]float64, 1)}),
		} {
			if err == nil {
				t.Errorf("%s was accepted", name)
			}
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
