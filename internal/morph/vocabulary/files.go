package vocabulary

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/morph/form"
	"tensormorph/internal/tokens"
)

const decoderKey = "added_tokens_decoder"

// configOf is an input's config for the result's vocabulary.
func (p *plan) configOf(in *input) map[string]any {
	config := form.CloneConfig(in.model.Config)
	for _, section := range form.Sections(config) {
		if size, isSize := asID(section["vocab_size"]); isSize && size == in.rows {
			section["vocab_size"] = float64(p.rows)
		}
		if size, isSize := asID(section["decoder_vocab_size"]); isSize && size == in.rows {
			section["decoder_vocab_size"] = float64(p.rows)
		}
		p.renumber(section, in, form.TextConfig(p.source.model.Config))
	}
	if text := form.TextConfig(config); text != nil {
		text["vocab_size"] = float64(p.rows)
	}
	return config
}

// renumber gives an input's settings the ids that their tokens now have. Where the source has the same setting, as for
// the token that ends a turn, its own goes with its tokenizer.
func (p *plan) renumber(settings map[string]any, in *input, ofSource map[string]any) {
	if in == p.source {
		return
	}
	for key, value := range settings {
		isToken := strings.HasSuffix(key, "_token_id") || strings.HasSuffix(key, "_token_index")
		switch {
		case isToken && ofSource[key] != nil:
			settings[key] = ofSource[key]
		case isToken || strings.HasSuffix(key, "suppress_tokens") || key == "bad_words_ids":
			settings[key] = p.renumbered(value, in)
		}
	}
}

// renumbered takes an id or lists of them, and drops those whose tokens are gone.
func (p *plan) renumbered(value any, in *input) any {
	if items, isList := value.([]any); isList {
		kept := []any{}
		for _, item := range items {
			if item = p.renumbered(item, in); item != nil {
				kept = append(kept, item)
			}
		}
		return kept
	}
	old, isID := asID(value)
	if !isID {
		return value
	}
	at, found := slices.BinarySearchFunc(in.tokens, old, func(token tokens.Token, id int64) int { return int(token.ID - id) })
	if !found {
		return nil
	}
	if id, isKept := p.ids[in.tokens[at].Stored]; isKept {
		return float64(id)
	}
	return nil
}

// filesOf is an input's files with the result's tokenizer in place of its own. It reads none.
func (p *plan) filesOf(in *input) map[string]form.File {
	files := p.tokenizerFiles()
	for name, file := range in.model.Files {
		if !form.IsTokenizerFile(name) {
			files[name] = file
		}
	}
	if files[form.GenerationConfigFile] != nil && in != p.source {
		files[form.GenerationConfigFile] = in.model.Rewritten(form.GenerationConfigFile, func(ctx context.Context, settings map[string]any) error {
			ofSource, err := p.source.model.Object(ctx, form.GenerationConfigFile)
			p.renumber(settings, in, ofSource)
			return err
		})
	}
	return files
}

// tokenizerFiles lists the added tokens in each place where some version of transformers looks for them.
func (p *plan) tokenizerFiles() map[string]form.File {
	source, files := p.source.model, map[string]form.File{}
	maps.Copy(files, source.Files)
	maps.DeleteFunc(files, func(name string, _ form.File) bool { return !form.IsTokenizerFile(name) })
	if len(p.added) == 0 || !source.HasTokenizerFiles() {
		return files
	}
	rewrite := func(name string, add func(values map[string]any, token tokens.Token)) {
		files[name] = source.Rewritten(name, func(_ context.Context, values map[string]any) error {
			for _, token := range p.added {
				add(values, token)
			}
			return nil
		})
	}
	isWhole := files[form.TokenizerFile] != nil
	if isWhole {
		files[form.TokenizerFile] = source.Rewritten(form.TokenizerFile, p.addToTokenizer)
	}
	if !isWhole || files[form.AddedTokensFile] != nil {
		rewrite(form.AddedTokensFile, func(ids map[string]any, token tokens.Token) { ids[token.Stored] = float64(token.ID) })
	}
	if files[form.TokenizerConfigFile] != nil {
		rewrite(form.TokenizerConfigFile, func(config map[string]any, token tokens.Token) {
			// Where this key is absent the other files are read, and with it only its own list.
			if described, isThere := config[decoderKey].(map[string]any); isThere {
				described[strconv.FormatInt(token.ID, 10)] = addedToken(token)
			}
		})
	}
	return files
}

// addToTokenizer also lists the tokens that the source adds only in its other files, since tokenizers closes any gap
// among the ids as it loads them.
func (p *plan) addToTokenizer(ctx context.Context, tokenizer map[string]any) error {
	own, err := p.source.model.Tokenizer.Vocabulary(ctx)
	if err != nil {
		return err
	}
	listed, _ := tokenizer["added_tokens"].([]any)
	for _, token := range slices.Concat(p.source.tokens, p.added) {
		if _, isListed := own.Token(token.ID); !isListed {
			described := addedToken(token)
			described["id"] = float64(token.ID)
			listed = append(listed, described)
		}
	}
	tokenizer["added_tokens"] = listed
	return nil
}

func addedToken(token tokens.Token) map[string]any {
	return map[string]any{
		"content": token.Stored, "special": token.Special, "normalized": !token.Special,
		"single_word": false, "lstrip": false, "rstrip": false,
	}
}
