package flow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

const mostProjections = 48

var resultNames = map[string]string{"q": "Q", "k": "K", "v": "V", "up": "H", "gate": "G", "router": "R"}

// takesEarlier has the roles whose input is made from the results before them in their block.
var takesEarlier = []string{"o", "down", "q_b", "kv_b"}

// multiply adds the products of a stage, in the order that they were made.
func (b *builder) multiply(s stage) error {
	if !slices.ContainsFunc(s.outputs, func(output *Capture) bool { return hasValues(output.Node) }) {
		b.note(`This was traced without its values. With level="full" it is drawn as products.`)
		return nil
	}
	attended := map[*Capture]bool{}
	projections := 0
	for _, output := range s.outputs {
		// Attention's captures belong to a module that has not returned yet when its output projection does.
		attention := b.attentionAround(s, output)
		if attention != nil && !attended[attention] && (roleOf(output) == "o" || output.Module == attention.Module) {
			attended[attention] = true
			b.heads(s, attention, output)
		}
		if projections < mostProjections && b.projection(s, output) {
			if projections++; projections == mostProjections {
				b.note("Only the first %d projections are drawn.", mostProjections)
			}
		}
		if choices := b.beside(output, "choices"); choices != nil {
			if err := b.experts(s, choices); err != nil {
				return err
			}
		}
	}
	return nil
}

// bandOf names the block of a stage that a node lies in.
func bandOf(s stage, node *model.Node) string {
	within := strings.TrimPrefix(node.Address, s.group.Address+"/")
	if block, _, isBelow := strings.Cut(within, "/"); isBelow {
		return block
	}
	return ""
}

// projection adds a module that multiplies its input with a matrix, and says whether this is one.
func (b *builder) projection(s stage, output *Capture) bool {
	input := b.beside(output, "input")
	if input == nil || !hasValues(input.Node) || !hasValues(output.Node) || strings.Contains(output.Class, "Embedding") {
		return false
	}
	role, module := roleOf(output), path.Dir(output.Node.Address)
	x, y := b.activation(input, "X"), b.activation(output, cmp.Or(resultNames[role], "Y"))
	w, isProjection := b.weightBetween(x, y, output)
	if !isProjection || x.rows.Length != y.rows.Length {
		return false
	}
	product := api.Product{Label: role, Address: module, Band: bandOf(s, output.Node), Captured: true}
	if _, found := b.Graph.Find(path.Join(module, "bias")); found {
		product.After = "adding the bias"
	}
	if slices.Contains(takesEarlier, role) || output.Node.Parent.Block == "" {
		product.From = b.lastStepOf(product.Band)
	}
	parts := outputParts(w)
	if len(parts) == 0 {
		b.add(product, x, w, y)
	}
	for _, part := range parts {
		product.Label = path.Base(path.Dir(part.Address))
		result := y.columns(part.Share.Start, part.Share.Length)
		result.Label = cmp.Or(resultNames[product.Label], "Y")
		b.add(product, x, weightOf(part, !w.Turned), result)
	}
	return true
}

// weightBetween is the matrix that takes x to y. Without the weights it is blank, and the module's class must tell.
func (b *builder) weightBetween(x, y matrix, output *Capture) (w matrix, found bool) {
	if weight := b.weightAt(path.Dir(output.Node.Address)); weight != nil {
		w = weightOf(weight, weight.StoredInOut() || output.Class == "Conv1D")
		w.Label = "W_" + roleOf(output)
		return w, w.rows.Length == x.cols.Length && w.cols.Length == y.cols.Length
	}
	if !strings.Contains(output.Class, "Linear") && output.Class != "Conv1D" && roleOf(output) != "router" {
		return w, false
	}
	b.note("The planes of the weights are blank until those are laid under the run.")
	return matrix{Plane: api.Plane{Label: "W_" + roleOf(output)}, rows: x.cols, cols: y.cols}, true
}

// outputParts are the q, k and v of a fused weight, if each is one stretch of its outputs.
func outputParts(w matrix) (parts []*model.Node) {
	if w.node == nil {
		return nil
	}
	for _, child := range w.node.Children {
		if child.Kind != model.KindPart {
			continue
		}
		share := child.Share
		if share.Length == 0 || (share.Period > 0 && share.Period < w.cols.Length) || len(child.Tensor.Shape()) != 2 {
			return nil
		}
		parts = append(parts, child)
	}
	return parts
}

// lastStepOf lists the products that end a band so far.
func (b *builder) lastStepOf(band string) (places []int) {
	step := 0
	for place, product := range b.Products {
		if product.Band != band || product.Step < step {
			continue
		}
		if product.Step > step {
			step, places = product.Step, nil
		}
		places = append(places, place)
	}
	return places
}

// add completes a product from its planes, and puts it one step after those that it takes results from.
func (b *builder) add(product api.Product, left, right, result matrix) {
	product.Left, product.Right, product.Result = left.Plane, right.Plane, result.Plane
	product.Rows, product.Depth, product.Cols = left.rows, left.cols, right.cols
	product.From = append([]int{}, product.From...)
	for _, place := range product.From {
		product.Step = max(product.Step, b.Products[place].Step+1)
	}
	b.Products = append(b.Products, product)
}
