package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tokens"
)

const (
	mostTokensListed = 4096
	mostTokensFound  = 50
)

// The sides of a layout.
const (
	alongRows = "rows"
	alongCols = "cols"
)

func vocabularyAxis(node *model.Node) int {
	return slices.IndexFunc(node.Axes, func(axis model.Axis) bool { return axis.Meaning == "vocabulary" })
}

// tokenSide names the side of a node's layout whose lines are the tokenizer's ids, and counts them. It is "" if
// neither is.
func (m *Model) tokenSide(node *model.Node) (side string, lines int64) {
	if m.tokenizer == nil || node.Values == nil || vocabularyAxis(node) < 0 {
		return "", 0
	}
	axis := vocabularyAxis(node)
	lines = node.Tensor.Shape()[axis]
	// The lines of a slice of an embedding are no ids.
	isWhole := slices.ContainsFunc(m.Graph.Tensors(), func(stored *model.Node) bool {
		return vocabularyAxis(stored) >= 0 && stored.Tensor.Shape()[vocabularyAxis(stored)] == lines
	})
	switch layout := node.Layout; {
	case !isWhole || axis < layout.RowAxis:
	case axis < layout.ColAxis && lines == layout.Rows:
		return alongRows, lines
	case axis >= layout.ColAxis && lines == layout.Cols:
		return alongCols, lines
	}
	return "", 0
}

// vocabularyOf also counts the node's lines. The vocabulary is nil if it is far too large to be this tensor's, as that
// of a text tokenizer is for an embedding of sounds.
func (m *Model) vocabularyOf(ctx context.Context, node *model.Node) (*tokens.Vocabulary, int64, error) {
	side, lines := m.tokenSide(node)
	if side == "" {
		return nil, 0, fault.New(node.Path, "no axis of it is the vocabulary of a tokenizer that lies beside the model").
			WithCure("select the token embedding or the output head")
	}
	vocabulary, err := m.tokenizer.Vocabulary(ctx)
	if err != nil || int64(vocabulary.Len()) > lines+lines/4 {
		return nil, 0, err
	}
	return vocabulary, lines, nil
}

// Tokens lists those of count of a node's lines, step apart. It reads nothing from the network.
func (m *Model) Tokens(ctx context.Context, node *model.Node, first, count, step int64) (api.Tokens, error) {
	listed := api.Tokens{Tokens: []api.Token{}}
	if first < 0 || count < 0 || count > mostTokensListed {
		return listed, fault.New(node.Path, "%d tokens from id %d cannot be listed", count, first).
			WithCure("ask for at most %d, from an id of 0 or more", mostTokensListed)
	}
	vocabulary, lines, err := m.vocabularyOf(ctx, node)
	if vocabulary == nil {
		return listed, err
	}
	listed.Total = vocabulary.Len()
	for id := first; count > 0 && id < lines; id, count = id+min(max(step, 1), lines), count-1 {
		if token, found := vocabulary.Token(id); found {
			listed.Tokens = append(listed.Tokens, wireToken(token))
		}
	}
	return listed, nil
}

// SearchTokens lists the tokens of a node's lines that match a text best.
func (m *Model) SearchTokens(ctx context.Context, node *model.Node, query string) (api.Tokens, error) {
	found := api.Tokens{Tokens: []api.Token{}}
	vocabulary, lines, err := m.vocabularyOf(ctx, node)
	if vocabulary == nil {
		return found, err
	}
	best, total := vocabulary.Search(query, lines, mostTokensFound)
	for _, token := range best {
		found.Tokens = append(found.Tokens, wireToken(token))
	}
	found.Total = total
	return found, nil
}

// FetchTokens downloads the tokenizer's vocabulary, if there is one.
func (m *Model) FetchTokens(ctx context.Context) error {
	if m.tokenizer == nil {
		return nil
	}
	return m.workspace.scheduler.Transfer(ctx, func() error { return m.tokenizer.Fetch(ctx) })
}

// tokenAt is the token of a cell's row or column. It is nil if none can be read, which is no reason to fail a value.
func (m *Model) tokenAt(ctx context.Context, node *model.Node, cell api.Cell) *api.Token {
	id := cell.Row
	if side, _ := m.tokenSide(node); side == alongCols {
		id = cell.Col
	}
	if listed, _ := m.Tokens(ctx, node, id, 1, 1); len(listed.Tokens) > 0 {
		return &listed.Tokens[0]
	}
	return nil
}

func wireToken(token tokens.Token) api.Token {
	return api.Token{ID: token.ID, Text: token.Text, Stored: token.Stored, Special: token.Special}
}
