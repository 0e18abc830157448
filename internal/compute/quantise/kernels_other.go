//go:build !amd64 || purego

package quantise

var (
	spanOf        = plainSpan
	sumAbove      = plainSumAbove
	roundEvenly   = plainRoundEvenly
	roundToSigns  = plainRoundToSigns
	roundToFloats = plainRoundToFloats
	roundToTable  = plainRoundToTable
	roundTiesAway = plainRoundTiesAway
	compare       = plainCompare
)

func fitAffine(b *affineBlock, low, inverse *lanes, sums *affineSums) {
	plainFitAffine(b, low, inverse, sums)
}

func affineLoss(b *affineBlock, low, step, loss *lanes) { plainAffineLoss(b, low, step, loss) }

func fitSigned(values *[Q6SubBlock]lanes, inverse, product, square *lanes) {
	plainFitSigned(values, inverse, product, square)
}
