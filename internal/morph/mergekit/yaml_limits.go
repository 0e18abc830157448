package mergekit

import "github.com/goccy/go-yaml/token"

const (
	// mostKeys bounds the parser's time, which grows with the square of a mapping's length.
	mostKeys = 20_000
	// deepest bounds the nesting of brackets. The format itself needs 11 levels.
	deepest = 64
	// longestPath bounds a key with those above it, since the parser keeps a copy of them all for every value.
	longestPath = 1024
)

func (f *file) checkLimits(tokens token.Tokens) error {
	brackets, dashes, keys := 0, 0, 0
	var path keyPath
	for _, t := range tokens {
		if dashes++; t.Type != token.SequenceEntryType {
			dashes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.MappingKeyType:
			keys++
		case token.MappingValueType:
			if keys++; t.Prev != nil && path.enter(t.Prev, brackets) > longestPath {
				return f.at(t.Position.Line, "this key, with those above it, is longer than %d bytes", longestPath).
					WithCure("check that it is a mergekit config")
			}
		}
		if keys > mostKeys {
			return f.at(t.Position.Line, "the file has more than %d keys", mostKeys).WithCure("use gradients and filters in place of slices")
		}
		if brackets > deepest || dashes > deepest {
			return f.at(t.Position.Line, "this is nested more than %d deep", deepest).WithCure("check that it is a mergekit config")
		}
	}
	return nil
}

// keyPath is the keys above some place in a document, as far as its tokens tell.
type keyPath []openKey

type openKey struct{ brackets, column, pathBytes int }

// enter closes the keys that a new one does not lie under, and returns the length of its path.
func (p *keyPath) enter(key *token.Token, brackets int) int {
	entered := openKey{brackets, key.Position.Column, len(key.Value) + 1}
	for ; len(*p) > 0; *p = (*p)[:len(*p)-1] {
		if above := (*p)[len(*p)-1]; above.brackets < brackets || brackets == 0 && above.brackets == 0 && above.column < entered.column {
			entered.pathBytes += above.pathBytes
			break
		}
	}
	*p = append(*p, entered)
	return entered.pathBytes
}
