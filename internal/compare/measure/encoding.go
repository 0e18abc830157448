package measure

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/ledger"
	"tensormorph/internal/stats"
)

var format = ledger.Format[stats.Pair]{
	Version: 2,
	Table:   ledger.File{Name: "totals.tmpair", Magic: "TMPAIR TOTALS"},
	Tiles:   ledger.File{Name: "tiles.tmpair", Magic: "TMPAIR TILES"},
	Append:  appendPair,
	Decode:  decodePair,
}

// gridFrame is the only frame of a matrix.
const gridFrame = 0

// place is where the matrices of some operands are kept.
type place struct {
	*ledger.Ledger[stats.Pair]
	// operands is a hash of both sides' identities, in their order, and of the layout.
	operands xxh3.Uint128
}

func (s *Store) placeOf(o Operands) place {
	a, b := o.A.Identity(), o.B.Identity()
	// A length says where each first text ends.
	sources := fmt.Sprintf("%d %s %s", len(a.Source), a.Source, b.Source)
	keys := fmt.Sprintf("%d %s %s %d×%d", len(a.Key), a.Key, b.Key, o.Layout.Rows, o.Layout.Cols)
	return place{Ledger: s.ledgers.Of(sources), operands: xxh3.HashString128Seed(keys, xxh3.HashString(sources))}
}

func (p place) key(matrix int64) ledger.Key {
	operands := p.operands.Bytes()
	return xxh3.Hash128Seed(operands[:], uint64(matrix))
}

func appendPair(out []byte, p *stats.Pair) []byte {
	out = ledger.AppendCounts(out, p.Finite, p.NonFinite, p.NewNonFinite, p.Changed, p.Identical, p.Collapsed)
	return ledger.AppendFloats(out, p.SumAA, p.SumBB, p.SumAB, p.SumAD, p.SumD, p.SumAbsD, p.SumDD, p.SumDDDD, p.MaxAbsD)
}

func decodePair(d *ledger.Decoder, p *stats.Pair) {
	d.Counts(&p.Finite, &p.NonFinite, &p.NewNonFinite, &p.Changed, &p.Identical, &p.Collapsed)
	d.Floats(&p.SumAA, &p.SumBB, &p.SumAB, &p.SumAD, &p.SumD, &p.SumAbsD, &p.SumDD, &p.SumDDDD, &p.MaxAbsD)
}

func (g *Grid) appendTo(out []byte) []byte {
	for i := range g.Blocks {
		out = appendPair(out, &g.Blocks[i])
	}
	return out
}

func (g *Grid) decode(d *ledger.Decoder) {
	for i := range g.Blocks {
		decodePair(d, &g.Blocks[i])
	}
}
