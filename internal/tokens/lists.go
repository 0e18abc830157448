package tokens

import (
	"bytes"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"tensormorph/internal/text"
)

// File is a kind of file that holds a vocabulary.
type File struct {
	Name  string
	Parse func(data []byte) (*Vocabulary, error)
}

// Files lists them by the names that they have beside a model, the most complete first.
var Files = []File{
	{"tokenizer.json", parseTokenizer},
	{"vocab.json", parseVocabJSON},
	{"tokenizer.model", parseModel},
	{"spiece.model", parseModel},
	{"spm.model", parseModel},
	{"tiktoken.model", parseModel},
	{"vocab.txt", parseLines},
}

// The types of a token, as SentencePiece and GGUF both number them.
const (
	typeUnknown     = 2
	typeControl     = 3
	typeUserDefined = 4
)

func typedEntry(id int, stored string, kind int64) entry {
	special := kind == typeUnknown || kind == typeControl
	return entry{id: int64(id), stored: stored, special: special, verbatim: special || kind == typeUserDefined}
}

// FromGGUF takes the values of tokenizer.ggml.model, .tokens and .token_type. The types may be missing.
func FromGGUF(model string, stored []string, types []int64) (*Vocabulary, error) {
	entries := make([]entry, len(stored))
	for id, token := range stored {
		var kind int64
		if id < len(types) {
			kind = types[id]
		}
		entries[id] = typedEntry(id, token, kind)
	}
	switch model {
	case "gpt2":
		return newVocabulary(entries, byteLevel)
	case "llama", "t5":
		return newVocabulary(entries, sentencePiece)
	}
	return newVocabulary(entries, guessSpelling(entries))
}

var wordPieceSpecials = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// parseLines reads WordPiece's list, with a token on each line.
func parseLines(data []byte) (*Vocabulary, error) {
	var entries []entry
	for line := range strings.Lines(text.Decode(data)) {
		if len(entries) > mostTokens {
			break
		}
		stored := strings.TrimSuffix(line, "\n")
		special := slices.Contains(wordPieceSpecials, stored)
		entries = append(entries, entry{id: int64(len(entries)), stored: stored, special: special})
	}
	return newVocabulary(entries, asStored)
}

// parseModel tells SentencePiece's file, which begins with the tag of a piece, from tiktoken's.
func parseModel(data []byte) (*Vocabulary, error) {
	if bytes.HasPrefix(data, protowire.AppendTag(nil, piecesField, protowire.BytesType)) {
		return parseSentencePiece(data)
	}
	return parseTiktoken(data)
}

// parseTiktoken reads lines of a token in base64 and its id.
func parseTiktoken(data []byte) (*Vocabulary, error) {
	var entries []entry
	for line := range strings.Lines(strings.TrimSpace(text.Decode(data))) {
		encoded, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		_, badToken := base64.StdEncoding.DecodeString(encoded)
		id, badID := strconv.ParseInt(number, 10, 64)
		if badToken != nil || badID != nil || len(entries) > mostTokens {
			return nil, errNoVocabulary
		}
		entries = append(entries, entry{id: id, stored: encoded})
	}
	return newVocabulary(entries, func(stored string) string {
		text, _ := base64.StdEncoding.DecodeString(stored)
		return string(text)
	})
}

// The fields of SentencePiece's ModelProto, and of a piece in it.
const (
	piecesField = 1
	textField   = 1
	typeField   = 3
)

func parseSentencePiece(data []byte) (*Vocabulary, error) {
	var entries []entry
	err := walkFields(data, func(number protowire.Number, value []byte) error {
		if number != piecesField || len(entries) > mostTokens {
			return nil
		}
		var text []byte
		var kind uint64
		piece, _ := protowire.ConsumeBytes(value)
		err := walkFields(piece, func(number protowire.Number, value []byte) error {
			switch number {
			case textField:
				text, _ = protowire.ConsumeBytes(value)
			case typeField:
				kind, _ = protowire.ConsumeVarint(value)
			}
			return nil
		})
		entries = append(entries, typedEntry(len(entries), string(text), int64(kind)))
		return err
	})
	if err != nil {
		return nil, err
	}
	return newVocabulary(entries, sentencePiece)
}

// walkFields shows visit each field of a message, with its value as it is encoded.
func walkFields(message []byte, visit func(number protowire.Number, value []byte) error) error {
	for len(message) > 0 {
		number, _, length := protowire.ConsumeField(message)
		if length < 0 {
			return errors.New("it is cut off or damaged")
		}
		if err := visit(number, message[protowire.SizeTag(number):length]); err != nil {
			return err
		}
		message = message[length:]
	}
	return nil
}
