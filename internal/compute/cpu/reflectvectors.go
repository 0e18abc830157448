//go:build (amd64 || arm64) && !purego

package cpu

// reflectVectors does as many columns before the diagonal as fill whole vectors, and returns their dot with Next.
func (r *Reflection) reflectVectors(row []float64) (done int, dot float64) {
	var dots [8]float64
	here := len(row) - 1
	done = here / len(dots) * len(dots)
	if done == 0 || !canReflect {
		return 0, 0
	}
	weights := [3]float64{r.V[here], r.W[here], r.Next[here]}
	reflectRow(&row[0], &r.V[0], &r.W[0], &r.Next[0], &r.Product[:done][0], done, &weights, &dots)
	for _, part := range dots {
		dot += part
	}
	return done, dot
}
