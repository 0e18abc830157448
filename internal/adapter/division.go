package adapter

import (
	"cmp"
	"strings"

	"tensormorph/internal/model"
)

// heads is how attention is divided. What is unknown is 0.
type heads struct {
	count, kv       int64
	size, valueSize int64 // of a query or a key; of a value
	latent, rotary  int64 // in latent attention: the width of the compressed KV, and the part of a key kept out of it
	width           int64 // of all heads' output, which shapes tell even when the count is unknown
}

func (h heads) known() bool { return h.count > 0 && h.size > 0 }

// perGroup is how many heads share a KV head, or 0 if each has its own.
func (h heads) perGroup() int64 {
	if h.kv == h.count {
		return 0
	}
	return h.count / h.kv
}

const (
	unitHead   = "head"
	unitKVHead = "kv head"
)

// division is how an axis is made up: its pieces follow each other, and do so `rounds` times.
type division struct {
	pieces []piece
	rounds int64
	unit   string // what one round is, if there are several
}

// piece is a stretch of an axis. One whose label is a role becomes a part of the tensor.
type piece struct {
	label      string
	length     int64
	unit       string
	unitLength int64
	perGroup   int64
	serves     int64
}

// divider says how an axis of the given length should divide. It gives no pieces if that is unknown.
// Only heads can make it disagree with the length.
type divider func(h heads, length int64) division

func once(pieces ...piece) division { return division{pieces: pieces, rounds: 1} }

func repeated(rounds int64, unit string, pieces ...piece) division {
	return division{pieces: pieces, rounds: rounds, unit: unit}
}

func (h heads) queryPiece(label string, size int64) piece {
	return piece{label: label, length: h.count * size, unit: unitHead, unitLength: size, perGroup: h.perGroup()}
}

func (h heads) kvPiece(label string, size int64) piece {
	unit := unitKVHead
	if h.kv == h.count {
		unit = unitHead
	}
	return piece{label: label, length: h.kv * size, unit: unit, unitLength: size, serves: h.perGroup()}
}

// ifKnown makes a divider of one that needs the heads.
func ifKnown(divide func(heads) division) divider {
	return func(h heads, _ int64) division {
		if !h.known() {
			return division{}
		}
		return divide(h)
	}
}

var (
	queryHeads = ifKnown(func(h heads) division { return once(h.queryPiece("", h.size)) })
	keyHeads   = ifKnown(func(h heads) division { return once(h.kvPiece("", h.size)) })
	valueHeads = ifKnown(func(h heads) division { return once(h.kvPiece("", h.valueSize)) })
	mixedHeads = ifKnown(func(h heads) division { return once(h.queryPiece("", h.valueSize)) })

	fusedByHead = ifKnown(func(h heads) division {
		round := []piece{h.queryPiece("q", h.size), h.kvPiece("k", h.size), h.kvPiece("v", h.size)}
		for i := range round {
			round[i].length /= h.kv
		}
		return repeated(h.kv, round[1].unit, round...)
	})
	gatedQueries = ifKnown(func(h heads) division {
		return repeated(h.count, unitHead,
			piece{label: "query", length: h.size}, piece{label: "output gate", length: h.size})
	})
	latentAndRotary = ifKnown(func(h heads) division {
		return once(piece{label: "latent", length: h.latent}, piece{label: "rotary key", length: h.rotary})
	})
	expandedHeads = ifKnown(func(h heads) division {
		return repeated(h.count, unitHead,
			piece{label: "k", length: h.size - h.rotary}, piece{label: "v", length: h.valueSize})
	})
)

// fusedHeads needs no config: q is as wide as the heads' output, and k and v share the rest.
func fusedHeads(h heads, length int64) division {
	if h.known() {
		return once(h.queryPiece("q", h.size), h.kvPiece("k", h.size), h.kvPiece("v", h.valueSize))
	}
	rest := length - h.width
	if h.width == 0 || rest <= 0 || rest%2 != 0 {
		return division{}
	}
	each := rest / 2
	return once(piece{label: "q", length: h.width}, piece{label: "k", length: each}, piece{label: "v", length: each})
}

func gateThenUp(_ heads, length int64) division {
	if length == 0 || length%2 != 0 {
		return division{}
	}
	return once(piece{label: "gate", length: length / 2}, piece{label: "up", length: length / 2})
}

func gateAndUpAlternating(_ heads, length int64) division {
	if length == 0 || length%2 != 0 {
		return division{}
	}
	return repeated(length/2, "", piece{label: "gate", length: 1}, piece{label: "up", length: 1})
}

// period is the length of one round.
func (d division) period() int64 {
	var period int64
	for _, p := range d.pieces {
		period += p.length
	}
	return period
}

func (d division) contradicts(length int64) bool {
	return len(d.pieces) > 0 && d.rounds*d.period() != length
}

// axis marks the division on an axis. Rounds make one band, since a band for each piece of each would be noise.
func (d division) axis(meaning string) model.Axis {
	axis := model.Axis{Meaning: meaning}
	if d.rounds > 1 {
		labels := make([]string, len(d.pieces))
		for i, p := range d.pieces {
			labels[i] = p.label
		}
		whole := piece{label: strings.Join(labels, ", ") + " in turn", length: d.rounds * d.period()}
		if d.unit != "" {
			whole.unit, whole.unitLength = d.unit, d.period()
		}
		d = once(whole)
	}
	var start int64
	for _, p := range d.pieces {
		band := model.Band{Label: p.label, Start: start, Length: p.length, Unit: p.unit, UnitLength: p.unitLength}
		band.Serves = p.serves
		axis.Bands = append(axis.Bands, band)
		axis.HeadsPerGroup = cmp.Or(axis.HeadsPerGroup, p.perGroup)
		start += p.length
	}
	return axis
}

// gathered is the division of an axis that holds one piece's share of every round.
func (d division) gathered(p piece) division {
	if d.unit != "" && p.unit == "" {
		p.unit, p.unitLength = d.unit, p.length
	}
	if p.unit == "" {
		return division{}
	}
	p.label, p.length = "", d.rounds*p.length
	return once(p)
}
