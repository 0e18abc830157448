package ask_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/ask"
)

func TestWhatIsNotUnderstoodIsNamed(t *testing.T) {
	outline := ask.OutlineOf(open(t, "demo:base").Graph)
	for question, want := range map[string]string{
		"which heads attend to syntax":                         "“heads”, “attend”, “syntax”",
		"kurtossis above 5":                                    "“kurtossis” (perhaps “kurtosis”)",
		"dead rows":                                            "“rows”",
		"layer 0 vs layer 1":                                   "“vs”",
		"tensors with both NaNs and Infs":                      "“both”",
		"tensors as large as the embedding":                    "“as”",
		"second largest tensor":                                "“second”",
		"largest tensor per layer":                             "within each layer",
		"largest and smallest tensors":                         "“smallest”",
		"NaNs in the largest tensor":                           "“largest”",
		"attention in layer 1 or mlp in layer 2":               "“or”",
		"attention in layer 1 and mlp in layer 2":              "“mlp”",
		"sparse or constant and kurtosis above 4":              "binds first",
		"everything except attention in layer 0":               "“layer 0”",
		"tensors larger than average":                          "“larger than average”",
		"tensors above 5":                                      "“above 5”",
		"kurtosis above 5MB":                                   "not measured in MB",
		"sparsity above 50":                                    "percentage",
		"tensors with all values above 5":                      "“all”",
		"tensors with more than 100 values above 5":            "cannot be counted",
		"tensors with the most values above 1":                 "cannot be counted",
		"tensors with values between 1 and 2":                  "only single values",
		"how many outliers":                                    "“how many outliers”",
		"layers without outliers":                              "“without outliers”",
		"total kurtosis":                                       "no total",
		"highest tensors":                                      "by which figure",
		"5 tensors":                                            "“5”",
		"top 0 tensors":                                        "“0”",
		"layers 1 to 2.5":                                      "whole numbers",
		"attention not":                                        "“not”",
		"what is the":                                          "does not say",
		"\x1b[31m":                                             `\x1b`,
		" ":                                                    "ten largest tensors",
		strings.Repeat("NaN or ", ask.LongestQuestion) + "Inf": "longer than",
	} {
		if answer := outline.Translate(question); answer.Query != "" || !strings.Contains(answer.Remark, want) {
			t.Errorf("%.50q: %+v, want a remark with %s", question, answer, want)
		}
	}
}

func TestChoicesAreRemarkedOn(t *testing.T) {
	outline := ask.OutlineOf(open(t, "demo:base").Graph)
	for question, want := range map[string]string{
		"which attention weights have outliers": "a peak above 6",
		"largest weights":                       "single values",
		"smallest weights":                      "not the nearest to zero",
		"which tensor has the smallest value":   "not the nearest to zero",
		"largest tensors":                       "Size is in parameters. No number was given",
		"tensors with high kurtosis":            "No threshold",
		"mlp":                                   "Mixtures of experts",
		"lm head":                               "stores no output head",
		"sparse layers":                         "any of its tensors",
		"NaNs and Infs":                         "Either",
		"the third layer":                       "from 0",
	} {
		if answer := outline.Translate(question); answer.Query == "" || !strings.Contains(answer.Remark, want) {
			t.Errorf("%q: %+v, want a remark with %q", question, answer, want)
		}
	}
}

func TestNoStringOfWordsLosesANumberOrAnUnknownWord(t *testing.T) {
	outline := ask.OutlineOf(open(t, "demo:base").Graph)
	words := strings.Fields(`which the of in with tensors weights values layer layers expert experts dtype attention q
		norm biases matrices bf16 NaN zeros zero outliers sparse negative kurtosis size shape rank magnitude above than
		larger between to onwards largest most top lowest high sorted ascending first last total mean max count by per
		and or , but not non except all where named q_proj % MB up 7 7 7 7`)
	understood := 0
	for range 100 {
		rapid.Check(t, func(rt *rapid.T) {
			chosen := rapid.SliceOfN(rapid.SampledFrom(words), 1, 7).Draw(rt, "words")
			question := strings.Join(chosen, " ")
			answer := outline.Translate(question)
			if answer.Remark == "" || strings.Contains(answer.Remark, "it reads as") {
				rt.Fatalf("%q: %+v", question, answer)
			}
			if answer.Query == "" {
				return
			}
			understood++
			isCountedOff := strings.Contains(question, "first") || strings.Contains(question, "last")
			if strings.Contains(question, "7") && !strings.Contains(answer.Query, "7") && !isCountedOff {
				rt.Fatalf("%q loses its number: %s", question, answer.Query)
			}
			if answer := outline.Translate("zebra " + question); answer.Query != "" {
				rt.Fatalf("a zebra is understood: %s", answer.Query)
			}
		})
	}
	if understood < 100 {
		t.Errorf("only %d were understood", understood)
	}
}
