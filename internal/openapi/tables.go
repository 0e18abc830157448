package openapi

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/report"
)

// This file has the keys and words that come from the program's own tables: figures, statuses and verdicts.

// specialSchema is nil for a type whose kind says what JSON it becomes.
func specialSchema(t reflect.Type) *schema {
	switch t {
	case reflect.TypeFor[metric.Value]():
		return typed("number").orNull()
	case reflect.TypeFor[align.Status]():
		return enumeration(align.Statuses)
	case reflect.TypeFor[verdict.Kind]():
		return enumeration(verdict.Kinds)
	case reflect.TypeFor[map[align.Status]int]():
		counts := countsOf(align.Statuses)
		counts.add(string(report.Comparable), typed("integer").described("The tensors whose values can be compared, whatever their status."))
		return counts
	case reflect.TypeFor[report.VerdictCounts]():
		return countsOf(verdict.Kinds).orNull()
	}
	return nil
}

type explainedWord interface {
	~string
	Explanation() string
}

func enumeration[Word explainedWord](words []Word) *schema {
	made := typed("string")
	for _, word := range words {
		made.Enum = append(made.Enum, string(word))
	}
	return made
}

func glossary[Word explainedWord](words []Word) (list string) {
	for _, word := range words {
		list += fmt.Sprintf("\n- `%s`: %s", string(word), word.Explanation())
	}
	return list
}

func countsOf[Word explainedWord](words []Word) *schema {
	counts := typed("object")
	for _, word := range words {
		counts.add(string(word), typed("integer").described(word.Explanation()))
	}
	return counts
}

func figure(declared metric.Metric) *schema {
	kind := "number"
	if declared.Unit == metric.Count {
		kind = "integer"
	}
	return typed(kind).orNull().described(declared.Explanation)
}

func addValueFigures(tensor *schema) {
	for _, declared := range metric.OfValues() {
		if declared.Cost == metric.Index {
			tensor.add(declared.ID, figure(declared))
		}
	}
	tensor.PatternProperties = map[string]*schema{
		"^" + regexp.QuoteMeta(metric.PluginPrefix): typed("number").orNull().described("A figure of an installed plugin."),
	}
}

func addPairFigures(change *schema) {
	for _, declared := range metric.OfPairs() {
		change.add(declared.ID, figure(declared))
	}
	quant := typed("object").described("What quantisation did. It is present where a side is quantised and the values were read.")
	for _, declared := range metric.OfQuantisation() {
		quant.add(strings.TrimPrefix(declared.ID, metric.QuantPrefix), figure(declared))
	}
	change.addOptional("quant", quant)
	change.add("partial", typed("boolean").described("Whether the figures are of only some of the values."))
}
