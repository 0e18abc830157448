package morph

import (
	"maps"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
)

// labelKeys are the settings from which transformers builds a classifier.
var labelKeys = []string{"id2label", "label2id", "num_labels", "_num_labels", "problem_type"}

// adoptLabels lets a classifier that the frame gains bring its labels, without which it would load in the wrong size.
func adoptLabels(result *form.Contents, frame, giver *form.Model, gained *model.Node) {
	hasOwn := slices.ContainsFunc(frame.Graph().Tensors(), func(node *model.Node) bool { return scoresLabels(node, frame) })
	if result.Config == nil || hasOwn || !scoresLabels(gained, giver) {
		return
	}
	result.Config = maps.Clone(result.Config)
	for _, key := range labelKeys {
		delete(result.Config, key)
		if value, isSet := giver.Config[key]; isSet {
			result.Config[key] = value
		}
	}
}

// scoresLabels reports whether a tensor is a head with a row for each of its model's labels.
func scoresLabels(node *model.Node, of *form.Model) bool {
	labels, _ := of.Config["id2label"].(map[string]any)
	shape := node.Tensor.Shape()
	return len(labels) > 0 && len(shape) == 2 && shape[0] == int64(len(labels)) && isHead(node, of.Graph())
}
