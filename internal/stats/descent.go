package stats

import "slices"

// dependent is the share of its own squared length below which a parent adds no direction to those before it.
const dependent = 1e-10

// Kinship holds the sums over some tensors' parents P₀, P₁… that do not depend on the result. Δᵢ is Pᵢ₊₁ − P₀.
// Counts are fractional where a sample stands for more values.
type Kinship struct {
	// Values counts the places where all the tensors are finite. The sums are over those alone.
	Values float64
	// First is ‖P₀‖².
	First float64
	// Gram holds ⟨Δᵢ, Δⱼ⟩ for j ≤ i, row after row.
	Gram []float64
	// Conflicts counts the places where signs disagree. Mass is Σ|Δᵢ| over all places, and ConflictMass over those.
	Conflicts, Mass, ConflictMass float64
}

// Descent holds the sums over a result R and its parents.
type Descent struct {
	Kinship
	// Toward holds ⟨R − P₀, Δᵢ⟩, and Moved is ‖R − P₀‖².
	Toward []float64
	Moved  float64
}

// NewDescent is empty, and has room for so many parents.
func NewDescent(parents int) Descent {
	others := parents - 1
	return Descent{Kinship: Kinship{Gram: make([]float64, others*parents/2)}, Toward: make([]float64, others)}
}

// Add takes in the sums of other values with as many parents, each counted so many times.
func (d *Descent) Add(other *Descent, times float64) {
	d.Values += times * other.Values
	d.First += times * other.First
	d.Conflicts += times * other.Conflicts
	d.Mass += times * other.Mass
	d.ConflictMass += times * other.ConflictMass
	d.Moved += times * other.Moved
	for i, sum := range other.Gram {
		d.Gram[i] += times * sum
	}
	for i, sum := range other.Toward {
		d.Toward[i] += times * sum
	}
}

func (d *Descent) gram(i, j int) float64 { return d.Gram[i*(i+1)/2+j] }

// squaredDistance is from the result to a parent.
func (d *Descent) squaredDistance(parent int) float64 {
	if parent == 0 {
		return d.Moved
	}
	return max(0, d.Moved-2*d.Toward[parent-1]+d.gram(parent-1, parent-1))
}

// squaredSpread is the mean over all pairs of parents of their squared distance, and 0 for one parent.
func (d *Descent) squaredSpread() float64 {
	var total float64
	for i := range d.Toward {
		total += d.gram(i, i)
		for j := range i {
			total += max(0, d.gram(i, i)-2*d.gram(i, j)+d.gram(j, j))
		}
	}
	return total / float64(max(1, len(d.Gram)))
}

// fit finds the shares, which sum to 1, of the parents' mixture that is nearest to the result, and the squared
// distance that is left. A parent that adds no direction gets 0. The shares are nil if several parents are all the same.
func (d *Descent) fit() (shares []float64, left float64) {
	others := len(d.Toward)
	if others > 0 && d.squaredSpread() == 0 {
		return nil, d.Moved
	}
	// The normal equations are eliminated in the parents' order, with the right-hand side as a last column.
	rows := make([][]float64, others)
	for i := range rows {
		for j := range others {
			rows[i] = append(rows[i], d.gram(max(i, j), min(i, j)))
		}
		rows[i] = append(rows[i], d.Toward[i])
	}
	var independent []int
	left = d.Moved
	for i, pivot := range rows {
		if pivot[i] <= dependent*d.gram(i, i) {
			continue
		}
		independent = append(independent, i)
		left -= pivot[others] / pivot[i] * pivot[others]
		for _, row := range rows[i+1:] {
			factor := row[i] / pivot[i]
			for j := range row {
				row[j] -= factor * pivot[j]
			}
		}
	}
	shares = make([]float64, others+1)
	shares[0] = 1
	for _, i := range slices.Backward(independent) {
		rest := rows[i][others]
		for j := i + 1; j < others; j++ {
			rest -= rows[i][j] * shares[j+1]
		}
		shares[i+1] = rest / rows[i][i]
		shares[0] -= shares[i+1]
	}
	return shares, max(0, left)
}
