// Package lora reads the low-rank adapters of PEFT and mlx-lm, alone or merged into a base model.
package lora

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
)

// ConfigFile lies beside an adapter's weights.
const ConfigFile = "adapter_config.json"

// Adapter is an adapter's checkpoint.
type Adapter struct {
	Name    string // for messages
	Tensors []format.Named
	Config  []byte // valid JSON in UTF-8, or nil if ConfigFile is absent
}

// Alone returns the adapter's tensors, and a derived one for each change that they describe. A checkpoint without
// low-rank factors comes back as it is.
func Alone(adapter Adapter) ([]format.Named, []format.Finding) {
	if !slices.ContainsFunc(adapter.Tensors, isFactor) {
		return adapter.Tensors, nil
	}
	c, err := read(adapter, 0)
	if err != nil {
		problem := *fault.From(err)
		problem.Cause += ", so no ΔW is shown"
		return adapter.Tensors, []format.Finding{{Severity: format.Warning, Fault: &problem}}
	}
	tensors := slices.Clone(adapter.Tensors)
	positions := positionsOf(tensors)
	for _, change := range c.changes {
		if change.isBias() {
			continue
		}
		module := change.prefix + strings.TrimSuffix(change.target, weightSuffix)
		if change.stacked && !c.mlx {
			// PEFT names the factors of every stack after the module that holds them all.
			tensors[positions[change.storedA.Name]].ReadAs = module + ".lora_A.weight"
			tensors[positions[change.storedB.Name]].ReadAs = module + ".lora_B.weight"
		}
		name := module + "." + deltaRole
		if _, taken := positions[name]; !taken {
			positions[name] = len(tensors)
			tensors = append(tensors, change.derived(name, c.FanInFanOut))
		}
	}
	return tensors, c.findings
}

// derived is ΔW, in the shape of the weight that the adapter was trained on.
func (c *change) derived(name string, fanInFanOut bool) format.Named {
	inOut := fanInFanOut && !c.embedding && len(c.window) == 0
	grid := grid{matrices: c.matrices, outs: c.outs, ins: c.ins, inOut: inOut || c.embedding}
	sum := newSum(grid)
	for matrix := range c.matrices {
		sum.add(patch{change: c, from: whole(c.outs, matrix), to: whole(c.outs, matrix)})
	}
	notes := []format.Note{c.note()}
	if c.magnitude != nil {
		notes = append(notes, format.Note{Label: "DoRA", Text: "merging also rescales each output, which ΔW leaves out"})
	}
	delta := sum.delta(c.shape(grid.inOut), sum.planes())
	return format.Named{Name: name, Tensor: delta, Derived: true, InOut: inOut, Notes: notes}
}

func (c *change) note() format.Note {
	label, text := "LoRA", fmt.Sprintf("rank %d, alpha %g, scale %.6g", c.rank, c.alpha, c.scale)
	if c.alpha == 0 {
		text = fmt.Sprintf("rank %d, scale %.6g", c.rank, c.scale)
	}
	if c.magnitude != nil {
		label = "LoRA with DoRA"
	}
	return format.Note{Label: label, Text: text}
}

func positionsOf(tensors []format.Named) map[string]int {
	positions := make(map[string]int, len(tensors))
	for i, named := range tensors {
		positions[named.Name] = i
	}
	return positions
}
