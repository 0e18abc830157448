package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	formatName = "tmorph-recipe"
	version    = 1

	// LargestFile bounds a recipe, in bytes.
	LargestFile = 16 << 20
	// MostNames bounds the inputs and nodes of a recipe together.
	MostNames = 10_000
	// longestName is in characters.
	longestName = 200
)

var fileLimit = storage.Limit{Of: "a recipe", Bytes: LargestFile, Values: 2_000_000}

// DTypes are those that a result can be written in.
var DTypes = []string{"float32", "float16", "bfloat16"}

// document is the whole file.
type document struct {
	Format  string `json:"format"`
	Version int64  `json:"version"`
	Recipe
}

var formatField = regexp.MustCompile(`(?s)\A\s*\{.*"format"\s*:\s*"` + formatName + `"`)

// IsRecipe says whether a file claims to be a recipe.json, though it may be damaged or cut short.
func IsRecipe(data []byte) bool { return formatField.Match(text.ToUTF8(data)) }

// IsNewer says whether a recipe is of a version that only a later release reads.
func IsNewer(data []byte) bool {
	var heading struct{ Version float64 }
	return json.Unmarshal(text.ToUTF8(data), &heading) == nil && heading.Version > version
}

// Parse reads a recipe.json, whose name is for messages. It leaves paths as they are written, and what the nodes
// mean to morph.Check.
func Parse(name string, data []byte) (*Recipe, error) {
	data, err := TextOf(name, data)
	if err != nil {
		return nil, err
	}
	if err := fileLimit.CheckJSON(name, data); err != nil {
		return nil, err
	}
	r, err := parse(data)
	var problem *flaw
	if errors.As(err, &problem) {
		line, column := problem.place(data)
		return nil, fault.New(name, "line %d, column %d: %s", line, column, problem.cause).
			WithCure("%s", cmp.Or(problem.cure, "mend it in a text editor"))
	}
	return r, err
}

// TextOf gives a recipe's file as UTF-8, and refuses one that is empty, too large or in another encoding.
func TextOf(name string, data []byte) ([]byte, error) {
	switch {
	case len(data) > LargestFile:
		return nil, fault.New(name, "the file is larger than a recipe may be, which is %d MiB", LargestFile>>20).
			WithCure("check that it is a recipe")
	case !utf8.Valid(data) && !bytes.Contains(data, []byte{0}):
		return nil, fault.New(name, "the file is not text in UTF-8 or UTF-16").WithCure("if it is a recipe, save it as UTF-8")
	}
	if data = text.ToUTF8(data); len(bytes.TrimSpace(data)) == 0 {
		return nil, fault.New(name, "the file is empty").WithCure("check the path")
	}
	return data, nil
}

