package tql

import (
	"cmp"
	"slices"
	"strings"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// ownNamespace is that of a field which is written without one.
const ownNamespace = "tensor"

// Field is something that a query can ask of a tensor.
type Field struct {
	Name        string // with its namespace: "tensor.absmax"
	Type        Type
	Explanation string
	// Cost is metric.Index for a field that reads the tensor's profile, and metric.Analysis for one that takes more.
	Cost metric.Cost
	Unit metric.Unit
	// Metric is the id of the figure that the field is, if it is one.
	Metric string
	// OfPair marks a field that only a comparison has.
	OfPair bool
	// OfRun marks one that only a capture has.
	OfRun bool
	// Choices, if there are any, are all the texts that the field can be.
	Choices []string
	// Of takes the field of a node that has values. It must not allocate, nor keep the subject.
	Of func(node *model.Node, subject *metric.Subject) Value

	// respell, if set, gives the field's own spelling of a text that people know from elsewhere.
	respell func(text string) string
	// A field of explicit analysis has no Of: it is a figure of a measurement.
	measurement *measurement
	figure      string
	// companion is the figure of the same measurement that it is never shown without.
	companion *Field
	// Nor has one that a comparison takes from a tensor's match, or from its verdict.
	ofMatch   func(*align.Match) Value
	ofVerdict func(verdict.Verdict) Value
}

var fields []*Field

// Register adds a namespace, or more fields to one. Call it while packages are initialised.
func Register(namespace string, added ...Field) {
	for _, field := range added {
		field.Name, field.Cost = namespace+"."+field.Name, cmp.Or(field.Cost, metric.Header)
		if findField(field.Name) != nil {
			panic("tql: the field " + field.Name + " is registered twice")
		}
		fields = append(fields, &field)
	}
}

// Fields lists every field, in the order of registration.
func Fields() []Field {
	list := make([]Field, len(fields))
	for i, field := range fields {
		list[i] = *field
	}
	return list
}

func findField(name string) *Field {
	if place := slices.IndexFunc(fields, func(field *Field) bool { return field.Name == name }); place >= 0 {
		return fields[place]
	}
	return nil
}

func isNamespace(word string) bool {
	return slices.ContainsFunc(fields, func(field *Field) bool { return strings.HasPrefix(field.Name, word+".") })
}

// columnID is the field's key in a result.
func (f *Field) columnID() string { return strings.TrimPrefix(f.Name, ownNamespace+".") }

func init() {
	Register(ownNamespace, tensorFields...)
	Register(ownNamespace, figureFields()...)
	Register("layer", layerFields...)
	Register("module", moduleFields...)
	Register("expert", expertFields...)
	Register(whatIfNamespace, whatIfFields()...)
	Register(diffNamespace, diffFields()...)
	Register(quantNamespace, quantFields()...)
	Register(morphNamespace, morphFields()...)
	Register(runNamespace, runFields()...)
}

// figureFields are the rows of the table of metrics that a single tensor can have.
func figureFields() []Field {
	var list []Field
	matrix := metric.SubjectOfSpectrum(&metric.Spectral{})
	matrix.Profile = &stats.Profile{}
	for _, declared := range metric.All() {
		if !declared.Applies(matrix) {
			continue
		}
		field := Field{
			Name: declared.ID, Type: Number, Explanation: declared.Explanation,
			Cost: declared.Cost, Unit: declared.Unit, Metric: declared.ID,
			Of: func(_ *model.Node, subject *metric.Subject) Value { return FigureValue(declared.Of(subject)) },
		}
		if declared.Cost == metric.Analysis {
			field.Of, field.measurement, field.figure = nil, spectrumMeasurement, declared.ID
		}
		list = append(list, field)
	}
	return list
}
