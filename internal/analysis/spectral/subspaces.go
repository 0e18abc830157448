package spectral

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/fault"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// A subspace has at most subspaceRank dimensions, and at most a subspaceShare of the shared side's, since larger
// ones overlap by chance.
const subspaceRank, subspaceShare = 16, 4

func (p Part) width() int { return int(p.Shared.countIn(p.Matrix.Layout)) }

func (p Part) method() method {
	how := methodFor(p.Matrix.Layout, subspaceRank)
	how.rank = min(how.rank, subspaceRank, max(1, p.width()/subspaceShare))
	return how
}

func checkSubspaces(units []Unit) error {
	for _, part := range units[0] {
		if err := checkRank(part.Matrix.Layout, subspaceRank); err != nil {
			return err
		}
		if most := mostHeld / part.method().rank / part.width(); len(units) > most {
			return fault.New("", "%d subspaces among %d dimensions are too large to hold", len(units), part.width()).
				WithCure("compare at most %d, or compare their weights", most)
		}
	}
	return nil
}

func subspacesWork(part Part, units int) float64 {
	how := part.method()
	return float64(units)*how.factorsWork() + linalg.GramWork(int64(part.width()), units*how.rank)
}

// compareSubspaces takes the cosine between the units' projectors, since ⟨P, Q⟩ is the sum of the squared cosines of
// the angles between their subspaces. It holds the subspaces of one part at a time.
func compareSubspaces(ctx context.Context, engine linalg.Engine, units []Unit) (Similarity, error) {
	result := Similarity{Count: len(units)}
	products := compute.NewMatrix[float64](len(units), len(units))
	var dimensions int
	for i, part := range units[0] {
		how := part.method()
		bases := compute.NewMatrix[float32](len(units)*how.rank, part.width())
		for number, unit := range units {
			nonFinite, err := unit[i].findBasis(ctx, engine, bases.Band(number*how.rank, how.rank))
			if err != nil {
				return result, err
			}
			result.NonFinite += nonFinite
		}
		if err := addOverlaps(ctx, engine, products, bases); err != nil {
			return result, err
		}
		result.Rank, result.Estimate = max(result.Rank, how.rank), result.Estimate || how.isEstimate
		result.Chance += float64(how.rank*how.rank) / float64(part.width())
		dimensions += how.rank
	}
	result.Values, result.Chance = cosines(products), result.Chance/float64(dimensions)
	return result, nil
}

// findBasis writes the top singular vectors on the shared side. Those whose values are noise stay zero.
func (p Part) findBasis(ctx context.Context, engine linalg.Engine, basis compute.Matrix[float32]) (nonFinite int64, err error) {
	isLong := p.Shared == longSide(p.Matrix.Layout)
	found, err := p.method().factorise(ctx, engine, p.Matrix, isLong)
	if err != nil {
		return 0, err
	}
	for i := range basis.Rows {
		vector, factor := basis.Row(i), found.toUnitLength(i)
		switch {
		case factor == 0:
		case isLong:
			for line := range vector {
				vector[line] = float32(float64(found.Coordinates.At(line, i)) * factor)
			}
		default:
			copy(vector, found.Directions.Row(i))
		}
	}
	return found.Spectrum.NonFinite, nil
}

// addOverlaps adds to the lower triangle of products the sum of the squared inner products of each two units' bases.
func addOverlaps(ctx context.Context, engine linalg.Engine, products compute.Matrix[float64], bases compute.Matrix[float32]) error {
	const unitsAtOnce = 12
	rank := bases.Rows / products.Rows
	for group := range int(tensor.CeilDiv(int64(products.Rows), unitsAtOnce)) {
		first := group * unitsAtOnce * rank
		own := bases.Band(first, unitsAtOnce*rank)
		inner, err := linalg.Multiply(ctx, engine, own, bases.Band(0, first+own.Rows).T())
		if err != nil {
			return err
		}
		for row := range inner.Rows {
			sums := products.Row((first + row) / rank)
			for col, value := range inner.Row(row) {
				sums[col/rank] += float64(value) * float64(value)
			}
		}
	}
	return nil
}
