package adapter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The steps of an address that are numbered.
const (
	layerStep  = "layer" + numberMark
	expertStep = "expert" + numberMark
)

const (
	endsOfModel      = "embed final_norm head "
	stepsOfModel     = endsOfModel + layerStep + " pooler classifier"
	stepsOfMLP       = "gate up down gate_up"
	stepsOfAttention = "q k v o qkv q_norm k_norm q_a q_a_norm q_b kv_a kv_a_norm kv_b k_b v_b position_bias sinks mask"
)

// stepsUnder says what may follow each step of an address, and "" what may begin one. All that reads a graph relies on it.
var stepsUnder = map[string]string{
	"":        stepsOfModel + " encoder decoder",
	"encoder": stepsOfModel,
	"decoder": stepsOfModel,
	"embed":   "token position token_type patch class conv1 conv2 norm",
	"head":    "transform norm",
	// A multi-token prediction layer has ends of its own.
	layerStep: "attn cross_attn mlp moe attn_norm cross_attn_norm mlp_norm attn_out_norm cross_attn_out_norm mlp_out_norm " +
		endsOfModel + "next_embed_norm next_hidden_norm next_merge",
	"attn":       stepsOfAttention,
	"cross_attn": stepsOfAttention,
	"mlp":        stepsOfMLP,
	"moe":        "router " + expertStep + " experts shared shared_gate",
	"router":     "correction_bias",
	expertStep:   stepsOfMLP,
	stackWord:    stepsOfMLP,
	"shared":     stepsOfMLP,
}

// stepsOf cuts "layer/#/attn" into "layer#" and "attn".
func stepsOf(address string) []string {
	return strings.Split(strings.ReplaceAll(address, "/"+numberMark, numberMark), "/")
}

// checkTarget checks the address with which the right side of a row begins.
func checkTarget(target string) error {
	fields := strings.Fields(target)
	if len(fields) == 0 {
		return errors.New("the address is empty")
	}
	steps := stepsOf(fields[0])
	for i, step := range steps {
		outer, way := "", "/"+strings.Join(steps[:i], "/")
		if i > 0 {
			outer = steps[i-1]
		}
		allowed := strings.Fields(stepsUnder[outer])
		if slices.Contains(allowed, step) {
			continue
		}
		fault, choice := "is not a role", "lies nothing that a row can name"
		if roles[step] != nil || step == layerStep || step == expertStep {
			fault = "is out of place"
		}
		if len(allowed) > 0 {
			choice = "may lie " + strings.Join(allowed, ", ")
		}
		return fmt.Errorf("%q %s: under %s %s", spelt(step), fault, spelt(way), spelt(choice))
	}
	return nil
}

// spelt undoes what stepsOf does to numbers.
func spelt(steps string) string { return strings.ReplaceAll(steps, numberMark, "/"+numberMark) }
