package render

import (
	"image/color"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"tensormorph/internal/testkit"
)

// colorsAfter finds the colours on each line of the workbench's file that defines the name.
func colorsAfter(t *testing.T, file, name string) (lines [][]uint32) {
	source, err := os.ReadFile("../../web/src/" + file)
	testkit.Check(t, err)
	for _, line := range regexp.MustCompile(`(?m)^\s*`+name+`: .*(0x|#).*`).FindAllString(string(source), -1) {
		var colors []uint32
		for _, match := range regexp.MustCompile(`(?:0x|#)([0-9a-f]{6})`).FindAllStringSubmatch(line, -1) {
			value, _ := strconv.ParseUint(match[1], 16, 32)
			colors = append(colors, uint32(value))
		}
		lines = append(lines, colors)
	}
	return lines
}

func hexOf(paint color.NRGBA) []uint32 {
	return []uint32{uint32(paint.R)<<16 | uint32(paint.G)<<8 | uint32(paint.B)}
}

func TestColorsAreTheWorkbenchs(t *testing.T) {
	const palette, chrome, charts = "views/heatmap/color/colors.ts", "ui/theme.css", "ui/chart/chart.css"
	check := func(file, name string, ours ...[]uint32) {
		if theirs := colorsAfter(t, file, name); !slices.EqualFunc(theirs, ours, slices.Equal) {
			t.Errorf("%s in %s is %06x, and here %06x", name, file, theirs, ours)
		}
	}
	darkSigned, lightSigned := Dark.ramps[Signed], Light.ramps[Signed]
	check(palette, "magnitude", viridis[:])
	check(palette, "signed", darkSigned[:], lightSigned[:])
	check(palette, "change", changeStops[:])
	check(palette, "changeSize", changeSizeStops[:])
	check(palette, "zero", hexOf(Dark.zero()), hexOf(Light.zero()))
	check(palette, "nonFinite", hexOf(nonFiniteColor))
	check(palette, "outlier", hexOf(white))
	for name, pair := range map[string][2]color.NRGBA{
		"--view":           {Dark.Background, Light.Background},
		"--text":           {Dark.Text, Light.Text},
		"--text-muted":     {Dark.Muted, Light.Muted},
		"--border":         {Dark.Border, Light.Border},
		"--border-strong":  {Dark.Axis, Light.Axis},
		"--change-up":      {Dark.Up, Light.Up},
		"--change-down":    {Dark.Down, Light.Down},
		"--data-negative":  {Dark.Negative, Light.Negative},
		"--data-positive":  {Dark.Positive, Light.Positive},
		"--data-magnitude": {Dark.Magnitude, Light.Magnitude},
	} {
		check(chrome, name, hexOf(pair[0]), hexOf(pair[1]))
	}
	for i := range Dark.series {
		check(charts, "--series-"+strconv.Itoa(i+1), Dark.series[i:i+1], Light.series[i:i+1])
	}
}
