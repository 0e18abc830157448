package treemap

// plot is a rectangle of the ground.
type plot struct{ left, back, right, front float64 }

func (p plot) width() float64 { return p.right - p.left }
func (p plot) depth() float64 { return p.front - p.back }

// cut takes a share off the left, or else off the back.
func (p plot) cut(share float64, offLeft bool) (taken, rest plot) {
	taken, rest = p, p
	if offLeft {
		taken.right = min(p.left+share*p.width(), p.right)
		rest.left = taken.right
	} else {
		taken.front = min(p.back+share*p.depth(), p.front)
		rest.back = taken.front
	}
	return taken, rest
}

// squarify divides a plot in proportion to amounts, which are positive and falling. It lays strips along the shorter
// side of what is left, and adds to each strip for as long as that makes its least square piece squarer.
func squarify(ground plot, amounts []float64) []plot {
	// Summed from the smallest up, so that no subtraction loses the last ones.
	remaining := make([]float64, len(amounts)+1)
	for i := len(amounts) - 1; i >= 0; i-- {
		remaining[i] = remaining[i+1] + amounts[i]
	}
	plots := make([]plot, 0, len(amounts))
	for first := 0; first < len(amounts); first = len(plots) {
		count, sum := stripOf(ground, amounts[first:], remaining[first])
		isWide := ground.width() >= ground.depth()
		var strip plot
		strip, ground = ground.cut(sum/remaining[first], isWide)
		for _, amount := range amounts[first : first+count-1] {
			var piece plot
			piece, strip = strip.cut(amount/sum, !isWide)
			plots, sum = append(plots, piece), sum-amount
		}
		plots = append(plots, strip)
	}
	return plots
}

// stripOf says how many of the amounts the next strip takes, and their sum.
func stripOf(ground plot, amounts []float64, total float64) (count int, sum float64) {
	length, across := min(ground.width(), ground.depth()), max(ground.width(), ground.depth())
	worstAspect := func(sum, smallest float64) float64 {
		thickness := across * sum / total
		return max(length*amounts[0]/sum/thickness, thickness/(length*smallest/sum))
	}
	count, sum = 1, amounts[0]
	for count < len(amounts) && worstAspect(sum+amounts[count], amounts[count]) <= worstAspect(sum, amounts[count-1]) {
		sum += amounts[count]
		count++
	}
	return count, sum
}
