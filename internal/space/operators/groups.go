package operators

import (
	"fmt"
	"slices"
	"strings"
)

const (
	deepestModule = 12
	// A group of more children than this is cut into ranges of about rangeLength.
	mostChildren = 160
	rangeLength  = 24
	// mostLoose is as many operators as are worth seeing side by side with no group round them.
	mostLoose = 48
)

// modules finds the group of each module of one graph.
type modules struct {
	top    *item
	groups map[moduleKey]*item
}

type moduleKey struct {
	outer *item
	word  string
}

func newModules(top *item) *modules { return &modules{top: top, groups: map[moduleKey]*item{}} }

func (m *modules) groupOf(path string) *item {
	group := m.top
	for _, word := range wordsOf(path) {
		key := moduleKey{group, word}
		if m.groups[key] == nil {
			m.groups[key] = &item{label: word}
			group.adopt(m.groups[key])
		}
		group = m.groups[key]
	}
	return group
}

// wordsOf keeps a number with the name of its list: encoder, layer.0, attention.
func wordsOf(path string) (words []string) {
	for word := range strings.SplitSeq(path, ".") {
		switch last := len(words) - 1; {
		case word == "":
		case last >= 0 && isNumber(word) && !isNumbered(words[last]):
			words[last] += "." + word
		default:
			words = append(words, word)
		}
	}
	return words[:min(len(words), deepestModule)]
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

func isNumbered(label string) bool { return isNumber(label[strings.LastIndexByte(label, '.')+1:]) }

// tidy dissolves the modules that would only be one more box to open, and counts the operators.
func tidy(group *item) {
	children := group.children
	group.children = nil
	for _, child := range children {
		if child.kind != groupKind {
			group.adopt(child)
			continue
		}
		tidy(child)
		if len(child.children) != 1 || child.isFixed {
			group.adopt(child)
			continue
		}
		only := child.children[0]
		if only.kind == groupKind {
			only.label = child.label + "." + only.label
		}
		group.adopt(only)
	}
	for _, child := range group.children {
		group.operators += child.operators
	}
}

// liftLayers dissolves the wrappers round the outermost lists, so that the layers are what one sees first.
func liftLayers(top *item) {
	top.children = layersLifted(top.children, "")
	for _, child := range top.children {
		child.parent = top
	}
}

func layersLifted(children []*item, prefix string) (lifted []*item) {
	for _, child := range children {
		switch {
		case wrapsLayers(child):
			lifted = append(lifted, layersLifted(child.children, child.label+".")...)
		case child.kind == groupKind:
			child.label = prefix + child.label
			fallthrough
		default:
			lifted = append(lifted, child)
		}
	}
	return lifted
}

func wrapsLayers(group *item) bool {
	isModule := func(one *item) bool { return one.kind == groupKind && !one.isFixed }
	return isModule(group) && !isNumbered(group.label) && slices.ContainsFunc(group.children, func(child *item) bool {
		return isModule(child) && (isNumbered(child.label) || wrapsLayers(child))
	})
}

// cutIntoRanges groups the children of any group that has too many, in the order in which they run.
func cutIntoRanges(group *item) {
	loose := 0
	for _, child := range group.children {
		cutIntoRanges(child)
		if child.kind == operatorKind {
			loose++
		}
	}
	if loose > mostLoose && loose > len(group.children)/2 {
		gather(group)
	}
	for len(group.children) > mostChildren {
		gather(group)
	}
}

func gather(group *item) {
	children, before := group.children, 0
	group.children = nil
	count := (len(children) + rangeLength - 1) / rangeLength
	for i := range count {
		part := &item{}
		for _, child := range children[i*len(children)/count : (i+1)*len(children)/count] {
			part.adopt(child)
			part.operators += child.operators
		}
		part.label = fmt.Sprintf("operators %d–%d", before+1, before+part.operators)
		if part.operators == 0 {
			part.label = "inputs and outputs"
		}
		before += part.operators
		group.adopt(part)
	}
}
