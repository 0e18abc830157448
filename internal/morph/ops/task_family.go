package ops

import (
	"slices"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// taskMethod is one of the eight methods that thin each model's delta from the base, weigh the deltas, and add them to
// the base. They differ in how they thin, in whether signs are put to a vote, and in their defaults.
type taskMethod struct {
	id, title, summary string
	thinning           thinning
	votes              bool
	// The defaults of the parameters of these names.
	normalize, rescale float64
}

var taskMethods = []taskMethod{
	{
		id: "task_arithmetic", title: "Task arithmetic",
		summary: "Adds each model's change from the base, times its weight. A negative weight takes a change away.",
	},
	{
		id: "ties", title: "TIES", thinning: byMagnitude, votes: true, normalize: 1,
		summary: "Keeps each model's largest changes from the base. Where they pull both ways, only the stronger side counts.",
	},
	{
		id: "dare_linear", title: "DARE", thinning: atRandom, rescale: 1,
		summary: "Keeps a random part of each model's changes from the base, enlarges it to make up for the rest, and adds it.",
	},
	{
		id: "dare_ties", title: "DARE with sign vote", thinning: atRandom, votes: true, rescale: 1,
		summary: "Thins the changes at random as DARE does. Where they then pull both ways, only the stronger side counts.",
	},
	{
		id: "breadcrumbs", title: "Breadcrumbs", thinning: byBand,
		summary: "Adds each model's changes from the base without the smallest, and without the few largest.",
	},
	{
		id: "breadcrumbs_ties", title: "Breadcrumbs with sign vote", thinning: byBand, votes: true,
		summary: "Thins the changes as Breadcrumbs does. Where they then pull both ways, only the stronger side counts.",
	},
	{
		id: "della", title: "DELLA", thinning: byRank, votes: true, normalize: 1, rescale: 1,
		summary: "Thins the changes at random, and favours the larger ones of each row. Where they then pull both ways, " +
			"only the stronger side counts.",
	},
	{
		id: "della_linear", title: "DELLA without sign vote", thinning: byRank, rescale: 1,
		summary: "Thins each model's changes at random, favouring the larger ones of each row, and adds them to the base.",
	},
}

func init() {
	for _, method := range taskMethods {
		register(Operation{
			ID: method.id, Title: method.title, Summary: method.summary, Group: TaskVectors, Base: RequiredBase, Least: 1,
			Params: method.params(), Random: method.thinning.isRandom, Tensor: method.merge,
		})
	}
}

func (m taskMethod) params() []Param {
	params := slices.Concat([]Param{weightParam("Multiplies this model's change.")}, m.thinning.params, []Param{
		{Name: "lambda", Default: 1, Slider: [2]float64{0, 2}, Summary: "Multiplies the merged change."},
		{Name: "normalize", Kind: Truth, Default: m.normalize, Summary: "Divide by the sum of the weights that count."},
	})
	if m.thinning.prepare == nil {
		return params
	}
	return append(params, Param{
		Name: "rescale", Kind: Truth, Default: m.rescale, Summary: "Enlarge a thinned change to the L1 norm that it had.",
	})
}

func (m taskMethod) merge(c Call) (tensor.Tensor, error) {
	weights, lambda := c.weights(), c.Params.Number("lambda")
	var (
		counted []countedDelta
		d       = definition{formula: m.formula(c)}
	)
	for i, weight := range weights {
		thin, err := m.thinning.of(c, i)
		if err != nil {
			return nil, err
		}
		if weight != 0 && lambda != 0 && !thin.keepsNothing {
			counted = append(counted, countedDelta{operand: i, weight: weight, thinner: thin})
			d.needs, d.rowLength = append(d.needs, thin.needs...), max(d.rowLength, thin.rowLength)
		}
	}
	if len(counted) == 0 {
		return c.Base, nil
	}
	divisor, err := m.divisor(c, counted)
	if err != nil {
		return nil, err
	}
	if first := counted[0]; len(counted) == 1 && first.apply == nil && lambda*first.weight/divisor == 1 {
		// base + (x − base) would round twice.
		return c.Operands[first.operand].Values, nil
	}
	d.kernel = m.kernel(c, counted, divisor)
	d.terms = func() (terms []tensor.Term) {
		for _, delta := range counted {
			for _, term := range delta.terms() {
				terms = append(terms, tensor.Term{Label: c.label(term.Label, delta.operand), Value: term.Value})
			}
		}
		return terms
	}
	return c.computed(d), nil
}

// countedDelta is an operand that has a part in the result.
type countedDelta struct {
	operand int
	weight  float64
	thinner
}

// divisor is that of a position where no delta is outvoted.
func (m taskMethod) divisor(c Call, counted []countedDelta) (float64, error) {
	switch {
	case !c.Params.Truth("normalize"):
		return 1, nil
	case m.votes:
		return c.sumToDivideBy(weightsOfDeltas(counted), "normalize")
	}
	return c.sumToDivideBy(c.weights(), "normalize")
}

func weightsOfDeltas(counted []countedDelta) []float64 {
	weights := make([]float64, len(counted))
	for i, delta := range counted {
		weights[i] = delta.weight
	}
	return weights
}

func (m taskMethod) kernel(c Call, counted []countedDelta, divisor float64) kernel {
	weights, lambda, normalize := weightsOfDeltas(counted), c.Params.Number("lambda"), c.Params.Truth("normalize")
	return func(dst []float32, in *run) {
		parts := make([][]float32, 0, 8)
		for _, delta := range counted {
			part := in.operands[delta.operand]
			vector.Subtract(part, part, in.base)
			if delta.apply != nil {
				delta.apply(part, in)
			}
			vector.Scale(part, part, float32(delta.weight))
			parts = append(parts, part)
		}
		if !m.votes {
			sumOf(dst, parts)
			vector.AddScaled(dst, in.base, dst, float32(lambda/divisor))
			return
		}
		vote, agreeing := in.spare[0], in.spare[1]
		sumOf(vote, parts)
		sumAgreeing(dst, agreeing, vote, parts, weights)
		if normalize {
			vector.DivideOrKeep(dst, dst, agreeing)
		}
		vector.AddScaled(dst, in.base, dst, float32(lambda))
	}
}

func (m taskMethod) formula(c Call) string {
	formula := "base + lambda × Σ weightᵢ × (xᵢ − base)"
	if m.thinning.prepare != nil {
		formula = "base + lambda × Σ weightᵢ × thinned(xᵢ − base)"
	}
	if c.Params.Truth("normalize") {
		formula += " ÷ Σ weightᵢ"
	}
	if m.votes {
		formula += ", over the terms that have the sign of their sum"
	}
	return formula
}
