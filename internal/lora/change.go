package lora

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// mostExperts is far above any model's, and keeps a few bytes of header from asking for millions of patches.
const mostExperts = 4096

// mlxEmbedding tells an embedding from a projection, which mlx-lm's names and shapes do not.
var mlxEmbedding = regexp.MustCompile(`(^|\.)(wte|wpe|embed_tokens|embed_in|\w*embeddings?)$`)

// change is scale · B·A for one weight: a matrix of outs × ins, or a stack of them.
type change struct {
	prefix, target   string // the weight's name in the model that was trained
	storedA, storedB format.Named
	magnitude        *format.Named // DoRA's, one for each output

	a, b                      factor // rank × ins, and outs × rank. A bias has no a.
	matrices, outs, ins, rank int64
	alpha, scale              float64

	window    tensor.Shape // of a convolution: the axes that ins stands for
	stacked   bool
	embedding bool // PEFT treats the vocabulary as an embedding's input, so the weight is [in, out]
}

// factor says where the cells of a stack of matrices lie in a stored tensor, by the stride of each axis.
type factor struct {
	stored           tensor.Tensor
	matrix, row, col int64
}

func (f factor) transposed() factor {
	f.row, f.col = f.col, f.row
	return f
}

func (f factor) view(matrix, rows, cols int64) tensor.Tensor {
	steps := []tensor.Step{{Count: rows, Stride: f.row}, {Count: cols, Stride: f.col}}
	return tensor.ViewOrUnreadable(f.stored, tensor.Shape{rows, cols}, matrix*f.matrix, steps...)
}

func (c *change) isBias() bool { return c.a.stored == nil }

// shape is that of the weight, stored either way round.
func (c *change) shape(inOut bool) tensor.Shape {
	shape := tensor.Shape{c.outs, c.ins}
	switch {
	case c.isBias():
		return shape[:1]
	case len(c.window) > 0:
		return append(shape[:1], c.window...)
	case inOut:
		slices.Reverse(shape)
	}
	if c.stacked {
		return append(tensor.Shape{c.matrices}, shape...)
	}
	return shape
}

// transpose exchanges the outputs and the inputs.
func (c *change) transpose() {
	c.a, c.b = c.b.transposed(), c.a.transposed()
	c.outs, c.ins = c.ins, c.outs
}

// ofBias treats lora_B's bias as a change of rank one to a matrix with one column.
func (c *change) ofBias(bias format.Named) *change {
	return &change{
		prefix: c.prefix, target: strings.TrimSuffix(c.target, weightSuffix) + biasSuffix,
		storedB: bias, b: factor{stored: bias.Tensor, row: 1},
		matrices: 1, outs: c.outs, ins: 1, rank: 1, alpha: c.alpha, scale: c.scale,
	}
}

func (c *contents) changeOf(name string, m *module) (*change, error) {
	change := &change{target: name + weightSuffix, storedA: m[slotA], storedB: m[slotB], matrices: 1}
	a, b := change.storedA.Tensor.Shape(), change.storedB.Tensor.Shape()
	if len(a) < 2 || len(a) != len(b) || a.Count() == 0 || b.Count() == 0 {
		return nil, c.disagree(change.storedA, change.storedB)
	}
	lay := c.layAsPEFT
	if c.mlx {
		lay = c.layAsMLX
	}
	if err := lay(change, name); err != nil {
		return nil, err
	}
	if change.matrices > mostExperts || !change.shape(false).Countable() {
		return nil, c.refuse("the change to %q is too large: %v", name, change.shape(false)).
			WithCure("keep to %d experts, and to %d values", mostExperts, int64(tensor.LargestCount))
	}
	switch magnitude := m[slotMagnitude]; {
	case c.DoRA != (magnitude.Name != ""):
		return nil, c.refuse("%s and the tensors disagree on whether %q has a DoRA magnitude", ConfigFile, name).
			WithCure(saveAgain)
	case c.DoRA && (magnitude.Tensor.Shape().Count() != change.outs || change.stacked):
		return nil, c.disagree(magnitude, change.storedB)
	case c.DoRA:
		change.magnitude = &magnitude
	}
	return change, nil
}

// layAsPEFT reads A as [rank, in…] and B as [out, rank, 1…]. For E experts, A has E blocks of rank rows, and B has
// rank blocks of E columns.
func (c *contents) layAsPEFT(change *change, name string) error {
	a, b := change.storedA.Tensor.Shape(), change.storedB.Tensor.Shape()
	if a[0] != b[1] || b[2:].Count() != 1 {
		return c.disagree(change.storedA, change.storedB)
	}
	parameter, err := c.parameterOf(name)
	if err != nil {
		return err
	}
	key := cmp.Or(parameter, name)
	change.target = cmp.Or(parameter, change.target)
	rank := c.rankOf(key)
	change.rank = int64(max(1, min(rank, float64(a[0]))))
	change.matrices = a[0] / change.rank
	if float64(change.rank) != rank || a[0]%change.rank != 0 || (change.matrices > 1 && parameter == "") {
		return c.refuse("%q has the shape %v, but %s gives it the rank %g", change.storedA.Name, a, ConfigFile, rank).
			WithCure("use the %s that was saved with these weights", ConfigFile)
	}
	change.stacked = change.matrices > 1
	if len(a) > 2 && change.stacked {
		return c.disagree(change.storedA, change.storedB)
	}
	if len(a) > 2 {
		change.window = a[1:]
	}
	change.outs, change.ins = b[0], a[1:].Count()
	change.a = factor{stored: change.storedA.Tensor, matrix: change.rank * change.ins, row: change.ins, col: 1}
	change.b = factor{stored: change.storedB.Tensor, matrix: 1, row: b[1], col: change.matrices}
	change.embedding = strings.Contains(change.storedA.Name, ".lora_embedding_A")
	change.alpha, change.scale = c.scaling(key)
	return nil
}

// layAsMLX reads a projection as [in, rank] and [rank, out], an embedding as [vocabulary, rank] and [rank, channel],
// and a stack as [E, rank, in] and [E, out, rank].
func (c *contents) layAsMLX(change *change, name string) error {
	a, b := change.storedA.Tensor, change.storedB.Tensor
	sizesA, sizesB := a.Shape(), b.Shape()
	change.alpha, change.scale = c.scaling(name)
	switch {
	case len(sizesA) == 2 && sizesA[1] == sizesB[0]:
		change.outs, change.rank, change.ins = sizesA[0], sizesA[1], sizesB[1]
		change.b, change.a = factor{stored: a, row: change.rank, col: 1}, factor{stored: b, row: change.ins, col: 1}
		if !mlxEmbedding.MatchString(name) {
			change.transpose()
		}
	case len(sizesA) == 3 && sizesA[0] == sizesB[0] && sizesA[1] == sizesB[2]:
		change.stacked, change.matrices = true, sizesA[0]
		change.outs, change.rank, change.ins = sizesB[1], sizesA[1], sizesA[2]
		change.a = factor{stored: a, matrix: change.rank * change.ins, row: change.ins, col: 1}
		change.b = factor{stored: b, matrix: change.outs * change.rank, row: change.rank, col: 1}
	default:
		return c.disagree(change.storedA, change.storedB)
	}
	return nil
}
