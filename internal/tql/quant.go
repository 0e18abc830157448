package tql

import (
	"context"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file holds the fields and the methods of a comparison with a quantised side.

const quantNamespace = "quant"

// quantisedWeights is false unless the node's values are a change to or from a quantised tensor.
func quantisedWeights(node *model.Node) (quantloss.Weights, bool) {
	sides := tensor.PlanesOf(node.Tensor)
	if !node.IsChange() || len(sides) != 2 {
		return quantloss.Weights{}, false
	}
	return quantloss.WeightsOf(sides[0].Tensor, sides[1].Tensor, node.Layout)
}

var lossMeasurement = &measurement{
	name: "quantisation error",
	applies: func(node *model.Node) bool {
		_, isQuantised := quantisedWeights(node)
		return isQuantised
	},
	work: func(node *model.Node) float64 {
		weights, _ := quantisedWeights(node)
		return weights.Work()
	},
	recall: func(env *analysis.Env, node *model.Node) figures {
		weights, _ := quantisedWeights(node)
		if loss, found := quantloss.Recall(env, weights); found {
			return figuresOfLoss(loss)
		}
		return nil
	},
	take: func(ctx context.Context, env *analysis.Env, node *model.Node) (figures, error) {
		weights, _ := quantisedWeights(node)
		loss, err := quantloss.Measure(ctx, env, weights, nil)
		if err != nil {
			return nil, err
		}
		return figuresOfLoss(loss), nil
	},
}

func figuresOfLoss(loss *quantloss.Loss) figures {
	subject := &metric.Subject{IsChange: true, Quant: &loss.Quantisation}
	return func(id string) metric.Value {
		declared, _ := metric.Find(id)
		return declared.Of(subject)
	}
}

func quantFields() []Field {
	var list []Field
	for _, declared := range metric.OfQuantisation() {
		list = append(list, Field{
			Name: strings.TrimPrefix(declared.ID, metric.QuantPrefix), Type: Number, Explanation: declared.Explanation,
			Cost: metric.Analysis, Unit: declared.Unit, Metric: declared.ID, OfPair: true,
			measurement: lossMeasurement, figure: declared.ID,
		})
	}
	return list
}

// quantisationError is quant_error or group_error.
func (c *compiler) quantisationError(s *syntax) *selection {
	_, name, _ := methodOf(s)
	return c.derivedFrom(s, func(from Source, base *model.Node) *model.Node {
		weights, isQuantised := quantisedWeights(base)
		if !isQuantised {
			panic(mistake(s.span, "this is not the change between a tensor and a quantised one").
				cure(`compare a model with its quantisation, as in A..B, or try a scheme, as in .quantize("q4_k")`))
		}
		if name == "quant_error" {
			return computedNode(from.Graph, s, quantloss.Error(from.Analyses, weights), base)
		}
		values, err := quantloss.GroupError(from.Analyses, weights)
		return computedNode(from.Graph, s, must(s.span, values, err), base)
	})
}
