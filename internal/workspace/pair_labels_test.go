package workspace

import (
	"testing"

	"tensormorph/internal/checkpoint"
)

func TestTheSidesOfAPairAreToldApart(t *testing.T) {
	cases := []struct{ refA, commitA, refB, commitB, wantA, wantB string }{
		{"/runs/lr1/final", "", "/runs/lr2/final", "", "lr1/final", "lr2/final"},
		{"git:/final@1", "1111111aaa", "git:/final@2", "2222222bbb", "final@1111111", "final@2222222"},
		{"git:/final@1", "1111111aaa", "/final", "", "final@1111111", "final"},
		{"/runs/final", "", "/runs/final", "", "final", "final"},
	}
	for _, c := range cases {
		a := &Model{Checkpoint: &checkpoint.Checkpoint{Label: "final", Ref: c.refA, Commit: c.commitA}}
		b := &Model{Checkpoint: &checkpoint.Checkpoint{Label: "final", Ref: c.refB, Commit: c.commitB}}
		if tellApart(a, b); a.Label != c.wantA || b.Label != c.wantB {
			t.Errorf("%s and %s are called %q and %q, want %q and %q", c.refA, c.refB, a.Label, b.Label, c.wantA, c.wantB)
		}
	}
}
