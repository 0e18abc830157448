package tokens

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/text"
)

// mostValues is several times what the largest tokenizer in use has, with its merges.
const mostValues = 10_000_000

var (
	errNoVocabulary  = errors.New("it holds no vocabulary in a form that is known")
	errTooManyValues = errors.New("it has more values than the limit of " + humanize.Comma(mostValues))
)

// step is a decoder or a pre-tokenizer of tokenizer.json, or a sequence of them.
type step struct {
	Type          string `json:"type"`
	Decoders      []step `json:"decoders"`
	Pretokenizers []step `json:"pretokenizers"`
}

func (s step) has(kind string) bool {
	for _, inner := range append(s.Decoders, s.Pretokenizers...) {
		if inner.has(kind) {
			return true
		}
	}
	return s.Type == kind
}

type tokenizerFile struct {
	Added []struct {
		ID      int64  `json:"id"`
		Content string `json:"content"`
		Special bool   `json:"special"`
	} `json:"added_tokens"`
	PreTokenizer step `json:"pre_tokenizer"`
	Decoder      step `json:"decoder"`
	Model        struct {
		Vocab json.RawMessage `json:"vocab"`
	} `json:"model"`
}

// parseTokenizer reads the tokenizer.json of Hugging Face's tokenizers.
func parseTokenizer(data []byte) (*Vocabulary, error) {
	var file tokenizerFile
	if err := decodeJSON(data, &file); err != nil {
		return nil, explainJSON(err)
	}
	parse := parseIDs
	if bytes.HasPrefix(file.Model.Vocab, []byte("[")) {
		parse = parseScored
	}
	entries, err := parse(file.Model.Vocab)
	if err != nil {
		return nil, errNoVocabulary
	}
	spelling := asStored
	switch {
	case file.Decoder.has("ByteLevel") || file.PreTokenizer.has("ByteLevel"):
		spelling = byteLevel
	case file.Decoder.has("Metaspace") || file.PreTokenizer.has("Metaspace") || file.Decoder.has("ByteFallback"):
		spelling = sentencePiece
	case !file.Decoder.has("WordPiece"):
		spelling = guessSpelling(entries)
	}
	for _, added := range file.Added {
		entries = append(entries, entry{id: added.ID, stored: added.Content, verbatim: true, special: added.Special})
	}
	return newVocabulary(entries, spelling)
}

// parseVocabJSON reads an object from tokens to their ids.
func parseVocabJSON(data []byte) (*Vocabulary, error) {
	entries, err := parseIDs(data)
	if err != nil {
		return nil, explainJSON(err)
	}
	return newVocabulary(entries, guessSpelling(entries))
}

func parseIDs(data []byte) ([]entry, error) {
	var ids map[string]int64
	if err := decodeJSON(data, &ids); err != nil {
		return nil, err
	}
	// Of two spellings with one id, the same must win every time.
	byID := make(map[int64]string, len(ids))
	for stored, id := range ids {
		byID[id] = max(byID[id], stored)
	}
	entries := make([]entry, 0, len(byID))
	for id, stored := range byID {
		entries = append(entries, entry{id: id, stored: stored})
	}
	return entries, nil
}

// parseScored reads a unigram model's pairs of a token and its score, in the order of their ids.
func parseScored(data []byte) ([]entry, error) {
	var pairs [][1]string // the decoder drops what an array has no room for
	err := json.Unmarshal(data, &pairs)
	entries := make([]entry, len(pairs))
	for id, pair := range pairs {
		entries[id] = entry{id: int64(id), stored: pair[0]}
	}
	return entries, err
}

func decodeJSON(data []byte, into any) error {
	data = text.ToUTF8(data)
	if text.HasMoreValues(data, mostValues) {
		return errTooManyValues
	}
	return json.Unmarshal(data, into)
}

func explainJSON(err error) error {
	if errors.Is(err, errTooManyValues) {
		return err
	}
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		return errors.New("it is not valid JSON")
	}
	return errNoVocabulary
}
