package workspace

import (
	"cmp"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/lineup"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
)

// wholeRange asks a histogram for all the values.
const wholeRange = "all"

// pictureChoices is what a request's words come to.
type pictureChoices struct {
	render.Options
	spacing render.Spacing
	limits  *render.Range
}

// CheckPicture finds the mistakes in a request that show without a model.
func CheckPicture(request api.PictureRequest) error {
	_, err := pictureChoicesOf(request)
	return err
}

// PictureWords are what each field of a request may be, beside the shadings of plugins.
type PictureWords struct{ Views, Formats, Themes, Scales, Shadings, Over, Kinds []string }

// KnownPictureWords lists them in the order that they are shown.
func KnownPictureWords() PictureWords {
	words := PictureWords{
		Formats: []string{string(render.PNG), string(render.SVG)},
		Themes:  []string{"dark", "light"},
		Scales:  []string{string(render.Linear), string(render.Log), string(render.Symlog)},
		Over:    []string{lineup.OverLayers, lineup.OverExperts},
		Kinds:   []string{lineup.OnlyMatrices, lineup.OnlyVectors, lineup.EveryTensor},
	}
	for _, view := range pictureViews {
		words.Views = append(words.Views, view.name)
	}
	for _, shading := range pictureShadings {
		words.Shadings = append(words.Shadings, shading.name)
	}
	return words
}

func pictureChoicesOf(request api.PictureRequest) (choices pictureChoices, err error) {
	known := KnownPictureWords()
	if metric.IsOfPlugin(request.Shading) {
		known.Shadings = append(known.Shadings, request.Shading) // the workspace knows which are installed
	}
	choices.Format, choices.spacing = render.Format(request.Format), render.Spacing(request.Scale)
	choices.Theme = render.Dark
	if request.Theme == "light" {
		choices.Theme = render.Light
	}
	var badSize, badRange error
	choices.Size, badSize = plots.ParseSize(request.Size)
	if request.Range != wholeRange || request.View != "histogram" {
		choices.limits, badRange = plots.ParseRange(request.Range)
	}
	if request.Rank < 0 || request.Top < 0 || !(request.Threshold >= 0) || math.IsInf(request.Threshold, 0) {
		err = fault.New("", "a rank, a count or a threshold is negative or not finite").WithCure("give one above zero")
	}
	return choices, cmp.Or(
		checkChoice("view", request.View, known.Views...),
		checkChoice("format of pictures", request.Format, known.Formats...),
		checkChoice("theme", request.Theme, known.Themes...),
		checkChoice("scale", request.Scale, known.Scales...),
		checkChoice("shading", request.Shading, known.Shadings...),
		badSize, badRange, err,
	)
}

func checkChoice(kind, chosen string, known ...string) error {
	if chosen == "" || slices.Contains(known, chosen) {
		return nil
	}
	return fault.New(chosen, "no such %s", kind).WithCure("use %s", english.WordSeries(known, "or"))
}
