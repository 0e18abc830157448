package ledger_test

import (
	"strconv"
	"testing"
)

func TestALedgerThatNobodyUsesLeavesMemoryAndIsReadAgain(t *testing.T) {
	p := start(t.TempDir())
	p.save(1)
	busy := p.Of("busy")
	for source := range 300 {
		if p.Of(strconv.Itoa(source)); p.Of("busy") != busy {
			t.Fatal("a ledger in use was let go")
		}
	}
	forgotten := p.Ledger
	if p.Ledger = p.Of("source"); p.Ledger == forgotten || !p.has(t, 1) {
		t.Errorf("it stayed in memory: %v, and has its record: %v", p.Ledger == forgotten, p.has(t, 1))
	}
}
