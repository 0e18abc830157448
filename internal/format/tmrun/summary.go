package tmrun

import (
	"math"

	"tensormorph/internal/stats"
)

// Summary is the statistics that every capture has. A sum that was past float64's range is infinite.
func (c *Capture) Summary() stats.Summary {
	var numbers [StatsCount]float64
	for i, number := range c.Stats[:min(len(c.Stats), len(numbers))] {
		if numbers[i] = math.Inf(1); number != nil {
			numbers[i] = *number
		}
	}
	summary := SummaryOf(numbers)
	if math.IsInf(summary.Sum, 0) && -summary.Min > summary.Max {
		summary.Sum = math.Inf(-1)
	}
	return summary
}

// SummaryOf reads the ten numbers of a capture or a tile.
func SummaryOf(n [StatsCount]float64) stats.Summary {
	if n[0] == 0 {
		return stats.Summary{NaN: int64(n[1]), Inf: int64(n[2])}
	}
	return stats.Summary{
		Finite: int64(n[0]), NaN: int64(n[1]), Inf: int64(n[2]), Zero: int64(n[3]),
		Min: n[4], Max: n[5], Sum: n[6], SumAbs: n[7], SumSquares: n[8], SumFourths: n[9],
	}
}
