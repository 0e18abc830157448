package index

import (
	"encoding/binary"
	"math"
	"math/big"

	"tensormorph/internal/ledger"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

var format = ledger.Format[stats.Profile]{
	Version: 2,
	Table:   ledger.File{Name: "index.tmidx", Magic: "TMIDX"},
	Tiles:   ledger.File{Name: "index.tmtiles", Magic: "TMTILES"},
	Append:  appendProfile,
	Decode:  decodeProfile,
}

// A matrix's frames in the .tmtiles are its norms, then its levels from the finest.
const normsFrame, firstLevelFrame = 0, 1

// fewBlocks are read and merged in less time than a request takes, so the levels above them are not kept.
const fewBlocks = 256

func lastKeptLevel(layout tensor.Layout) int {
	level := FinestLevel(layout)
	for blocksAlong(layout.Rows, level)*blocksAlong(layout.Cols, level) > fewBlocks {
		level++
	}
	return level
}

func (s *scanned) frames() []func([]byte) []byte {
	unit := s.profile.AbsMax()
	if unit == 0 {
		unit = 1
	}
	frames := []func([]byte) []byte{func(out []byte) []byte { return appendNorms(out, s.norms, unit) }}
	for _, grid := range s.levels {
		if frames = append(frames, grid.appendTo); len(grid.Blocks) <= fewBlocks {
			break
		}
	}
	return frames
}

func appendSummary(out []byte, s *stats.Summary) []byte {
	out = ledger.AppendCounts(out, s.Finite, s.NaN, s.Inf, s.Zero)
	out = ledger.AppendFloats(out, s.Min, s.Max, s.Sum, s.SumAbs, s.SumSquares, s.SumFourths)
	out = binary.AppendVarint(out, int64(s.Octaves.Top))
	return ledger.AppendCounts(out, s.Octaves.Counts[:]...)
}

func decodeSummary(d *ledger.Decoder, s *stats.Summary) {
	d.Counts(&s.Finite, &s.NaN, &s.Inf, &s.Zero)
	d.Floats(&s.Min, &s.Max, &s.Sum, &s.SumAbs, &s.SumSquares, &s.SumFourths)
	s.Octaves.Top = int(d.Signed())
	for bin := range s.Octaves.Counts {
		d.Counts(&s.Octaves.Counts[bin])
	}
	if !isPossible(s) {
		d.Reject()
	}
}

// isPossible guards what later arithmetic relies on, since a published index may hold anything.
func isPossible(s *stats.Summary) bool {
	const mostValues, widestExponent = 1 << 56, 1100
	isCount := func(count, most int64) bool { return count >= 0 && count <= most }
	unbinned := s.Finite - s.Zero
	for _, count := range s.Octaves.Counts {
		if !isCount(count, unbinned) {
			return false
		}
		unbinned -= count
	}
	return isCount(s.Finite, mostValues) && isCount(s.NaN, mostValues) && isCount(s.Inf, mostValues) &&
		isCount(s.Zero, s.Finite) && stats.IsFinite(s.Min) && stats.IsFinite(s.Max) && s.Min <= s.Max &&
		s.Octaves.Top >= -widestExponent && s.Octaves.Top <= widestExponent
}

func appendProfile(out []byte, p *stats.Profile) []byte {
	out = ledger.AppendFloats(appendSummary(out, &p.Summary), p.RowNormRatio, p.ColNormRatio)
	for _, exact := range [...]*big.Int{p.ExactMin, p.ExactMax} {
		digits := ""
		if exact != nil {
			digits = exact.String()
		}
		out = append(append(out, byte(len(digits))), digits...)
	}
	return out
}

func decodeProfile(d *ledger.Decoder, p *stats.Profile) {
	decodeSummary(d, &p.Summary)
	d.Floats(&p.RowNormRatio, &p.ColNormRatio)
	for _, exact := range [...]**big.Int{&p.ExactMin, &p.ExactMax} {
		if length := d.Bytes(1)[0]; length > 0 {
			*exact, _ = new(big.Int).SetString(string(d.Bytes(int(length))), 10)
		}
	}
	if (p.ExactMin == nil) != (p.ExactMax == nil) {
		d.Reject()
	}
}

func (g *Grid) appendTo(out []byte) []byte {
	for i := range g.Blocks {
		out = appendSummary(out, &g.Blocks[i])
	}
	return out
}

func (g *Grid) decode(d *ledger.Decoder) {
	for i := range g.Blocks {
		decodeSummary(d, &g.Blocks[i])
	}
}

// appendNorms writes float32 multiples of unit, so that float64 norms of any size fit.
func appendNorms(out []byte, norms Norms, unit float64) []byte {
	out = ledger.AppendFloats(out, unit)
	for _, axis := range [][]float64{norms.Rows, norms.Cols} {
		for _, norm := range axis {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(norm/unit)))
		}
	}
	return out
}

func (n Norms) decode(d *ledger.Decoder) {
	var unit float64
	d.Floats(&unit)
	for _, axis := range [][]float64{n.Rows, n.Cols} {
		for i := range axis {
			axis[i] = unit * float64(math.Float32frombits(binary.LittleEndian.Uint32(d.Bytes(4))))
		}
	}
}
