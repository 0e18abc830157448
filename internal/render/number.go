package render

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Number writes a value to three significant digits, as the workbench does.
func Number(value float64) string { return spell(value, 3) }

func spell(value float64, digits int) string {
	written := "0"
	switch short := rounded(value, digits); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		written = strings.TrimPrefix(strconv.FormatFloat(value, 'g', -1, 64), "+")
	case math.Abs(short) >= 1e-3 && math.Abs(short) < 1e6:
		written = humanize.Commaf(short)
	case short != 0:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', digits-1, 64), "e")
		power, _ := strconv.Atoi(exponent) // FormatFloat wrote it
		written = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".") + "e" + strconv.Itoa(power)
	}
	return strings.ReplaceAll(written, "-", "−")
}

// rounded keeps so many significant digits, unless that would overflow.
func rounded(value float64, digits int) float64 {
	short, err := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	if err != nil {
		return value
	}
	return short
}

func percent(share float64) string { return spell(100*share, 6) + "%" }

// roundStep is the smallest of …, 0.5, 1, 2, 5, 10, … that is at least so large.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func clamp(value, low, high float64) float64 { return min(max(value, low), high) }
