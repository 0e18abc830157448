// Package tokens reads a tokenizer's vocabulary, to say which token a row of an embedding stands for. It tokenises
// nothing.
package tokens

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// mostTokens is several times the largest vocabulary in use.
const mostTokens = 1 << 22

// Token is one entry of a vocabulary.
type Token struct {
	ID int64
	// Stored is the tokenizer's own spelling, and Text what it stands for, with escapes for what cannot be printed.
	Stored, Text string
	Special      bool
}

// Vocabulary is the tokens of a tokenizer. It does not change.
type Vocabulary struct {
	tokens []Token // by id, with gaps where an id has none
}

// entry is a token as a file lists it.
type entry struct {
	id     int64
	stored string
	// verbatim marks a token that was added as plain text, whatever the spelling of the others.
	verbatim, special bool
}

// newVocabulary lets a later entry replace an earlier one with its id.
func newVocabulary(entries []entry, spelling spelling) (*Vocabulary, error) {
	if len(entries) == 0 {
		return nil, errors.New("it lists no tokens")
	}
	if len(entries) > mostTokens {
		return nil, fmt.Errorf("it lists more tokens than the limit of %s", humanize.Comma(mostTokens))
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	tokens := make([]Token, 0, len(entries))
	for i, e := range entries {
		if e.id < 0 {
			return nil, fmt.Errorf("it gives a token the id %d", e.id)
		}
		if i+1 < len(entries) && entries[i+1].id == e.id {
			continue
		}
		text := e.stored
		if !e.verbatim {
			text = spelling(text)
		}
		tokens = append(tokens, Token{ID: e.id, Stored: e.stored, Text: printable(text), Special: e.special})
	}
	return &Vocabulary{tokens: tokens}, nil
}

// Len is the number of tokens.
func (v *Vocabulary) Len() int { return len(v.tokens) }

// All yields the tokens in the order of their ids.
func (v *Vocabulary) All() iter.Seq[Token] { return slices.Values(v.tokens) }

// Token returns the token with an id.
func (v *Vocabulary) Token(id int64) (Token, bool) {
	place, found := slices.BinarySearchFunc(v.tokens, id, func(t Token, id int64) int { return cmp.Compare(t.ID, id) })
	if !found {
		return Token{}, false
	}
	return v.tokens[place], true
}

// How well a token matches a search, from best to none.
const (
	exact = iota
	sameButSpace
	sameButCase
	beginning
	anywhere
	noMatch
)

// Search returns the best limit of the tokens with an id under end that hold the query, and counts them all.
func (v *Vocabulary) Search(query string, end int64, limit int) (best []Token, total int) {
	if query == "" {
		return nil, 0
	}
	word := cmp.Or(strings.TrimSpace(query), query)
	folded := strings.ToLower(word)
	var ranked [noMatch][]Token
	for _, token := range v.tokens {
		if rank := token.match(query, word, folded); rank != noMatch && token.ID < end {
			total++
			if len(ranked[rank]) < limit {
				ranked[rank] = append(ranked[rank], token)
			}
		}
	}
	best = slices.Concat(ranked[:]...)
	return best[:min(limit, len(best))], total
}

func (t Token) match(query, word, folded string) int {
	if t.Text == query || t.Stored == query {
		return exact
	}
	lower := strings.ToLower(t.Text)
	switch {
	case !strings.Contains(lower, folded):
		return noMatch
	case strings.TrimSpace(t.Text) == word:
		return sameButSpace
	case strings.TrimSpace(lower) == folded:
		return sameButCase
	case strings.HasPrefix(strings.TrimSpace(lower), folded):
		return beginning
	}
	return anywhere
}
