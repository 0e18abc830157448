package vocabulary

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tokens"
)

// plan is the result's vocabulary: one input's tokenizer, whose ids all stay, and the tokens that are added to it.
type plan struct {
	settings *recipe.Vocabulary
	inputs   []*input
	source   *input
	// base is nil if there is none.
	base *input

	added []tokens.Token
	ids   map[string]int64
	// tokens has the token of each id, or nil where the tokenizer leaves a gap.
	tokens []*tokens.Token
	// rows counts the padding too.
	rows int64
}

func (r request) unify(ctx context.Context) (map[string]*form.Model, []error, error) {
	p := &plan{settings: r.settings}
	for i, name := range r.names {
		in, err := readInput(ctx, name, r.models[i])
		if err != nil {
			return nil, nil, err
		}
		p.inputs = append(p.inputs, in)
	}
	p.base = p.named(r.base)
	if err := p.chooseTokens(); err != nil {
		return nil, nil, err
	}
	unified := map[string]*form.Model{}
	for _, in := range p.inputs {
		contents := in.model.Contents
		var err error
		if contents.Tensors, err = p.tensorsOf(in); err != nil {
			return nil, nil, err
		}
		contents.Config, contents.Files, contents.Tokenizer = p.configOf(in), p.filesOf(in), p.source.model.Tokenizer
		unified[in.name] = form.New(contents)
	}
	return unified, p.notices(), nil
}

// named is nil for a name that no input has.
func (p *plan) named(name string) *input {
	if at := slices.IndexFunc(p.inputs, func(in *input) bool { return in.name == name }); at >= 0 {
		return p.inputs[at]
	}
	return nil
}

func (p *plan) unknownInput(subject, name string) error {
	var names []string
	for _, in := range p.inputs {
		names = append(names, in.name)
	}
	return fault.New(subject, "%q is not an input that the result uses", name).WithCure("name one of %s", strings.Join(names, ", "))
}

func (p *plan) chooseTokens() error {
	isUnion := p.settings.Source == recipe.Union
	if p.source = p.named(p.settings.Source); isUnion {
		p.source = slices.MinFunc(p.inputs, func(a, b *input) int { return a.demerit() - b.demerit() })
	}
	if p.source == nil {
		return p.unknownInput("the vocabulary's source", p.settings.Source)
	}
	p.ids, p.tokens = maps.Clone(p.source.ids), make([]*tokens.Token, p.source.tokens[len(p.source.tokens)-1].ID+1)
	for i, token := range p.source.tokens {
		p.tokens[token.ID] = &p.source.tokens[i]
	}
	for _, in := range p.inputs {
		for _, token := range in.tokens {
			if isUnion && token.ID < in.rows && !isConvertersPadding(token) {
				p.add(token)
			}
		}
	}
	for _, token := range slices.Sorted(maps.Keys(p.settings.Tokens)) {
		if err := p.checkRule(token, p.settings.Tokens[token]); err != nil {
			return err
		}
		p.add(p.describe(token))
	}
	multiple := max(p.settings.PadToMultipleOf, 1)
	if multiple > mostTokens {
		return fault.New("pad_to_multiple_of", "%d is over the limit of %d", multiple, mostTokens).WithCure("use 64 or 128")
	}
	p.rows = tensor.CeilDiv(int64(len(p.tokens)), multiple) * multiple
	return nil
}

// demerit prefers a tokenizer's own files to those that are rebuilt from a GGUF file, and those to none.
func (in *input) demerit() int {
	switch {
	case !in.model.HasTokenizerFiles():
		return 2
	case in.model.Foreign:
		return 1
	}
	return 0
}

// isConvertersPadding recognises the names that llama.cpp gives to the rows that no token has.
func isConvertersPadding(token tokens.Token) bool {
	number, found := strings.CutPrefix(token.Stored, "[PAD")
	return found && len(number) > 1 && strings.TrimLeft(number, "0123456789") == "]"
}

func (p *plan) add(token tokens.Token) {
	if _, isThere := p.ids[token.Stored]; isThere || token.Stored == "" {
		return
	}
	token.ID = int64(len(p.tokens))
	p.ids[token.Stored], p.tokens, p.added = token.ID, append(p.tokens, &token), append(p.added, token)
}

// describe gives a token that the recipe names as the first input that has it does.
func (p *plan) describe(stored string) tokens.Token {
	for _, in := range p.inputs {
		if at := slices.IndexFunc(in.tokens, func(token tokens.Token) bool { return token.Stored == stored }); at >= 0 {
			return in.tokens[at]
		}
	}
	return tokens.Token{Stored: stored}
}

func (p *plan) checkRule(token string, rule recipe.Token) error {
	subject := "the token " + token
	switch from := p.named(rule.From); {
	case rule.Zero:
	case rule.From == "" && len(p.holders(token)) == 0:
		return fault.New(subject, "no input has it").WithCure("say which token of which input it starts from, or make it zero")
	case rule.From == "":
	case from == nil:
		return p.unknownInput(subject, rule.From)
	default:
		if rule.Token != "" {
			token = rule.Token
		}
		if !from.hasRow(token) {
			return fault.New(subject, "%s has no row for %q", rule.From, token).WithCure("spell it as that input's tokenizer stores it")
		}
	}
	return nil
}

// holders are the inputs that have a row for a token.
func (p *plan) holders(token string) (holders []*input) {
	for _, in := range p.inputs {
		if in.hasRow(token) {
			holders = append(holders, in)
		}
	}
	return holders
}

func (p *plan) notices() (notices []error) {
	// More than any fine-tune adds by hand.
	const manyTokens = 256
	if len(p.added) > manyTokens {
		notices = append(notices, fault.New(p.source.name, "its tokenizer gains %d tokens as whole strings, with no rules for "+
			"joining pieces into them, so it will cut text otherwise than any of the inputs", len(p.added)).
			WithCure("if the tokenizers are unrelated, make one input the vocabulary's source"))
	}
	if !p.source.model.HasTokenizerFiles() {
		notices = append(notices, fault.New(p.source.name, "it has no tokenizer files, so the result has none").
			WithCure("make an input that has them the vocabulary's source"))
	}
	return notices
}
