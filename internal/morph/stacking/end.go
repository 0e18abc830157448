package stacking

import (
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
)

// headKeys are the settings that go with a task's head.
var headKeys = []string{"architectures", "id2label", "label2id", "num_labels", "_num_labels", "problem_type"}

// appendEnd adds what follows the operand's layers: the final norm, the head, an encoder's decoder.
func (o *operand) appendEnd(result *form.Contents, lead *list, notify func(error)) error {
	_, after := lead.around()
	for _, node := range after {
		if err := o.appendCounterpart(result, node, lead); err != nil {
			return err
		}
	}
	if o.matches == nil {
		return nil
	}
	if err := o.appendSpare(result, lead); err != nil {
		return err
	}
	if result.Config != nil && o.model.Config["architectures"] != nil {
		for _, key := range headKeys {
			if value, isSet := o.model.Config[key]; isSet {
				result.Config[key] = value
			} else {
				delete(result.Config, key)
			}
		}
	}
	if tiesHead(lead.model) && tiesHead(o.model) {
		notify(fault.New("", "the head is tied to the embedding, so it comes from %s and not from %s", lead.label, o.label).
			WithCure("for another embedding, begin with a layer of the model that has it"))
	}
	return nil
}

func tiesHead(m *form.Model) bool {
	head, found := m.Graph().Find("/head/weight")
	return found && (head.TiedTo != nil || len(head.Aliases) > 0)
}

func (o *operand) appendCounterpart(result *form.Contents, node *model.Node, lead *list) error {
	match := o.matches[node.Name]
	staysTied := match != nil && node.TiedTo != nil && (len(match.B) == 0 || match.Method == align.ByTie || match.B[0].TiedTo != nil)
	switch {
	case match == nil, staysTied && !follows(node.TiedTo, lead):
		result.Tensors = append(result.Tensors, lead.named[node.Name])
	case len(match.B) == 0 && (node.Buffer || isHead(node)):
		// The result has the last operand's head instead.
	case match.Status == align.ShapeChanged && isHead(node) && !match.SharesRows() && len(match.B) == 1:
		classifier := o.stored(match.B[0])
		classifier.Name = node.Name
		result.Tensors = append(result.Tensors, classifier)
	default:
		taken, err := o.take(match, lead)
		if err != nil {
			return err
		}
		if node.TiedTo != nil && !staysTied {
			result.Untie(node.Name)
		}
		result.Tensors = append(result.Tensors, taken)
	}
	return nil
}

// appendSpare adds the heads that only this operand stores.
func (o *operand) appendSpare(result *form.Contents, lead *list) error {
	for _, match := range o.spare {
		switch node := match.B[0]; {
		case node.Buffer, node.TiedTo != nil, !follows(node, o.list):
		case match.SharesRows():
			_, err := o.take(match, lead)
			return err
		case !isHead(node):
			return o.surplus(node, lead)
		default:
			if match.Implied {
				result.Untie(node.Name)
			}
			result.Tensors = append(result.Tensors, o.stored(node))
		}
	}
	return nil
}

func follows(node *model.Node, l *list) bool {
	_, after := l.around()
	return slices.Contains(after, node) || slices.Contains(after, node.Parent)
}

// isHead is for the tensors of an operand, which always has layers.
func isHead(node *model.Node) bool { return form.IsHead(node, true) }
