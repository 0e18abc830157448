package workspace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
	"tensormorph/internal/tensor"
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
		Over:    []string{overLayers, overExperts},
		Kinds:   []string{onlyMatrices, onlyVectors, everyTensor},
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
	choices.Size, badSize = parseSize(request.Size)
	if request.Range != wholeRange || request.View != "histogram" {
		choices.limits, badRange = parseRange(request.Range)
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
	last := len(known) - 1
	return fault.New(chosen, "no such %s", kind).WithCure("use %s or %s", strings.Join(known[:last], ", "), known[last])
}

func parseSize(written string) (render.Size, error) {
	if written == "" {
		return render.Size{}, nil
	}
	first, second, _ := strings.Cut(strings.ToLower(written), "x")
	width, badWidth := strconv.Atoi(first)
	height, badHeight := strconv.Atoi(second)
	if badWidth != nil || badHeight != nil || min(width, height) < render.LeastSide || max(width, height) > render.MostSide {
		return render.Size{}, fault.New(written, "this is no size of a picture").
			WithCure("write WIDTHxHEIGHT, each from %d to %d pixels, as in 1600x1000", render.LeastSide, render.MostSide)
	}
	return render.Size{Width: width, Height: height}, nil
}

func parseRange(written string) (*render.Range, error) {
	if written == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(written, ",")
	low, badLow := strconv.ParseFloat(strings.TrimSpace(first), 64)
	high, badHigh := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if badLow != nil || badHigh != nil || !(low < high) || math.IsInf(low, 0) || math.IsInf(high, 0) {
		return nil, fault.New(written, "this is no range").WithCure("write two finite numbers, the lower first, as in -0.1,0.1")
	}
	return &render.Range{Low: low, High: high}, nil
}

// run is consecutive matrices, rows or columns.
type run struct{ first, count int64 }

// parseRun reads a number or FROM:TO as NumPy does. Nothing stands for the whole length.
func parseRun(written string, length int64, things string) (run, error) {
	if written == "" {
		return run{0, length}, nil
	}
	isValid := true
	place := func(number string, absent int64) int64 {
		value, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if number == "" {
			return absent
		}
		isValid = isValid && err == nil
		if value < 0 {
			return value + length
		}
		return value
	}
	from, to, isSlice := strings.Cut(written, ":")
	first := place(from, 0)
	end := min(first+1, length)
	if isSlice {
		first, end = max(first, 0), min(place(to, length), length)
	}
	if !isValid || first < 0 || first >= end {
		return run{}, fault.New(written, "this names no %s among %d", things, length).
			WithCure("write a number from 0 to %d, or FROM:TO", length-1)
	}
	return run{first, end - first}, nil
}

// describe is empty for a run of the whole length.
func (r run) describe(length int64, one, several string) string {
	switch r.count {
	case length:
		return ""
	case 1:
		return fmt.Sprintf("%s %d", one, r.first)
	}
	return fmt.Sprintf("%s %d to %d", several, r.first, r.first+r.count-1)
}

// crop is the part of a layout that a request keeps to.
type crop struct {
	layout               tensor.Layout
	matrices, rows, cols run
}

func cropOf(request api.PictureRequest, layout tensor.Layout) (crop, error) {
	matrices, badMatrices := parseRun(request.Matrix, layout.Matrices, "matrices")
	rows, badRows := parseRun(request.Rows, layout.Rows, "rows")
	cols, badCols := parseRun(request.Cols, layout.Cols, "columns")
	return crop{layout, matrices, rows, cols}, cmp.Or(badMatrices, badRows, badCols)
}

func (c crop) cells() tensor.Box {
	return tensor.Box{Row: c.rows.first, Rows: c.rows.count, Col: c.cols.first, Cols: c.cols.count}
}

// String is empty for the whole tensor.
func (c crop) String() string {
	return joinFacts(
		c.matrices.describe(c.layout.Matrices, "matrix", "matrices"),
		c.rows.describe(c.layout.Rows, "row", "rows"),
		c.cols.describe(c.layout.Cols, "column", "columns"),
	)
}

// oneMatrix fails for a stack of which the request has not chosen one.
func (c crop) oneMatrix(subject, view string) error {
	if c.matrices.count == 1 {
		return nil
	}
	return fault.New(subject, "this %s is of one matrix, and there are %d", view, c.matrices.count).
		WithCure("choose one with --matrix")
}
