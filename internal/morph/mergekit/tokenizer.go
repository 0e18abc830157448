package mergekit

import (
	"strings"

	"tensormorph/internal/morph/recipe"
)

// baseSource stands for the base model where a tokenizer's source is named.
const baseSource = "base"

// tokenizer is a recipe.Vocabulary that still names models, and not inputs.
type tokenizer struct {
	line int
	// source may also be recipe.Union or baseSource.
	source reference
	tokens map[string]tokenSource
	padTo  int64
}

type tokenSource struct {
	from reference
	recipe.Token
}

func (f *file) tokenizer(document *value) *tokenizer {
	short, long := document.get("tokenizer_source"), document.get("tokenizer")
	switch {
	case short != nil && long != nil:
		f.refuse(short.line, "the config has both tokenizer and tokenizer_source").withCure("remove tokenizer_source")
	case !short.isEmpty():
		return &tokenizer{line: short.line, source: f.tokenizerSource(short, "tokenizer_source")}
	case f.hasFields(long, "tokenizer", "source", "tokens", "pad_to_multiple_of"):
		return &tokenizer{
			line:   long.line,
			source: f.tokenizerSource(long.get("source"), "source"),
			tokens: f.tokens(long.get("tokens")),
			padTo:  f.whole(long.get("pad_to_multiple_of"), "pad_to_multiple_of"),
		}
	}
	return nil
}

func (f *file) tokenizerSource(v *value, what string) reference {
	source := f.reference(v, what)
	// Early releases of mergekit wanted this before a model's name.
	if source.text = strings.TrimSpace(strings.TrimPrefix(source.text, "model:")); source.text == "" {
		source.text = recipe.Union
	}
	return source
}

func (f *file) tokens(v *value) map[string]tokenSource {
	if !f.is(v, "tokens", aMapping) {
		return nil
	}
	tokens := map[string]tokenSource{}
	for _, e := range v.entries {
		if f.hasFields(e.value, "the token "+shown(e.key), "source", "force") {
			token := f.tokenSource(e.value.get("source"))
			token.Force = f.truth(e.value.get("force"), "force")
			tokens[e.key] = token
		}
	}
	return tokens
}

func (f *file) tokenSource(v *value) (token tokenSource) {
	stated := v.get("kind")
	if stated == nil {
		return tokenSource{from: f.reference(v, "source")}
	}
	switch kind := f.text(stated, "kind"); kind {
	case "zero":
		f.hasFields(v, "a source of zeros", "kind")
		token.Zero = true
	case "model_token":
		if id := v.get("token_id"); id != nil {
			f.refuse(id.line, "token_id is not supported").withCure("give the token's text, as token")
		}
		f.hasFields(v, "a token's source", "kind", "model", "token", "token_id")
		token.from, token.Token.Token = f.reference(v.get("model"), "model"), f.text(v.get("token"), "token")
		if token.from.text == "" || token.Token.Token == "" {
			f.refuse(v.line, "a model_token needs a model and a token").withCure("add what it lacks")
		}
	default:
		f.refuse(stated.line, "there is no kind %.60q", kind).withCure("%s", recipe.Suggest(kind, []string{"model_token", "zero"}))
	}
	return token
}
