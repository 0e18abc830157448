// Command backend is the smallest compute backend that does real work: statistics, in plain loops. One for a device
// would keep its blocks there, and launch a kernel where this one calls summarise. It follows
// docs/plugins/backend-protocol.md, and uses none of Tensormorph's code but the kit.
package main

import (
	"encoding/binary"
	"fmt"
	"math"

	"tensormorph/sdk/plugin/kit"
)

func init() {
	kit.Register(kit.Plugin{Name: "loops", Version: "1.0", About: "Statistics in plain loops, as a start for a backend."},
		kit.Backend(serve))
}

func main() { kit.Main() }

var types = []string{"BF16", "F32"}

var description = map[string]any{
	"device": "Plain loops", "memory": 1 << 30, "largest_block": 64 << 20,
	"kernels": map[string][]string{"statistics": types, "pyramid": types},
}

type block struct {
	cols   int
	values []float32
}

// device holds the blocks that have been uploaded.
type device struct {
	blocks   map[uint32]block
	uploaded uint32
}

func (d *device) answer(asked request, body []byte) (reply, []byte) {
	switch {
	case asked.Call == "hello":
		return reply{"version": 1, "description": description}, nil
	case asked.Call == "upload" && (asked.DType == "BF16" || asked.DType == "F32"):
		d.uploaded++
		d.blocks[d.uploaded] = block{asked.Cols, decode(body, asked.Rows*asked.Cols)}
		return reply{"block": d.uploaded}, nil
	case asked.Call == "free":
		delete(d.blocks, asked.Blocks[0])
		return reply{}, nil
	case asked.Call == "summarize":
		return reply{}, summarise(d.blocks[asked.Views[0].Block], asked.Views[0], asked.Levels[0], asked.Results)
	case asked.Call == "close":
		return reply{}, nil
	}
	return reply{"error": map[string]string{"kind": "no_kernel", "cause": fmt.Sprintf("it cannot %s that", asked.Call)}}, nil
}

// decode reads F32, or BF16, which is its upper half.
func decode(data []byte, count int) []float32 {
	values := make([]float32, count)
	for i := range values {
		if len(data) == 4*count {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		} else {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		}
	}
	return values
}
