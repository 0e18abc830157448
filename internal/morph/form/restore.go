package form

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/adapter"
	"tensormorph/internal/align"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// trainingPrefixes are what DistributedDataParallel and torch.compile put before every name.
var trainingPrefixes = []string{"module.", "_orig_mod.", "module."}

// restored gives the tensors under their original names, in their original orientation and order of rows. It leaves
// out what the file holds besides the model: an optimiser's state, a graph's constants, a quantiser's measurements.
func restored(c *checkpoint.Checkpoint) []model.Entry {
	stored := c.Inventory()
	entries := make([]model.Entry, 0, len(stored.Entries))
	for _, entry := range ofTheModel(stored.Entries, c.Format) {
		values := entry.Tensor
		if entry.PairedHeads > 0 {
			values = align.UnpairHeads(values, entry.PairedHeads)
		}
		if entry.PlusOne {
			values = lessOne(values)
		}
		if isTurned(entry, c.Graph, stored.Config) {
			values = align.Turn(values)
		}
		entries = append(entries, model.Entry{Name: cmp.Or(entry.ReadAs, entry.Name), Tensor: values, SameAs: entry.SameAs})
	}
	for _, prefix := range trainingPrefixes {
		if !slices.ContainsFunc(entries, func(entry model.Entry) bool { return !strings.HasPrefix(entry.Name, prefix) }) {
			for i := range entries {
				entries[i].Name = entries[i].Name[len(prefix):]
			}
		}
	}
	return entries
}

// ofTheModel keeps the buffers of a pickled module, such as a batch norm's, which stand beside its parameters.
func ofTheModel(entries []model.Entry, container string) []model.Entry {
	moduleOf := func(entry model.Entry) string { return entry.Name[:max(0, strings.LastIndexByte(entry.Name, '.'))] }
	hasParameters := map[string]bool{}
	for _, entry := range entries {
		if module := moduleOf(entry); container == pytorchFormat && module != "" && !entry.Buffer {
			hasParameters[module] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry model.Entry) bool { return entry.Buffer && !hasParameters[moduleOf(entry)] })
}

// isTurned knows that transformers keeps GPT-2's projections as [in, out], and all others as [out, in].
func isTurned(entry model.Entry, graph *model.Graph, config map[string]any) bool {
	node, found := graph.Find(entry.Name)
	if !found || len(entry.Tensor.Shape()) != 2 {
		return false
	}
	isProjection := strings.HasPrefix(node.Address, "/layer/") && len(node.Axes) == 2
	if graph.Architecture.Type != "gpt2" || !isProjection {
		return entry.InOut
	}
	// Without a config it may be one of GPT-2's descendants, which have its names and not its orientation.
	return config != nil && !node.StoredInOut()
}

func lessOne(stored tensor.Tensor) tensor.Tensor {
	width := tensor.LayoutOf(stored.Shape()).Cols
	return tensor.NewComputed(tensor.Recipe{
		Shape: stored.Shape(), DType: tensor.F32, Key: "less one", Width: width,
		Inputs: []tensor.Plane{{Role: "stored", Tensor: stored}},
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			err := stored.Read32(ctx, box.Within(width), dst)
			for i := range dst {
				dst[i]--
			}
			return err
		},
	})
}

// unstacked gives each expert of a stack a tensor, named by putting its number in place of the # in a pattern.
func unstacked(stack tensor.Tensor, pattern string) []model.Entry {
	shape := stack.Shape()
	if len(shape) < 2 || shape.Count() == 0 || shape[0] > mostExperts {
		return []model.Entry{{Name: strings.Replace(pattern, "#.", "", 1), Tensor: stack}}
	}
	experts, size := make([]model.Entry, shape[0]), shape[1:].Count()
	for i := range experts {
		experts[i].Name = strings.Replace(pattern, "#", strconv.Itoa(i), 1)
		experts[i].Tensor = tensor.ViewOrUnreadable(stack, shape[1:], int64(i)*size, tensor.Step{Count: size, Stride: 1})
	}
	return experts
}

// mostExperts is many times what any layer has.
const mostExperts = 1 << 14

// withoutTiedCopies drops a tensor that shares another's storage, where transformers will tie the two again. Any
// other such tensor is written in full.
func withoutTiedCopies(entries []model.Entry, config map[string]any, family *model.Family) []model.Entry {
	shared := map[string]bool{}
	for i, entry := range entries {
		if entry.SameAs != "" {
			shared[entry.Name], entries[i].SameAs = true, ""
		}
	}
	if len(shared) == 0 {
		return entries
	}
	graph := adapter.Build(model.Inventory{Entries: entries, Config: config, Family: family})
	return slices.DeleteFunc(entries, func(entry model.Entry) bool {
		node, _ := graph.Find(entry.Name)
		return shared[entry.Name] && node.TiedTo != nil && node.TiedTo.Tensor.Identity() == entry.Tensor.Identity()
	})
}
