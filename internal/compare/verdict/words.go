package verdict

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/stats"
	"tensormorph/internal/text"
)

// figure has two significant digits, or all that stand before the point.
func figure(value float64) string {
	if size := math.Abs(value); size >= 10 && size < 1e6 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 2, 64)
}

// percent never rounds a share that is short of the whole up to it.
func percent(share float64) string {
	if share > 0.99 && share < 1 {
		return strconv.FormatFloat(math.Floor(share*1000)/10, 'f', -1, 64) + "%"
	}
	return figure(100*share) + "%"
}

func ratio[N int | int64](part, whole N) float64 { return float64(part) / float64(whole) }

func grouped[N int | int64](number N) string {
	digits := strconv.FormatInt(int64(number), 10)
	for end := len(digits) - 3; end > 0; end -= 3 {
		digits = digits[:end] + "," + digits[end:]
	}
	return digits
}

// counted is such as "1 row" or "1,024 matrices".
func counted[N int | int64](number N, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return grouped(number) + " " + plural(noun)
}

func plural(noun string) string {
	if stem, found := strings.CutSuffix(noun, "matrix"); found {
		return stem + "matrices"
	}
	return noun + "s"
}

func agreeing[N int | int64](number N, one, several string) string {
	if number == 1 {
		return one
	}
	return several
}

// firstOf lists at most that many words, and counts the others.
func firstOf(words []string, most int) string {
	if len(words) <= most {
		return english.WordSeries(words, "and")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(words[:most], ", "), grouped(len(words)-most))
}

// numbered is such as "row 3" or "layers 0–3 and 7".
func numbered(noun string, numbers []int) string {
	const mostSpans = 6
	if words := text.Spans(numbers); len(words) <= mostSpans {
		return agreeing(len(numbers), noun, plural(noun)) + " " + english.WordSeries(words, "and")
	}
	return counted(len(numbers), noun)
}

// sizeOf says how large a change is. relf never stands without participation.
func sizeOf(p *stats.Pair) string {
	if p.IsOutOfRange() {
		return "by up to " + figure(p.MaxAbsD)
	}
	if p.SumAA == 0 {
		return "RMS " + figure(p.RMSChange()) + ", from all zeros"
	}
	relf := percent(p.RelF())
	if p.RelF() < 1e-6 {
		relf = figure(p.RelF())
	}
	return fmt.Sprintf("relf %s, participation %s", relf, percent(p.Participation()))
}

// shareOf is such as "12 of 4,096 values (0.29%)".
func shareOf(part, whole int64) string {
	return fmt.Sprintf("%s of %s (%s)", grouped(part), counted(whole, "value"), percent(ratio(part, whole)))
}
