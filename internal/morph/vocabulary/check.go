package vocabulary

import (
	"context"
	"regexp"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/tokens"
)

const addPolicy = `add "policy": {"vocabulary": {"source": "union"}} to the recipe, or in YAML tokenizer: {source: union}`

// placeholder matches the tokens that a vocabulary keeps for later use.
var placeholder = regexp.MustCompile(`(?i)^[<\[].*(unused|reserved|pad|extra|dummy|placeholder|control|special).*[>\]]$`)

// check refuses inputs in which one id stands for different tokens. It passes over a tokenizer that is not on this machine.
func check(ctx context.Context, r request) (notices []error, err error) {
	var first *tokens.Vocabulary
	var firstName string
	for i, name := range r.names {
		if !r.isLocal[i] {
			continue
		}
		own, err := r.models[i].Tokenizer.Vocabulary(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			problem := *fault.From(err)
			problem.Cause += ", so they are not checked against the other inputs'"
			notices = append(notices, &problem)
		case first == nil:
			first, firstName = own, name
		default:
			renamed, conflicts := compare(first, own)
			if len(conflicts) > 0 {
				return nil, conflicts.describe(name, firstName, "stand for other tokens").WithCure("%s", addPolicy)
			}
			if len(renamed) > 0 {
				notices = append(notices, renamed.describe(name, firstName, "of special or reserved tokens have other names").
					WithCure("they are merged by id; to merge them by name, %s", addPolicy))
			}
		}
	}
	return notices, nil
}

// differences are pairs of tokens with one id: the first input's, and another's.
type differences [][2]tokens.Token

func (d differences) describe(name, firstName, how string) *fault.Error {
	a, b := d[0][0], d[0][1]
	if len(d) == 1 {
		return fault.New(name, "its id %d is %q, which in %s is %q", b.ID, b.Stored, firstName, a.Stored)
	}
	return fault.New(name, "%d ids %s than in %s, such as %d, which is %q here and %q there", len(d), how, firstName, b.ID, b.Stored, a.Stored)
}

// compare takes for a mere renaming a change among special and reserved tokens, unless a token has moved to another id.
func compare(first, other *tokens.Vocabulary) (renamed, conflicts differences) {
	var all differences
	for a := range first.All() {
		if b, found := other.Token(a.ID); found && !isSame(a, b) {
			all = append(all, [2]tokens.Token{a, b})
		}
	}
	if len(all) == 0 {
		return nil, nil
	}
	inFirst, inOther := idsOf(first), idsOf(other)
	for _, pair := range all {
		a, b := pair[0], pair[1]
		isFree := placeholder.MatchString(a.Stored) || placeholder.MatchString(b.Stored) || a.Special && b.Special
		if isFree && !hasMoved(a, inOther) && !hasMoved(b, inFirst) {
			renamed = append(renamed, pair)
		} else {
			conflicts = append(conflicts, pair)
		}
	}
	return renamed, conflicts
}

// isSame allows for llama.cpp's converter, which marks the starts of WordPiece's words and not their continuations.
func isSame(a, b tokens.Token) bool {
	respelt := func(wordPiece, converted string) bool {
		rest, continues := strings.CutPrefix(wordPiece, "##")
		return continues && converted == rest || !continues && converted == "▁"+wordPiece
	}
	return a.Stored == b.Stored || a.Text == b.Text || respelt(a.Stored, b.Stored) || respelt(b.Stored, a.Stored)
}

// hasMoved passes over placeholders, which are numbered afresh when some are put to use.
func hasMoved(token tokens.Token, elsewhere map[string]int64) bool {
	_, isThere := elsewhere[token.Stored]
	return isThere && (!placeholder.MatchString(token.Stored) || !strings.ContainsAny(token.Stored, "0123456789"))
}

func idsOf(vocabulary *tokens.Vocabulary) map[string]int64 {
	ids := make(map[string]int64, vocabulary.Len())
	for token := range vocabulary.All() {
		ids[token.Stored] = token.ID
	}
	return ids
}
