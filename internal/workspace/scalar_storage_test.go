package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

func TestAValueSaysWhatHoldsIt(t *testing.T) {
	machine := newMachine(t)
	gpt2 := testkit.Folder(t, tinyGPT2(t, fiveTokens))
	for _, want := range []struct{ model, node, facts, view string }{
		{"demo:base", "/layer/0/attn/k/weight", "{Shape [32, 160]} {Type BF16} {Device cpu}", "{View no: stored on its own}"},
		{"demo:q4", "/layer/0/attn/k/weight", "{Shape [32, 160]} {Type MLX4} {Device cpu}", "{View no: computed"},
		{gpt2, "/layer/0/attn/k/weight", "{Device cpu}", "stored tensor, from offset 192 with strides [576, 1]}"},
	} {
		facts := fmt.Sprint(scalarOfRun(t, machine.open(want.model), want.node, api.Cell{}).Facts)
		if !strings.Contains(facts, want.facts) || !strings.Contains(facts, want.view) {
			t.Errorf("%s, want %+v", facts, want)
		}
	}
}
