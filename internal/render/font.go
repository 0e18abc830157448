package render

import (
	"image/color"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"tensormorph/internal/text"
)

// anchor is the share of a text's length that lies before its point.
type anchor float64

const (
	start  anchor = 0
	middle anchor = 0.5
	end    anchor = 1
)

type textStyle struct {
	size   float64
	color  color.NRGBA
	anchor anchor
	bold   bool
	// upwards turns the text to be read from the bottom to the top.
	upwards bool
}

const (
	// outlineSize is the em at which glyphs are loaded and measured.
	outlineSize = fixed.Int26_6(2048)
	// baselineDrop is half the height of a digit, in ems.
	baselineDrop = 0.36
)

var regularFont, boldFont = builtIn(goregular.TTF), builtIn(gobold.TTF)

func builtIn(file []byte) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		parsed, err := sfnt.Parse(file)
		if err != nil {
			panic(err) // the file is part of the program
		}
		return parsed
	})
}

func (s textStyle) font() *sfnt.Font {
	if s.bold {
		return boldFont()
	}
	return regularFont()
}

func (s textStyle) anchored(at anchor) textStyle {
	s.anchor = at
	return s
}

func (s textStyle) turned() textStyle {
	s.upwards = true
	return s
}

// glyph is one of a line, with its place in ems.
type glyph struct {
	index  sfnt.GlyphIndex
	offset float64
}

// standIns are for the signs in our own explanations that the font lacks.
var standIns = strings.NewReplacer("‖", "||")

// set lays out a line. A character that the font lacks is spelt as an escape, which says more than an empty box.
func (s textStyle) set(words string) (glyphs []glyph, ems float64) {
	var buffer sfnt.Buffer
	indexOf := func(r rune) sfnt.GlyphIndex {
		index, _ := s.font().GlyphIndex(&buffer, r) // 0 if there is none
		return index
	}
	for _, r := range standIns.Replace(text.Printable(words)) {
		spelling := string(r)
		if indexOf(r) == 0 {
			spelling = strings.Trim(strconv.QuoteRuneToASCII(r), "'")
		}
		for _, letter := range spelling {
			index := indexOf(letter)
			advance, _ := s.font().GlyphAdvance(&buffer, index, outlineSize, font.HintingNone) // the index is the font's own
			glyphs = append(glyphs, glyph{index, ems})
			ems += float64(advance) / float64(outlineSize)
		}
	}
	return glyphs, ems
}

func (s textStyle) width(words string) float64 {
	_, ems := s.set(words)
	return ems * s.size
}

func (s textStyle) widest(texts []string) float64 {
	var widest float64
	for _, words := range texts {
		widest = max(widest, s.width(words))
	}
	return widest
}

// fit leaves out the middle of a text that is too wide, since names differ at both their ends.
func (s textStyle) fit(words string, width float64) string {
	if s.width(words) <= width {
		return words
	}
	runes := []rune(words)
	const narrowestLetter = 0.2
	for kept := min(len(runes)-1, int(width/s.size/narrowestLetter)); kept > 0; kept-- {
		short := string(runes[:kept-kept/2]) + "…" + string(runes[len(runes)-kept/2:])
		if s.width(short) <= width {
			return short
		}
	}
	return ""
}

// wrap breaks a text into at most so many lines.
func (s textStyle) wrap(words string, width float64, most int) []string {
	var lines []string
	for word := range strings.FieldsSeq(words) {
		last := len(lines) - 1
		if last >= 0 && (len(lines) >= most || s.width(lines[last]+" "+word) <= width) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = s.fit(lines[i], width)
	}
	return lines
}
