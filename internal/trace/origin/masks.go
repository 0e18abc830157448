package origin

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
)

// capture is a record with its place in the step and its statistics.
type capture struct {
	*tmrun.Capture
	stats.Summary
	order int
}

func (c *capture) isFinite() bool { return c.NaN+c.Inf == 0 }

func (c *capture) isBackward() bool {
	return c.Kind == tmrun.InputGrad || c.Kind == tmrun.OutputGrad || c.Kind == tmrun.ParamGrad
}

// likeness is the same for all captures of one tensor, as a module's output and the next one's input are.
func (c *capture) likeness() string { return fmt.Sprint(c.DType, c.Shape, c.Summary) }

// meantInfinities holds the likenesses of the tensors whose Inf stands for "never attend here". Statistics do not tell
// its sign, but a +Inf there turns into NaN in the softmax, which is then found.
func (p *pass) meantInfinities() map[string]bool {
	meant := map[string]bool{}
	for _, c := range p.captures {
		if c.Inf > 0 && c.NaN == 0 && !c.isBackward() && (isAdditiveMask(c) || p.isMaskedScores(c)) {
			meant[c.likeness()] = true
		}
	}
	return meant
}

// isAdditiveMask goes by the name, or for one that is passed by position, by its being zero wherever it is finite.
func isAdditiveMask(c *capture) bool {
	part := strings.ToLower(c.Part)
	switch {
	case c.Kind == tmrun.Mask:
		return true
	case c.Kind != tmrun.Input && c.Kind != tmrun.Output:
		return false
	case strings.Contains(part, "mask"), strings.HasSuffix(part, "_bias"):
		return true
	}
	return c.Kind == tmrun.Input && part != "" && len(c.Shape) >= 2 && c.Finite > 0 && c.Zero == c.Finite
}

func (p *pass) isMaskedScores(c *capture) bool {
	if c.Kind != tmrun.Input && c.Kind != tmrun.Output {
		return false
	}
	return hasCausalCount(c) || slices.ContainsFunc(p.captures, func(other *capture) bool {
		isItsSoftmax := other.Kind == tmrun.Output && c.Kind == tmrun.Input && sameCall(c, other) &&
			strings.Contains(p.classOf(c.Module), "Softmax")
		isItsProbs := other.Kind == tmrun.Probs && isWithin(c.Module, other.Module) && slices.Equal(other.Shape, c.Shape)
		return (isItsSoftmax || isItsProbs) && other.NaN == 0
	})
}

// hasCausalCount reports square matrices with exactly as many Inf as lie above their diagonals.
func hasCausalCount(c *capture) bool {
	const leastSide = 3 // in less, one overflow would pass for a mask
	rank := len(c.Shape)
	if rank < 2 || c.Shape[rank-1] != c.Shape[rank-2] || c.Shape[rank-1] < leastSide {
		return false
	}
	side := c.Shape[rank-1]
	return c.Inf == c.Shape[:rank-2].Count()*side*(side-1)/2
}

func sameCall(a, b *capture) bool { return a.Module == b.Module && a.Call == b.Call }

// isWithin reports whether a module is another, or lies under it.
func isWithin(module, outer string) bool {
	return outer == "" || module == outer || strings.HasPrefix(module, outer+".")
}
