package workspace

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/text"
)

const (
	cardFile = "README.md"
	cardEnd  = ". `recipe.json` pins its inputs,\nand `tmorph morph recipe.json -o DIR` makes it again.\n"
)

const largestCard = 256 << 10

// hasOwnCard is true of a folder whose model card the user has written or added to, which is not ours to replace.
func hasOwnCard(folder string) bool {
	path := filepath.Join(folder, cardFile)
	return exists(path) && !strings.HasSuffix(text.Decode(storage.Peek(path, largestCard)), cardEnd)
}

// card is a model card, whose front matter lets the Hub link the result to its parents. It holds no path.
func (m *Model) card() []byte {
	var repositories, operations []string
	for _, part := range m.trackedParts() {
		if repository := repositoryOf(part.Ref); repository != "" && !slices.Contains(repositories, repository) {
			repositories = append(repositories, repository)
		}
	}
	r := m.morphing.Recipe
	for _, name := range morph.Order(r) {
		if node, isNode := r.Nodes[name]; isNode && !slices.Contains(operations, "`"+node.Op+"`") {
			operations = append(operations, "`"+node.Op+"`")
		}
	}
	var card bytes.Buffer
	card.WriteString("---\n")
	if len(repositories) > 0 {
		card.WriteString("base_model:\n")
		for _, repository := range repositories {
			fmt.Fprintf(&card, "- %s\n", strconv.Quote(repository))
		}
	}
	card.WriteString("tags:\n- merge\n- tensormorph\n---\n\nThis model was made in weight space by Tensormorph")
	if len(operations) > 0 {
		card.WriteString(", with " + strings.Join(operations, ", "))
	}
	card.WriteString(cardEnd)
	return card.Bytes()
}

// repositoryOf is "" for a checkpoint that is not from the Hub.
func repositoryOf(ref string) string {
	if snapshot, isSnapshot := hub.RefOfSnapshot(ref); isSnapshot {
		return snapshot.Repo
	}
	if filepath.IsAbs(ref) || vcs.IsRef(ref) || checkpoint.IsDemo(ref) {
		return ""
	}
	parsed, _ := hub.ParseRef(ref)
	return parsed.Repo
}
