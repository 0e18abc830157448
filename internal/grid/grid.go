// Package grid gives every node integer coordinates. They follow from its address alone, so that two models line up
// on them level by level.
package grid

import (
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// None is the Number at a level that a node spans or lies outside of.
const None = model.Unnumbered

// Coordinate is a place along one level.
type Coordinate struct {
	Number int64
	// Word is the stretch of the address that Number stands for: "attn", "shared/up". Layers and experts have none.
	Word string
}

var none = Coordinate{Number: None}

// Place is where a node lies. /encoder/layer/3/moe/expert/7/up/weight has a coordinate at every level.
type Place struct {
	Stack, Layer, Block, Expert, Role, Tensor Coordinate
}

// Level is a coordinate with the name of its level.
type Level struct {
	Name string
	Coordinate
}

// Levels lists the coordinates that the place has, the outermost first.
func (p Place) Levels() []Level {
	all := []Level{
		{"stack", p.Stack}, {"layer", p.Layer}, {"block", p.Block},
		{"expert", p.Expert}, {"role", p.Role}, {"tensor", p.Tensor},
	}
	return slices.DeleteFunc(all, func(level Level) bool { return level.Number == None })
}

// Of is At, except that it knows a stack of layers with a name of its own from a block.
func Of(node *model.Node) Place {
	if node.Kind == model.KindArchitecture {
		return Place{stacks.coordinate(wordsOf(nil, node.Address)), none, none, none, none, none}
	}
	return At(node.Address)
}

// At is the place of an address. The root and expressions have no coordinates.
func At(address string) Place {
	place := Place{none, none, none, none, none, none}
	var room [usualWords]string
	words := wordsOf(room[:0], address)
	if len(words) == 0 {
		return place
	}
	stack, layer, words := cutNumbered(words, model.KindLayer)
	if layer == none {
		end := stackLength(words)
		stack, words = words[:end], words[end:]
	}
	block, expert, words := cutNumbered(words, model.KindExpert)
	if expert == none {
		block, words = cutModule(words)
	}
	role, words := cutModule(words)
	return Place{
		stacks.coordinate(stack), layer, blocks.coordinate(block), expert, roles.coordinate(role), tensors.coordinate(words),
	}
}

// usualWords is room for nearly any address, on the stack.
const usualWords = 16

func wordsOf(words []string, address string) []string {
	if len(address) < 2 || address[0] != '/' {
		return nil
	}
	for word := range strings.SplitSeq(address[1:], "/") {
		words = append(words, word)
	}
	return words
}

// cutNumbered cuts around the first layer or expert. Without one, all words come after.
func cutNumbered(words []string, kind model.Kind) (before []string, at Coordinate, after []string) {
	for i := 0; i+1 < len(words); i++ {
		if words[i] != string(kind) {
			continue
		}
		if number, ok := NumberIn(words[i+1]); ok {
			return words[:i], Coordinate{Number: number}, words[i+2:]
		}
	}
	return nil, none, words
}

// NumberIn reads a step of an address as a number. It takes only the plain spelling, so that 7 and 007 stay apart.
func NumberIn(word string) (int64, bool) {
	if word == "" || word[0] < '0' || word[0] > '9' || (word[0] == '0' && word != "0") {
		return 0, false
	}
	number, err := strconv.ParseInt(word, 10, 64)
	return number, err == nil
}

// stackLength counts the words that name the stack, for a node that lies in no layer.
func stackLength(words []string) int {
	if first := slices.IndexFunc(words, blocks.has); first >= 0 {
		return first
	}
	if stacks.has(words[0]) {
		return 1
	}
	return 0
}

// cutModule takes one word, or two that belong together: shared/up, resnets/1.
func cutModule(words []string) (module, rest []string) {
	if len(words) == 0 || tensors.has(words[0]) {
		return nil, words
	}
	if len(words) > 1 {
		if _, isItem := NumberIn(words[1]); isItem || roles.has(words[0]+"/"+words[1]) {
			return words[:2], words[2:]
		}
	}
	return words[:1], words[1:]
}
