package report

import (
	"encoding/json"
	"html"
	"math"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/align"
	"tensormorph/internal/metric"
	"tensormorph/internal/stats"
	"tensormorph/internal/testkit"
)

func figuresOf(a, b []float64) Figures {
	var sums stats.Pair
	sums.AddAll(a, b)
	return Figures{&metric.Subject{Pair: &sums}}
}

func matched(a, b []float64) Tensor {
	return Tensor{Path: "w", Status: align.Identical, Comparable: true, Figures: figuresOf(a, b)}
}

func TestTolerance(t *testing.T) {
	ones, loose, unread := []float64{1, 1}, Tolerance{RelF: new(1e9), Change: new(1e9)}, Figures{&metric.Subject{}}
	narrowed, sampled := matched(ones, ones), matched(ones, ones)
	narrowed.Status, sampled.Figures.PairPartial = align.DTypeChanged, true
	for name, c := range map[string]struct {
		tensor      Tensor
		tolerance   Tolerance
		headersOnly bool
		want        string
	}{
		"the same":                {tensor: matched(ones, ones)},
		"a zero's sign":           {tensor: matched([]float64{0}, []float64{math.Copysign(0, -1)})},
		"the least change":        {tensor: matched(ones, []float64{1, 1 + 1e-15}), want: "1 value changed"},
		"at the limit":            {tensor: matched([]float64{4}, []float64{5}), tolerance: Tolerance{RelF: new(0.25), Change: new(1.0)}},
		"from zero, by relf":      {tensor: matched([]float64{0}, []float64{1}), tolerance: loose, want: "all zeros"},
		"from zero, by change":    {tensor: matched([]float64{0}, []float64{1}), tolerance: Tolerance{Change: new(1.0)}},
		"a new Inf":               {tensor: matched(ones, []float64{1, math.Inf(1)}), tolerance: loose, want: "1 new NaN or Inf"},
		"another type":            {tensor: narrowed},
		"another type by headers": {tensor: narrowed, headersOnly: true, want: align.DTypeChanged.Label()},
		"another shape":           {tensor: Tensor{Status: align.ShapeChanged, Figures: unread}, tolerance: loose, want: "shape"},
		"unreadable":              {tensor: Tensor{Status: align.Identical, Figures: unread}, tolerance: loose, want: "cannot be compared"},
		"a sample":                {tensor: sampled, tolerance: loose, want: "not all"},
	} {
		failures := c.tolerance.Check(&Diff{Tensors: []Tensor{c.tensor}, HeadersOnly: c.headersOnly})
		if (len(failures) > 0) != (c.want != "") || (c.want != "" && !strings.Contains(failures[0].Reason, c.want)) {
			t.Errorf("%s: the failures are %v, want %q", name, failures, c.want)
		}
	}
}

func TestAChangeFromZeroHasNoRelFAndStillAnRMS(t *testing.T) {
	encoded, err := json.Marshal(matched([]float64{0, 0}, []float64{2, -2}))
	testkit.Check(t, err)
	var keys map[string]any
	testkit.Check(t, json.Unmarshal(encoded, &keys))
	if relf, present := keys["relf"]; !present || relf != nil || keys["rms_change"] != 2.0 || keys["path"] != "w" {
		t.Errorf("the tensor is %s", encoded)
	}
}

func TestBarsKeepTheHighestOfTheirLayersAndAnyNaN(t *testing.T) {
	moved := func(to float64) Figures { return figuresOf([]float64{1}, []float64{to}) }
	cells := []Figures{moved(1), moved(1.01), moved(2), moved(1.5), {}, moved(math.NaN())}
	if each, pairs := barsOf(cells, 1, 1), barsOf(cells, 2, 1); each != "·▁█▅ !" || pairs != "▁█!" {
		t.Errorf("the bars are %q and %q", each, pairs)
	}
}

func documentOf(words string) Document {
	return Document{Title: words, Sections: []Section{{
		Heading: words, Sentences: []string{words}, Facts: []Fact{{words, words}}, Notes: []string{words},
		Columns: []Column{{Heading: words, Code: true}, {Heading: words}}, Rows: [][]string{{words, words}},
		Picture: &Picture{Description: words},
	}}}
}

func TestNoNameChangesTheStructureOfAReport(t *testing.T) {
	pieces := []string{"<script>", "</td>", `"`, "|", "`", `\`, "\n", "# ", "- ", "1. ", "![x](y)", "*", "&lt;", "@org", "w", " "}
	tags := regexp.MustCompile(`</?\w+`)
	// What is left is markup, once escapes, code spans and plain text are taken out.
	plain := regexp.MustCompile("\\\\[[:punct:]]|`[^`|<\n]+`|[\\w ;./\"()!\\\\-]")
	skeletons := func(words string) (string, string) {
		page, err := documentOf(words).Encode(HTML)
		testkit.Check(t, err)
		return strings.Join(tags.FindAllString(string(page), -1), ""), plain.ReplaceAllString(string(documentOf(words).markdown()), "")
	}
	wantPage, wantMarkdown := skeletons("w")
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 6).Draw(t, "pieces"), "") + "w"
		if page, markdown := skeletons(words); page != wantPage || markdown != wantMarkdown {
			t.Fatalf("%q gives\n%s\n%s", words, page, documentOf(words).markdown())
		}
	})
	page, err := documentOf("a<b & c").Encode(HTML)
	testkit.Check(t, err)
	if !strings.Contains(html.UnescapeString(string(page)), "<h1>a<b & c</h1>") {
		t.Errorf("the name is lost in %s", page)
	}
	for words, want := range map[string]string{"1. a": `1\. a`, "- a": `\- a`, "http://a": `http\://a`} {
		if got := prose(words); got != want {
			t.Errorf("%q is written %q", words, got)
		}
	}
}

func TestModelsOfOneLabelGoByTheEndsOfTheirPaths(t *testing.T) {
	sides := []*Side{{Label: "base", Model: "/models/base"}}
	for _, run := range []string{"a/1", "a/2", "b/1"} {
		sides = append(sides, &Side{Label: "final", Model: "/runs/" + run + "/final"})
	}
	if got := strings.Join(namesOf(sides...), " "); got != "base a/1/final a/2/final b/1/final" {
		t.Errorf("the names are %s", got)
	}
}
