package align

import "tensormorph/internal/tensor"

// Turn exchanges the last two axes, lazily.
func Turn(t tensor.Tensor) tensor.Tensor { return transposed(t) }

// UnpairHeads undoes llama.cpp's order of the rows within each head of a q or a k, lazily.
func UnpairHeads(t tensor.Tensor, headSize int64) tensor.Tensor {
	return transposedInHeads(t, headSize/2, 2)
}
