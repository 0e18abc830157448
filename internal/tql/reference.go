package tql

import (
	"regexp"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// ReferencePrefix begins a reference that is a tensor expression.
const ReferencePrefix = "="

var trailingIndex = regexp.MustCompile(`\[\s*(-?\d+\s*(?:,\s*-?\d+\s*)*)?\]\s*$`)

// cutIndex splits whole numbers in brackets off the end of a text.
func cutIndex(text string) (rest string, index []int64, found bool) {
	match := trailingIndex.FindStringSubmatch(text)
	if match == nil {
		return text, nil, false
	}
	index = []int64{}
	for field := range strings.FieldsSeq(strings.ReplaceAll(match[1], ",", " ")) {
		coordinate, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return text, nil, false
		}
		index = append(index, coordinate)
	}
	return strings.TrimSuffix(text, match[0]), index, true
}

// Resolve finds the tensor of a reference that begins with ReferencePrefix. As with any reference, coordinates at its
// end name one value of the whole, and are returned with it. It reads only headers.
func Resolve(from Source, reference string) (node *model.Node, index []int64, err error) {
	if rest, index, found := cutIndex(reference); found {
		if node, err := resolveTensor(from, rest); err == nil {
			if position, inside := node.Tensor.Shape().Position(index); inside {
				return node, node.Tensor.Shape().Coordinates(position), nil
			}
		}
	}
	node, err = resolveTensor(from, reference)
	return node, nil, err
}

func resolveTensor(from Source, reference string) (node *model.Node, err error) {
	text := strings.TrimPrefix(reference, ReferencePrefix)
	defer catch(text, &err)
	query := parse(text)
	if len(query.stages) > 0 || !isSelection(query.head) {
		panic(mistake(Span{0, len(text)}, "this is not a tensor").cure(`write one as in =model["a"] - model["b"]`))
	}
	c := &compiler{scope: &scope{}, plugins: from.Plugins}
	tensor := c.operand(query.head)
	node = tensor.resolve(from).nodes[0]
	if tensor.computed {
		node.Address, node.Path = reference, reference
	}
	return node, nil
}