func parse(data []byte) (*Recipe, error) {
	root, err := scan(data)
	if err != nil {
		return nil, err
	}
	if err := checkHeading(root); err != nil {
		return nil, err
	}
	var file document
	if err := decode(root, "", reflect.ValueOf(&file).Elem()); err != nil {
		return nil, err
	}
	r := &file.Recipe
	r.makeMaps()
	for _, check := range []func(*element) error{r.checkNames, r.checkChoices, r.checkVocabulary, r.findResult} {
		if err := check(root); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// makeMaps lets callers add inputs and nodes to a recipe that has none.
func (r *Recipe) makeMaps() {
	if r.Inputs == nil {
		r.Inputs = map[string]Input{}
	}
	if r.Nodes == nil {
		r.Nodes = map[string]Node{}
	}
}

// checkHeading comes before the fields, since a later version may well have unknown ones.
func checkHeading(root *element) error {
	if root.at("format").text() != formatName {
		return root.flaw(`this is not a recipe: it lacks "format": %q`, formatName).withCure("add that, or check the path")
	}
	stated := root.at("version")
	if stated == nil {
		return root.flaw("the recipe has no version").withCure(`add "version": %d`, version)
	}
	var written int64
	switch err := decodeWhole(stated, "version", &written); {
	case err != nil:
		return err
	case written > version:
		return stated.flaw("the recipe is of version %d, and this release reads up to version %d", written, version).
			withCure("open it with a newer tmorph")
	case written < 1:
		return stated.flaw("there is no version %d", written).withCure("write %d", version)
	}
	return nil
}

func membersOf(e *element) []*element {
	if e == nil {
		return nil
	}
	return e.children
}

func (r *Recipe) checkNames(root *element) error {
	inputs, nodes := membersOf(root.at("inputs")), membersOf(root.at("nodes"))
	if count := len(inputs) + len(nodes); count > MostNames {
		return root.flaw("the recipe has %d inputs and nodes, and may have %d", count, MostNames).
			withCure("make a part of it a recipe of its own, and take that as an input")
	}
	for _, member := range slices.Concat(inputs, nodes) {
		switch name := member.key; {
		case strings.TrimSpace(name) == "":
			return member.flaw("the name is empty").withCure("give it one")
		case utf8.RuneCountInString(name) > longestName:
			return member.flaw("the name is longer than %d characters", longestName).withCure("shorten it")
		case strings.ContainsFunc(name, unicode.IsControl):
			return member.flaw("the name %q holds a control character", name).withCure("rename it")
		}
	}
	for _, member := range inputs {
		if strings.TrimSpace(r.Inputs[member.key].Model) == "" {
			return member.flaw("the input %q names no model", member.key).withCure(`give it a "model"`)
		}
	}
	for _, member := range nodes {
		if _, clashes := r.Inputs[member.key]; clashes {
			return member.flaw("%q names both an input and a node", member.key).withCure("rename one")
		}
		if r.Nodes[member.key].Op == "" {
			return member.flaw("the node %q names no operation", member.key).withCure(`give it an "op"`)
		}
	}
	return nil
}

func (r *Recipe) checkChoices(root *element) error {
	for _, choice := range []struct {
		path    []string
		allowed []string
	}{
		{[]string{"policy", "missing"}, MissingPolicies},
		{[]string{"policy", "shapes"}, ShapesPolicies},
		{[]string{"output", "dtype"}, DTypes},
	} {
		if e := root.at(choice.path...); e.text() != "" && !slices.Contains(choice.allowed, e.text()) {
			return e.flaw("%s cannot be %s", strings.Join(choice.path, "."), e.describe()).
				withCure("%s", Suggest(e.text(), choice.allowed))
		}
	}
	if r.Output.ShardSize < 0 {
		return root.at("output", "shard_size").flaw("output.shard_size is negative").withCure("give it in bytes")
	}
	return nil
}

func (r *Recipe) checkVocabulary(root *element) error {
	vocabulary, e := r.Policy.Vocabulary, root.at("policy", "vocabulary")
	if vocabulary == nil {
		return nil
	}
	inputs := slices.Sorted(maps.Keys(r.Inputs))
	if sources := append([]string{Union}, inputs...); !slices.Contains(sources, vocabulary.Source) {
		return cmp.Or(e.at("source"), e).flaw("the vocabulary's source %q is no input", vocabulary.Source).
			withCure("%s", Suggest(vocabulary.Source, sources))
	}
	if vocabulary.PadToMultipleOf < 0 {
		return e.at("pad_to_multiple_of").flaw("pad_to_multiple_of is negative").withCure("remove it, or give a number of rows")
	}
	for _, member := range membersOf(e.at("tokens")) {
		token := vocabulary.Tokens[member.key]
		switch _, isInput := r.Inputs[token.From]; {
		case token.Zero && token.From != "":
			return member.flaw(`the token %q has both "zero" and "from"`, member.key).withCure("remove one")
		case token.From == "" && token.Token != "":
			return member.flaw(`the token %q has a "token", and no "from"`, member.key).withCure("name the input that has it")
		case token.From != "" && !isInput:
			return member.flaw("the token %q comes from %q, which is no input", member.key, token.From).
				withCure("name one of the inputs")
		}
	}
	return nil
}

// findResult takes the one node that no other reads, where the file names no result.
func (r *Recipe) findResult(root *element) error {
	if root.at("result") != nil {
		return nil
	}
	unread := maps.Clone(r.Nodes)
	for _, node := range r.Nodes {
		for _, source := range node.Sources() {
			delete(unread, source)
		}
	}
	switch names := slices.Sorted(maps.Keys(unread)); len(names) {
	case 0:
		return root.flaw("the recipe names no result, and has no node that the others lead to").withCure(`add "result"`)
	case 1:
		r.Result = names[0]
		return nil
	default:
		return root.flaw("the recipe names no result, and it could be %s", english.WordSeries(names[:min(len(names), 8)], "or")).
			withCure(`add "result"`)
	}
}
