package align

import (
	"strings"
	"testing"
)

func TestTheOnlyTensorsOfTwoFilesAreMatched(t *testing.T) {
	before := shapes{"before": {3, 4}}.side()
	wantMatch(t, aligned(t, before, shapes{"after": {3, 4}}.side()), "before", "identical after: as the only tensor of each")
	wantCounts(t, aligned(t, before, shapes{"after": {3, 4}, "other": {5}}.side()), map[Status]int{OnlyInA: 1, OnlyInB: 2})
}

func TestAnAdapterOnOneSide(t *testing.T) {
	base, merged := llama(1, 4, 10).side(), llama(1, 4, 10).side()
	bare := shapes{"base_model.model.model.layers.0.self_attn.q_proj.lora_A.weight": {2, 4}}.side()
	base.Config = map[string]any{"hidden_size": 4.0}
	merged.Config = map[string]any{"hidden_size": 4.0, "adapter": map[string]any{"r": 2.0, "inference_mode": true}}
	bare.Config = map[string]any{"adapter": merged.Config["adapter"]}
	if got := aligned(t, base, merged).Config; len(got) != 1 || got[0].Key != "adapter.r" {
		t.Errorf("the configs differ in %v", got)
	}
	if got := aligned(t, base, bare).Unrelated; !strings.Contains(got, "BASE+ADAPTER") {
		t.Errorf("a bare adapter gives %q", got)
	}
}

func TestARenamedHeadIsProposedAndNotTakenForTied(t *testing.T) {
	usual, renamed := llama(1, 4, 10).with(shapes{"lm_head.weight": {10, 4}}).side(), llama(1, 4, 10).with(shapes{"my_head.w": {10, 4}}).side()
	for _, alignment := range []*Alignment{aligned(t, usual, renamed), aligned(t, renamed, usual)} {
		wantCounts(t, alignment, map[Status]int{Identical: 11, OnlyInA: 1, OnlyInB: 1})
		if got := alignment.Proposals; len(got) != 1 || !strings.Contains(got[0].Reason, "tied") {
			t.Errorf("the proposals are %v", got)
		}
	}
}
