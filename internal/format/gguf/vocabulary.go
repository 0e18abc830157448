package gguf

import (
	"context"

	"tensormorph/internal/storage"
)

// TokensKey is the key of the vocabulary in the metadata.
const TokensKey = "tokenizer.ggml.tokens"

// Vocabulary is what a file says of its tokenizer's tokens, by id.
type Vocabulary struct {
	Model  string
	Tokens []string
	Types  []int64
}

// Tokenizer is a Vocabulary with what joins its tokens: merges, or SentencePiece's scores.
type Tokenizer struct {
	Vocabulary
	Merges []string
	Scores []float64
}

// ReadVocabulary reads the header again, since opening a file keeps none of its long arrays.
func ReadVocabulary(ctx context.Context, file storage.File) (Vocabulary, error) {
	found, err := readTokenizer(ctx, file, false)
	return found.Vocabulary, err
}

// ReadTokenizer is ReadVocabulary for all that it takes to cut text into the tokens.
func ReadTokenizer(ctx context.Context, file storage.File) (Tokenizer, error) {
	return readTokenizer(ctx, file, true)
}

func readTokenizer(ctx context.Context, file storage.File, withRules bool) (found Tokenizer, err error) {
	s := &scanner{file: file, reader: storage.NewReader(ctx, file, storage.Span{Length: min(file.Size(), largestHeader)})}
	s.skip(uint64(len(magic)), 1)
	s.checkVersion()
	s.uint64() // the number of tensors
	for keys := s.uint64(); keys > 0 && s.err == nil; keys-- {
		switch key, of := s.name(), s.valueType(); {
		case key == TokensKey && of.kind == array:
			s.eachItem(func(item value) { found.Tokens = append(found.Tokens, item.text) })
		case key == "tokenizer.ggml.token_type" && of.kind == array:
			s.eachItem(func(item value) { found.Types = append(found.Types, int64(metadata{key: item}.number(key))) })
		case key == "tokenizer.ggml.merges" && of.kind == array && withRules:
			s.eachItem(func(item value) { found.Merges = append(found.Merges, item.text) })
		case key == "tokenizer.ggml.scores" && of.kind == array && withRules:
			s.eachItem(func(item value) { found.Scores = append(found.Scores, metadata{key: item}.number(key)) })
		case key == "tokenizer.ggml.model":
			found.Model = s.value(of, 0).text
		default:
			s.value(of, 0)
		}
	}
	return found, s.err
}

func (s *scanner) eachItem(visit func(value)) {
	const mostTokens = 1 << 22
	of, items := s.arrayStart(0)
	for s.within(items, mostTokens, "tokens"); items > 0 && s.err == nil; items-- {
		visit(s.value(of, 1))
	}
}
