package tensor

import (
	"context"
	"slices"
)

// Pass is work over a whole tensor, such as a factorisation, that a lazy tensor needs before any of it can be read.
// It is made of scheduler steps, so it cannot run inside the step that reads.
type Pass interface {
	// Work is about how many multiply-adds are left, and 0 once the pass has run.
	Work() float64
	// Run does the work, or returns at once if it is done. The inputs' own passes have run before.
	Run(ctx context.Context) error
}

// PassesOf lists the passes that reading t needs, through any views and operations, in an order to run them in.
func PassesOf(t Tensor) []Pass {
	var passes []Pass
	for _, recipe := range recipesWithPasses(t) {
		passes = append(passes, recipe.Pass)
	}
	return passes
}

func recipesWithPasses(t Tensor) []*Recipe {
	var recipes []*Recipe
	seen := map[*Computed]bool{}
	var visit func(t Tensor)
	visit = func(t Tensor) {
		if view, isView := t.(*View); isView {
			visit(view.base)
		}
		computed := computedIn(t)
		if computed == nil || seen[computed] {
			return
		}
		seen[computed] = true
		for _, input := range computed.recipe.Inputs {
			visit(input.Tensor)
		}
		if computed.recipe.Pass != nil {
			recipes = append(recipes, &computed.recipe)
		}
	}
	visit(t)
	return recipes
}

// PendingWork is about how many multiply-adds must be done before t can be read.
func PendingWork(t Tensor) float64 {
	var total float64
	for _, recipe := range recipesWithPasses(t) {
		work := recipe.Pass.Work()
		if work == 0 {
			continue
		}
		total += work
		for _, input := range recipe.Inputs {
			total += WorkPerValue(input.Tensor) * float64(input.Tensor.Shape().Count())
		}
	}
	return total
}

// WorkPerValue is the multiply-adds that recipes declare for reading one value of t. An input of a recipe's own shape
// is taken to be read along with it.
func WorkPerValue(t Tensor) float64 {
	if view, isView := t.(*View); isView {
		return WorkPerValue(view.base)
	}
	computed := computedIn(t)
	if computed == nil {
		return 0
	}
	work := computed.recipe.WorkPerValue
	if computed.recipe.Sealed {
		return work
	}
	for _, input := range computed.recipe.Inputs {
		if slices.Equal(input.Tensor.Shape(), t.Shape()) {
			work += WorkPerValue(input.Tensor)
		}
	}
	return work
}

// Prepare runs the passes that reading t needs. It must not be called inside a scheduler's step.
func Prepare(ctx context.Context, t Tensor) error {
	for _, pass := range PassesOf(t) {
		if err := pass.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
