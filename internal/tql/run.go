package tql

import (
	"slices"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

// This file holds the fields of a run's captures. Each is null for a weight.

const runNamespace = "run"

func runFields() []Field {
	kind := captureText("kind", "What the capture is to its module, such as output, output_grad, param_grad or probs.",
		func(c *model.Capture) string { return c.Kind })
	kind.Choices = []string{
		"input", "output", "input_grad", "output_grad", "param_grad", "query", "key", "value", "probs", "mask",
		"cache_key", "cache_value", "choices", "gates",
	}
	level := captureText("level", "How much of the capture was kept.", func(c *model.Capture) string { return c.Level })
	level.Choices = []string{"stats", "tiles", "full"}
	list := []Field{
		kind,
		captureText("module", `The module's name in the runtime. It is "" for the root.`, func(c *model.Capture) string { return c.Module }),
		captureText("class", "The module's class, such as Linear.", func(c *model.Capture) string { return c.Class }),
		captureText("part", `Which of a module's several inputs, outputs or parameters. It is "" for the first input and output.`,
			func(c *model.Capture) string { return c.Part }),
		captureCount("call", "Which call of the module in this step, from 0.", func(c *model.Capture) int64 { return int64(c.Call) }),
		captureCount("order", "The capture's place in its step, from 0.", func(c *model.Capture) int64 { return int64(c.Order) }),
		captureCount("step", "The number of the capture's step.", func(c *model.Capture) int64 { return c.Step }),
		level,
	}
	for _, figure := range figureFields() {
		if figure.Cost == metric.Index {
			figure.Explanation = "The same as tensor." + figure.Name + " for a capture of a run, and null for a weight."
			list = append(list, onlyOfCaptures(figure))
		}
	}
	return list
}

func hasCaptures(graph *model.Graph) bool {
	return graph != nil && slices.ContainsFunc(graph.Tensors(), func(node *model.Node) bool { return node.Capture != nil })
}

func onlyOfCaptures(field Field) Field {
	of := field.Of
	field.OfRun, field.Of = true, func(node *model.Node, subject *metric.Subject) Value {
		if node == nil || node.Values == nil || node.Capture == nil {
			return Value{}
		}
		return of(node, subject)
	}
	return field
}

func captureText(name, explanation string, of func(*model.Capture) string) Field {
	return onlyOfCaptures(Field{
		Name: name, Type: Text, Explanation: explanation,
		Of: func(node *model.Node, _ *metric.Subject) Value { return TextValue(of(node.Capture)) },
	})
}

func captureCount(name, explanation string, of func(*model.Capture) int64) Field {
	return onlyOfCaptures(countField(name, explanation, func(node *model.Node) int64 { return of(node.Capture) }))
}

// AddStep appends the result that the same query gave for one step of a run. The first column tells the steps apart,
// and the rows lose their nodes, so that no step's graph is kept.
func (r *Result) AddStep(step int64, of *Result) {
	const id = runNamespace + ".step"
	var lead []Value
	if r.Columns = of.Columns; !slices.ContainsFunc(of.Columns, func(c Column) bool { return c.ID == id }) {
		r.Columns = slices.Concat([]Column{{ID: id, Type: Number, unit: metric.Count}}, of.Columns)
		lead = []Value{NumberValue(float64(step))}
	}
	for _, row := range of.Rows {
		r.Rows = append(r.Rows, Row{Cells: slices.Concat(lead, row.Cells)})
	}
	for _, note := range of.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}
