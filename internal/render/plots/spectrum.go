package plots

import (
	"fmt"
	"math"
	"sort"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
)

// Spectrum draws singular values against those of a random matrix, and their cumulative energy.
func Spectrum(spectrum *api.Spectrum, upright render.Axis, isRankLog bool) render.Drawing {
	if len(spectrum.Values) == 0 || spectrum.Values[0] == 0 {
		return render.Sentence("Every singular value is 0.")
	}
	values := render.Series{Label: "Singular values", Y: spectrum.Values}
	if spectrum.Estimate {
		values.Label += ", estimated"
	}
	energy := render.Series{Label: "Sum of σ² up to this rank, of all σ²"}
	var sum float64
	for i, value := range spectrum.Values {
		sum += value * value
		values.X, energy.Y = append(values.X, float64(i+1)), append(energy.Y, min(sum/spectrum.Energy, 1))
	}
	energy.X = values.X
	random := render.Series{Label: "Random matrix of the same RMS", Stroke: render.Reference, X: values.X, Y: randomSpectrum(spectrum)}
	ranks := render.Axis{Title: "Rank", Whole: true, FromZero: true}
	if isRankLog {
		ranks.Title, ranks.Spacing = "Rank, log scale", render.Log
	}
	return render.Charts{
		{X: ranks, Y: upright, Series: []render.Series{values, random}},
		{X: ranks, Y: render.Axis{Title: "Cumulative energy", Percent: true, FromZero: true}, Series: []render.Series{energy}},
	}
}

// randomSpectrum is where Marchenko and Pastur's law puts the singular values of independent entries with the same energy.
func randomSpectrum(spectrum *api.Spectrum) []float64 {
	short, long := float64(min(spectrum.Rows, spectrum.Cols)), float64(max(spectrum.Rows, spectrum.Cols))
	root := math.Sqrt(short / long)
	// Along σ² = 1 + root² + 2·root·cos θ, the density is proportional to sin² θ ÷ σ², which is smooth.
	const steps = 4096
	squareAt := func(step float64) float64 { return 1 + root*root + 2*root*math.Cos(math.Pi*step/steps) }
	above := make([]float64, steps+1)
	for step := range steps {
		middle := float64(step) + 0.5
		sin := math.Sin(math.Pi * middle / steps)
		above[step+1] = above[step] + sin*sin/squareAt(middle)
	}
	expected := make([]float64, len(spectrum.Values))
	for i := range expected {
		wanted := (float64(i) + 0.5) / short * above[steps]
		step := sort.SearchFloat64s(above, wanted)
		within := (above[step] - wanted) / (above[step] - above[step-1])
		expected[i] = math.Sqrt(squareAt(float64(step)-within) * spectrum.Energy / short)
	}
	return expected
}

// SpectrumNotes give the figures of a spectrum, and say how far it can be trusted.
func SpectrumNotes(spectrum *api.Spectrum) (notes []string) {
	for _, figure := range spectrum.Figures {
		if declared, found := metric.Find(figure.ID); found && figure.Value != nil {
			notes = append(notes, declared.Label+" "+figure.Text+".")
		}
	}
	listed, all := int64(len(spectrum.Values)), min(spectrum.Rows, spectrum.Cols)
	if listed < all {
		notes = append(notes, fmt.Sprintf("These are the largest %s of %s.", humanize.Comma(listed), humanize.Comma(all)))
	}
	if listed > 0 && spectrum.Values[listed-1] < spectrum.NoiseFloor {
		notes = append(notes, "Values under "+render.Number(spectrum.NoiseFloor)+" may be only rounding.")
	}
	if spectrum.NonFinite > 0 {
		notes = append(notes, humanize.Comma(spectrum.NonFinite)+" NaN or Inf were taken as 0.")
	}
	return notes
}
