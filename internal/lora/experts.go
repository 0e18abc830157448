package lora

import (
	"slices"
	"strings"
)

const (
	stackModule = "experts"
	gateUpStack = "gate_up_proj"
	downStack   = "down_proj"
)

// parameterOf names the entry of target_parameters that a module's factors are for, or gives "" for a plain module.
// PEFT does not record it: it wraps the module once for each parameter, in the order in which the model declares them.
func (c *contents) parameterOf(name string) (string, error) {
	module := strings.ReplaceAll(name, nesting, "")
	depth := strings.Count(name, nesting)
	var parameters []string
	for _, target := range c.TargetParameters {
		parameter := target[strings.LastIndexByte(target, '.')+1:]
		bare := parameter == target && !strings.HasSuffix(module, stackModule)
		if !bare && strings.HasSuffix("."+module+"."+parameter, "."+target) && !slices.Contains(parameters, parameter) {
			parameters = append(parameters, parameter)
		}
	}
	// In every model, the down projection is declared last, so its wrapper is the outermost.
	slices.SortFunc(parameters, func(a, b string) int { return firstIf(a == downStack, b == downStack) })
	ordered := len(parameters) == 1 || (len(parameters) == 2 && parameters[0] == downStack)
	switch {
	case len(parameters) == 0 && depth == 0:
		return "", nil
	case !ordered || depth >= len(parameters):
		return "", c.refuse("it cannot be told which of the target_parameters %q is for", name).WithCure(mergeElsewhere)
	}
	return module + "." + parameters[depth], nil
}

// orientStacks undoes a habit of some versions of PEFT, which take the middle axis of any stack for its input.
// The hidden size tells: it is what gate_up reads and what down writes. One verdict holds for the whole adapter.
func (c *contents) orientStacks(hidden int64) {
	stacks := slices.DeleteFunc(slices.Clone(c.changes), func(change *change) bool { return !change.stacked })
	if c.mlx || len(stacks) == 0 {
		return
	}
	if hidden == 0 {
		hidden = hiddenSizeOf(stacks)
	}
	telling := slices.IndexFunc(stacks, func(s *change) bool { return (s.ins == hidden) != (s.outs == hidden) })
	if telling < 0 {
		if hidden != 0 {
			c.warn(c.refuse("the shape of %q does not show which axis is its input, so A's is taken", stacks[0].target).
				WithCure("if an early version of PEFT made it, %s", mergeElsewhere))
		}
		return
	}
	if sample := stacks[telling]; (sample.outs == hidden) != strings.HasSuffix(sample.target, downStack) {
		for _, stack := range stacks {
			stack.transpose()
		}
	}
}

// hiddenSizeOf finds the size that gate_up and down share, beside the one that gate_up has twice. It is 0 without both.
func hiddenSizeOf(stacks []*change) int64 {
	find := func(name string) int {
		return slices.IndexFunc(stacks, func(s *change) bool { return strings.HasSuffix(s.target, name) })
	}
	gateUp, down := find(gateUpStack), find(downStack)
	switch {
	case gateUp < 0 || down < 0:
		return 0
	case stacks[gateUp].outs == 2*stacks[down].ins && stacks[gateUp].ins == stacks[down].outs:
		return stacks[gateUp].ins
	}
	return stacks[gateUp].outs
}
