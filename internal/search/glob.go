package search

import (
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

// Glob lists the tensors at or under every node whose name, path or address matches. A part or a plane is listed if it
// matches and its tensor does not.
func Glob(graph *model.Graph, glob string) (found []*model.Node, err error) {
	if node, ok := graph.Find(glob); ok {
		return node.ValuesUnder(), nil
	}
	fits, err := text.Matcher(glob)
	if err != nil {
		return nil, fault.New(glob, "not a valid pattern").WithCure("write ranges from low to high, as in [0-3]")
	}
	graph.Root.Walk(func(node *model.Node) bool {
		matches := fits(node.Name) || fits(node.Path) || fits(node.Address)
		if matches {
			found = append(found, node.ValuesUnder()...)
		}
		return !matches
	})
	return found, nil
}
