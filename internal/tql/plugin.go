package tql

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file holds the fields and the method that plugins add.

const pluginNamespace = "plugin"

// Plugins is the figures and shadings of the installed plugins.
type Plugins interface {
	Rows() metric.Table
	Shadings() []metric.Shading
	// Absent is the error for an id that is no row's.
	Absent(id string) error
	// Recall reads no values. It is false until Measure has run.
	Recall(id string, of tensor.Matrix) (metric.Value, bool)
	// Measure takes all the matrices of a tensor.
	Measure(ctx context.Context, id string, of tensor.Matrix) (metric.Value, error)
	// Shade reads nothing.
	Shade(id string, of tensor.Matrix) (tensor.Tensor, error)
}

// pluginField takes any name on trust until the query is bound, since plugins come with the Source.
func (c *compiler) pluginField(s *syntax) *Field {
	id := metric.PluginPrefix + s.word
	c.namesPlugin = true
	field := &Field{Name: id, Type: Number, Cost: metric.Analysis, Metric: id, figure: id}
	if c.plugins != nil {
		declared, found := c.plugins.Rows().Find(id)
		if !found {
			panic(mistakeOf(s.span, c.plugins.Absent(id)))
		}
		field.Unit, field.Explanation = declared.Unit, declared.Explanation
	}
	field.measurement = pluginMeasurement(c.plugins, id)
	c.sourceChecks = append(c.sourceChecks, func(from Source) { requirePlugins(from, s.span) })
	return field
}

func requirePlugins(from Source, at Span) {
	if from.Plugins == nil {
		panic(mistake(at, "rules, recipes and breakpoints do not run plugins").cure("use a built-in figure, or ask with `tmorph query`"))
	}
}

func pluginMeasurement(plugins Plugins, id string) *measurement {
	only := func(figure metric.Value) figures { return func(string) metric.Value { return figure } }
	return &measurement{
		name: id, scans: true,
		applies: func(*model.Node) bool { return true },
		work:    func(*model.Node) float64 { return 0 },
		recall: func(_ *analysis.Env, node *model.Node) figures {
			if figure, found := plugins.Recall(id, node.Matrix(0)); found {
				return only(figure)
			}
			return nil
		},
		take: func(ctx context.Context, _ *analysis.Env, node *model.Node) (figures, error) {
			figure, err := plugins.Measure(ctx, id, node.Matrix(0))
			return only(figure), err
		},
	}
}

// shade is such as .shade("plugin.fp8_error").
func (c *compiler) shade(s *syntax) *selection {
	argument := soleArgument(s)
	id := c.known(argument, Text).text
	return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
		requirePlugins(from, s.span)
		values, err := from.Plugins.Shade(id, base.Matrix(0))
		return computedNode(from.Graph, s, must(argument.span, values, err), base)
	})
}

func pluginOffers(plugins Plugins) (offers []Completion) {
	if plugins == nil {
		return nil
	}
	for _, declared := range plugins.Rows() {
		offers = append(offers, Completion{Text: declared.ID, Detail: declared.Explanation})
	}
	return offers
}
