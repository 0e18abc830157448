package mergekit

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// mostValues bounds a document with its aliases written out.
const mostValues = 1 << 20

// kind is a type of YAML, as a message calls it.
type kind string

const (
	aScalar  kind = "a single value"
	aList    kind = "a list"
	aMapping kind = "a mapping"
)

// value is YAML with its aliases and merge keys resolved. Null is nil.
type value struct {
	kind kind
	line int
	// text is a scalar as it is spelt: what it means depends on where it stands.
	text    string
	items   []*value
	entries []entry
	// size counts the values within, each as often as aliases repeat it.
	size int
}

type entry struct {
	key   string
	line  int
	value *value
	// isAnchored says that aliases may use the value elsewhere.
	isAnchored bool
}

// get is nil for a key that is missing or null.
func (v *value) get(key string) *value {
	for _, e := range v.fields() {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

func (v *value) fields() []entry {
	if v == nil {
		return nil
	}
	return v.entries
}

func (v *value) isEmpty() bool { return v == nil || v.size == 0 && v.text == "" }

var fenced = regexp.MustCompile("(?ms)^```[^\n]*\n(.*?)(?:^```|\\z)")

// unfenced takes the config out of a model card or a pasted answer, and keeps its line numbers.
func unfenced(source string) string {
	for _, at := range fenced.FindAllStringSubmatchIndex(source, -1) {
		if block := source[at[2]:at[3]]; strings.Contains(block, "merge_method") {
			return strings.Repeat("\n", strings.Count(source[:at[2]], "\n")) + block
		}
	}
	return source
}

// lineStart is a line's indentation and key, where text that is copied from a web page has no-break spaces.
var lineStart = regexp.MustCompile(`(?m)^[- \x{a0}]*(?:\w+:[ \x{a0}]*)?`)

// documents leaves out the empty ones.
func (f *file) documents(source string) (documents []*value, err error) {
	source = unfenced(source)
	source = lineStart.ReplaceAllStringFunc(source, func(start string) string { return strings.ReplaceAll(start, "\u00a0", " ") })
	tokens := lexer.Tokenize(source)
	if err := f.checkLimits(tokens); err != nil {
		return nil, err
	}
	for _, part := range byDocument(tokens) {
		parsed, err := parser.Parse(part, 0, parser.AllowDuplicateMapKey())
		if err != nil {
			return nil, f.explainSyntax(err)
		}
		for _, document := range parsed.Docs {
			body, err := converter{f, map[string]*value{}}.convert(document.Body)
			if err != nil {
				return nil, err
			}
			if body != nil {
				documents = append(documents, body)
			}
		}
	}
	return documents, nil
}

// byDocument divides the tokens before the parser does, since that stops at an empty document.
func byDocument(tokens token.Tokens) []token.Tokens {
	parts := make([]token.Tokens, 1)
	for _, t := range tokens {
		if t.Type == token.DocumentHeaderType {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], t)
	}
	return slices.DeleteFunc(parts, func(part token.Tokens) bool {
		return len(part) == 0 || part[0].Type == token.DirectiveType
	})
}

func (f *file) explainSyntax(err error) error {
	const cure = "check the indentation, which is of spaces, and the quotes and brackets"
	var syntax yaml.Error
	if errors.As(err, &syntax) && syntax.GetToken() != nil {
		return f.at(syntax.GetToken().Position.Line, "this is not YAML: %s", shown(syntax.GetMessage())).WithCure(cure)
	}
	return f.at(1, "this is not YAML: %s", shown(err.Error())).WithCure(cure)
}

// converter reads one document.
type converter struct {
	*file
	anchors map[string]*value
}

func (c converter) convert(node ast.Node) (v *value, err error) {
	if node == nil {
		return nil, nil
	}
	line := node.GetToken().Position.Line
	switch node := node.(type) {
	case *ast.NullNode, *ast.CommentGroupNode:
		return nil, nil
	case *ast.AnchorNode:
		v, err = c.convert(node.Value)
		c.anchors[node.Name.GetToken().Value] = v
		return v, err
	case *ast.AliasNode:
		name := node.Value.GetToken().Value
		if v, isKnown := c.anchors[name]; isKnown {
			return v, nil
		}
		return nil, c.at(line, "*%s has no anchor before it", shown(name)).WithCure("mark a value with &%s, or put this in quotes", shown(name))
	case *ast.TagNode:
		if tag := node.Start.Value; !slices.Contains([]string{"!!str", "!!float", "!!int", "!!bool", "!!null", "!!seq", "!!map"}, tag) {
			return nil, c.at(line, "the tag %s is not supported", shown(tag)).WithCure("write the plain value")
		}
		return c.convert(node.Value)
	case *ast.MappingKeyNode:
		return c.convert(node.Value)
	case *ast.LiteralNode:
		return &value{kind: aScalar, line: line, text: node.Value.Value}, nil
	case *ast.SequenceNode:
		v, err = c.list(line, node.Values)
	case *ast.MappingNode:
		v, err = c.mapping(line, node.Values)
	case *ast.MappingValueNode:
		v, err = c.mapping(line, []*ast.MappingValueNode{node})
	default:
		return &value{kind: aScalar, line: line, text: node.GetToken().Value}, nil
	}
	if err == nil && v.size > mostValues {
		return nil, c.at(line, "with its aliases written out, this has more than %d values", mostValues).WithCure("nest fewer aliases")
	}
	return v, err
}

func (v *value) count(child *value) {
	if v.size++; child != nil {
		v.size += child.size
	}
}

func (c converter) list(line int, items []ast.Node) (*value, error) {
	list := &value{kind: aList, line: line}
	for _, node := range items {
		item, err := c.convert(node)
		if err != nil {
			return nil, err
		}
		list.items = append(list.items, item)
		list.count(item)
	}
	return list, nil
}

func (c converter) mapping(line int, pairs []*ast.MappingValueNode) (*value, error) {
	mapping := &value{kind: aMapping, line: line}
	places := map[string]int{}
	var inherited []entry
	for _, pair := range pairs {
		key, err := c.convert(pair.Key)
		if err != nil {
			return nil, err
		}
		e := entry{line: pair.Key.GetToken().Position.Line}
		if key == nil || key.kind != aScalar {
			return nil, c.at(e.line, "this key is not a text").WithCure("put it in quotes")
		}
		e.key, e.isAnchored = key.text, pair.Value.Type() == ast.AnchorType
		if e.value, err = c.convert(pair.Value); err != nil {
			return nil, err
		}
		if mapping.count(e.value); mapping.size > mostValues {
			return mapping, nil
		}
		switch at, isRepeated := places[e.key]; {
		case pair.Key.IsMergeKey():
			merged, err := c.merged(e)
			if err != nil {
				return nil, err
			}
			inherited = append(inherited, merged...)
		case isRepeated:
			c.ignore(mapping.entries[at].line, e.key, "it is given again in line %d", e.line)
			mapping.entries[at] = e
		default:
			places[e.key], mapping.entries = len(mapping.entries), append(mapping.entries, e)
		}
	}
	for _, e := range inherited {
		if _, isGiven := places[e.key]; !isGiven {
			places[e.key], mapping.entries = len(mapping.entries), append(mapping.entries, e)
		}
	}
	return mapping, nil
}

// merged lists what a merge key brings, that which wins first.
func (c converter) merged(key entry) (entries []entry, err error) {
	for _, source := range oneOrMany(key.value) {
		if source == nil || source.kind != aMapping {
			return nil, c.at(key.line, "<< takes a mapping, or a list of them").WithCure("give it the alias of one")
		}
		entries = append(entries, source.entries...)
	}
	return entries, nil
}

func oneOrMany(v *value) []*value {
	if v != nil && v.kind == aList {
		return v.items
	}
	return []*value{v}
}
