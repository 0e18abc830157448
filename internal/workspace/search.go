package workspace

import (
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

const mostMatches = 500

// Search finds the nodes whose name, path or role holds every word of the query. One that it names comes first.
func (m *Model) Search(query string) api.Matches {
	var found []*model.Node
	named, _ := m.Node(query)
	if named != nil {
		found = append(found, named)
	}
	words := wordPatterns(query)
	m.Graph.Root.Walk(func(node *model.Node) bool {
		lacks := func(word *regexp.Regexp) bool {
			return !word.MatchString(node.Path) && !word.MatchString(node.Name) &&
				!word.MatchString(node.Address) && !word.MatchString(node.Role)
		}
		if node != named && !slices.ContainsFunc(words, lacks) {
			found = append(found, node)
		}
		return true
	})
	return api.Matches{Nodes: m.rows(found[:min(len(found), mostMatches)]), Total: len(found)}
}

func wordPatterns(query string) []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for word := range strings.FieldsSeq(strings.ToValidUTF8(query, "")) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(word), `\*`, ".*")
		if strings.Trim(word, "0123456789") == "" {
			pattern = `(^|\D)` + word + `(\D|$)` // layer 1 is not layer 12
		}
		patterns = append(patterns, regexp.MustCompile("(?i)"+pattern))
	}
	return patterns
}

// Select lists the tensors at or under every node whose name, path or address matches a glob, or all of them for "".
// A part or a plane is listed if it matches and its tensor does not.
func (m *Model) Select(glob string) ([]*model.Node, error) {
	if glob == "" {
		return valuesUnder(m.Graph.Root), nil
	}
	if node, ok := m.Graph.Find(glob); ok {
		return valuesUnder(node), nil
	}
	pattern, err := text.Glob(glob)
	if err != nil {
		return nil, fault.New(glob, "not a valid pattern").WithCure("write ranges from low to high, as in [0-3]")
	}
	var found []*model.Node
	m.Graph.Root.Walk(func(node *model.Node) bool {
		matches := pattern.MatchString(node.Name) || pattern.MatchString(node.Path) || pattern.MatchString(node.Address)
		if matches {
			found = append(found, valuesUnder(node)...)
		}
		return !matches
	})
	if len(found) > 0 {
		return found, nil
	}
	if !strings.ContainsAny(glob, "*?[") {
		if _, err := m.Node(glob); err != nil {
			return nil, err
		}
	}
	return nil, fault.New(glob, "no tensor matches").
		WithCure("a pattern must match a whole name, so it may need a * at either end, and `tmorph info` lists the names")
}
