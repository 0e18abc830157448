package cpu

// Reflection is one round in the reduction of a symmetric matrix A to three diagonals. It subtracts VWᵀ + WVᵀ from A
// and adds A·Next to Product, so that A passes through the cache once. A round is too short to send to another
// device, so this is no operation of compute.Backend.
type Reflection struct {
	V, W, Next, Product []float64
}

// ReflectRow does the work of one row of A's lower triangle, given up to and including the diagonal.
func (r *Reflection) ReflectRow(row []float64) {
	here := len(row) - 1
	done, dot := r.reflectVectors(row)
	v, w, next := r.V[here], r.W[here], r.Next[here]
	for col := done; col < here; col++ {
		value := row[col] - v*r.W[col] - w*r.V[col]
		row[col] = value
		dot += value * r.Next[col]
		r.Product[col] += value * next
	}
	row[here] -= 2 * v * w
	r.Product[here] += dot + row[here]*next
}
