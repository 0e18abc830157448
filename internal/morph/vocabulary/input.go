package vocabulary

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tokens"
)

// mostTokens is several times the largest vocabulary in use.
const mostTokens = 1 << 22

// input is a model with its tokens.
type input struct {
	name  string
	model *form.Model
	// tokens are in the order of their ids.
	tokens []tokens.Token
	ids    map[string]int64
	// rows is the length of the embedding, which may have more than there are tokens, or fewer.
	rows int64
	// tables are the tensors that have a row for each token.
	tables []*model.Node
}

func readInput(ctx context.Context, name string, m *form.Model) (*input, error) {
	const cure = "take the vocabulary's policy out of the recipe"
	if m.Tokenizer == nil {
		return nil, fault.New(name, "it has no tokenizer, so its tokens are unknown").WithCure("put its tokenizer's files beside it, or %s", cure)
	}
	in := &input{name: name, model: m, ids: map[string]int64{}}
	if in.findTables(); in.rows == 0 {
		return nil, fault.New(name, "no embedding of tokens is found in it").WithCure(cure)
	}
	if err := in.readTokens(ctx); err != nil {
		return nil, err
	}
	if last := in.tokens[len(in.tokens)-1]; last.ID >= mostTokens {
		return nil, fault.New(name, "its tokenizer gives %q the id %d, which is over the limit of %d", last.Stored, last.ID, mostTokens).
			WithCure("mend the tokenizer")
	}
	for _, token := range in.tokens {
		in.ids[token.Stored] = token.ID
	}
	return in, nil
}

func (in *input) readTokens(ctx context.Context) error {
	if err := in.model.Tokenizer.Fetch(ctx); err != nil {
		return err
	}
	vocabulary, err := in.model.Tokenizer.Vocabulary(ctx)
	if err != nil {
		return err
	}
	added, err := in.addedTokens(ctx)
	if err != nil {
		return err
	}
	in.tokens = slices.Collect(vocabulary.All())
	for id, token := range added {
		if _, isKnown := vocabulary.Token(id); !isKnown {
			in.tokens = append(in.tokens, token)
		}
	}
	slices.SortFunc(in.tokens, func(a, b tokens.Token) int { return cmp.Compare(a.ID, b.ID) })
	return nil
}

// addedTokens are those that transformers adds to what the vocabulary's own file holds.
func (in *input) addedTokens(ctx context.Context) (map[int64]tokens.Token, error) {
	listed, err := in.model.Object(ctx, form.AddedTokensFile)
	if err != nil {
		return nil, err
	}
	added := map[int64]tokens.Token{}
	for _, content := range slices.Sorted(maps.Keys(listed)) {
		if id, isID := asID(listed[content]); isID {
			added[id] = tokens.Token{ID: id, Stored: content}
		}
	}
	config, err := in.model.Object(ctx, form.TokenizerConfigFile)
	described, _ := config[decoderKey].(map[string]any)
	for key, value := range described {
		token, _ := value.(map[string]any)
		content, hasContent := token["content"].(string)
		if id, notNumber := strconv.ParseUint(key, 10, 32); notNumber == nil && hasContent {
			added[int64(id)] = tokens.Token{ID: int64(id), Stored: content, Special: token["special"] == true}
		}
	}
	return added, err
}

func asID(value any) (id int64, isID bool) {
	number, isNumber := value.(float64)
	if !isNumber || number < 0 || number > math.MaxUint32 || number != math.Trunc(number) {
		return 0, false
	}
	return int64(number), true
}

// findTables goes by what the axes mean and, for the tensors that no family describes, by the vocabulary's length.
func (in *input) findTables() {
	graph := in.model.Graph()
	stated, _ := asID(form.TextConfig(in.model.Config)["vocab_size"])
	isKnown := func(node *model.Node) bool {
		return slices.ContainsFunc(node.Axes, func(axis model.Axis) bool { return axis.Meaning == "vocabulary" })
	}
	if at := slices.IndexFunc(graph.Tensors(), isKnown); at >= 0 {
		stated, _ = extentOf(graph.Tensors()[at].Tensor.Shape())
	}
	for _, node := range graph.Tensors() {
		inLayer := slices.ContainsFunc(node.Ancestors(), func(above *model.Node) bool { return above.Kind == model.KindLayer })
		rows, width := extentOf(node.Tensor.Shape())
		mayBe := !inLayer && stated != graph.Architecture.Hidden && !node.Tensor.DType().IsInteger() && !isPositional(node)
		if rows == stated && width > 0 && (isKnown(node) || mayBe) {
			in.rows, in.tables = rows, append(in.tables, node)
		}
	}
}

func isPositional(node *model.Node) bool {
	return slices.ContainsFunc(node.Axes, func(axis model.Axis) bool { return axis.Meaning == "position" })
}

// hasRow is false for a token that the input lacks, or whose id lies beyond its tables.
func (in *input) hasRow(token string) bool {
	id, isKnown := in.ids[token]
	return isKnown && id < in.rows
}

// counterpart is the input's table in the place of another input's, or nil. A tied head's is the embedding.
func (in *input) counterpart(table *model.Node) *model.Node {
	for _, reference := range []string{table.Address, table.Name} {
		if node, found := in.model.Graph().Find(reference); found && slices.Contains(in.tables, node) {
			return node
		}
	}
	return nil
}
