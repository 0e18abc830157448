package checkpoint

import (
	"bytes"
	"context"
	"regexp"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"tensormorph/internal/text"
)

const (
	cardFile = "README.md"
	// largestFrontMatter leaves room for the thousands of benchmark results that some cards list.
	largestFrontMatter = 256 << 10
	largestCardEntry   = 8 << 10
	// mostBrackets bounds the parser's memory, which grows with the square of the depth.
	mostBrackets = 64
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*\r?\n(.*?\n)---`)
	deepDashes  = regexp.MustCompile(`(- +){16}`)
	// cardKeys are those that say where a model comes from and how it may be used.
	cardKeys = []string{
		"base_model", "base_model_relation", "license", "license_name", "license_link", "quantized_by",
		"library_name", "pipeline_tag", "datasets", "language", "tags",
	}
)

// card returns the front matter of the model card, each value as a list of texts. A README without any has none.
func (c companions) card(ctx context.Context) map[string][]string {
	file, _ := c.place.openCompanion(ctx, c.folder, cardFile)
	if file == nil && c.Commit != "" {
		file, _ = c.place.openCompanion(ctx, ".", cardFile)
	}
	if file == nil {
		return nil
	}
	head := make([]byte, min(file.Size(), largestFrontMatter))
	if file.ReadAt(ctx, head, 0) != nil {
		return nil
	}
	return parseCard([]byte(text.Decode(head)))
}

// parseCard parses only the wanted keys, each alone, so that a flaw elsewhere in the block costs nothing.
func parseCard(readme []byte) map[string][]string {
	match := frontMatter.FindSubmatch(readme)
	if match == nil {
		return nil
	}
	card := map[string][]string{}
	for _, key := range cardKeys {
		entry := regexp.MustCompile(`(?m)^` + key + `:.*\n(?:[ \t\-#].*\n|\r?\n)*`).Find(match[1])
		if entry == nil || len(entry) > largestCardEntry || mayNestDeeply(entry) {
			continue
		}
		parsed, err := parser.ParseBytes(entry, 0)
		if err != nil || len(parsed.Docs) == 0 {
			continue
		}
		if mapping, ok := parsed.Docs[0].Body.(*ast.MappingNode); ok && len(mapping.Values) > 0 {
			if texts := textsOf(mapping.Values[0].Value); len(texts) > 0 {
				card[key] = texts
			}
		}
	}
	return card
}

func mayNestDeeply(entry []byte) bool {
	return bytes.Count(entry, []byte("["))+bytes.Count(entry, []byte("{")) > mostBrackets || deepDashes.Match(entry)
}

// textsOf keeps scalars as they are written, where decoding would turn 1.10 into 1.1.
func textsOf(node ast.Node) (texts []string) {
	switch node := node.(type) {
	case *ast.SequenceNode:
		for _, item := range node.Values {
			texts = append(texts, textsOf(item)...)
		}
	case *ast.NullNode:
	case *ast.LiteralNode:
		return textsOf(node.Value)
	case ast.ScalarNode:
		return []string{node.GetToken().Value}
	}
	return texts
}
