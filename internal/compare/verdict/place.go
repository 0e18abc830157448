package verdict

import (
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

var blockWords = []string{"attn", "cross_attn", "mlp", "moe"}

// place is what an address says of a tensor's job in its block. All is empty for a tensor in no block.
type place struct {
	// block is the address of the attention, feed-forward or mixture block.
	block string
	// group is "expert/3" or "shared" within a mixture, and expert the number in it, or model.Unnumbered.
	group  string
	expert int
	// role is such as "q", and leaf such as "weight".
	role, leaf string
}

func placeOf(node *model.Node) place {
	words := strings.Split(node.Address, "/")
	end := slices.IndexFunc(words, func(word string) bool { return slices.Contains(blockWords, word) }) + 1
	found := place{expert: model.Unnumbered}
	if end == 0 || end == len(words) {
		return found
	}
	found.block, words = strings.Join(words[:end], "/"), words[end:]
	if len(words) > 2 && words[0] == "expert" {
		if number, err := strconv.Atoi(words[1]); err == nil {
			found.group, found.expert, words = "expert/"+words[1], number, words[2:]
		}
	} else if len(words) > 1 && (words[0] == "shared" || words[0] == "experts") {
		found.group, words = words[0], words[1:]
	}
	found.role, found.leaf = words[0], strings.Join(words[1:], "/")
	return found
}

func (p place) isOfExperts() bool { return p.expert != model.Unnumbered || p.group == "experts" }

// label is such as "q" or "expert 3 up".
func (p place) label() string {
	return strings.TrimSpace(strings.ReplaceAll(p.group, "/", " ") + " " + p.role)
}
