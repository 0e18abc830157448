package workspace

import (
	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
)

// The memory budgets that apply unless TMORPH_MEMORY is set.
const (
	// commandMemory suits one pass over a model, which has little use for caches. It keeps index and diff
	// under 256 MiB on any number of cores.
	commandMemory = 128 << 20
	// workbenchMemory keeps the tiles and answers that a user comes back to.
	workbenchMemory = 1 << 30

	leastMemory = 32 << 20
	mostMemory  = 1 << 50
)

// ParseMemory reads the value of TMORPH_MEMORY, such as 2GiB. An empty one gives 0.
func ParseMemory(text string) (int64, error) { return parseBudget("TMORPH_MEMORY", text) }

// ParseDeviceMemory is ParseMemory for TMORPH_DEVICE_MEMORY.
func ParseDeviceMemory(text string) (int64, error) { return parseBudget("TMORPH_DEVICE_MEMORY", text) }

func parseBudget(variable, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > mostMemory {
		return 0, fault.New(variable, "%q is not a size of memory", text).WithCure("write it as 512MiB or 2GiB")
	}
	if bytes < leastMemory {
		return 0, fault.New(variable, "%s is too little to work in", humanize.IBytes(bytes)).
			WithCure("give at least %s", humanize.IBytes(leastMemory))
	}
	return int64(bytes), nil
}

// releaseMemory gives the budget back what only this model could use.
func (m *Model) releaseMemory() {
	m.memos.close()
	m.layouts.Close()
	m.sets.memo.Close()
	if m.pair != nil {
		m.pair.divergence.Close()
	}
}
