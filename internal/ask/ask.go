// Package ask turns a question in English into TQL: offline by a small grammar, or by an endpoint that the user names.
//
// Offline, each word is looked up in a lexicon, the phrases are read from left to right, and the reading is written
// as a query. A word that is unknown, or that finds no place in the reading, ends the attempt with a remark.
package ask

import (
	"errors"
	"fmt"
	"strings"

	"tensormorph/internal/tql"
)

// LongestQuestion counts bytes.
const LongestQuestion = 2000

const examples = "Ask about tensors, values, layers or experts, as in “ten largest tensors”, " +
	"“which attention weights have outliers” or “any NaNs in layers 10 to 20”."

// Answer is a question as TQL.
type Answer struct {
	// Query has been type-checked. It is empty if the question was not understood.
	Query string
	// Remark says how the question was read, or what was not understood.
	Remark string
}

// Translate answers offline.
func (o Outline) Translate(question string) Answer {
	if strings.TrimSpace(question) == "" {
		return Answer{Remark: examples}
	}
	answer, err := o.translate(question)
	if err != nil {
		return Answer{Remark: fmt.Sprintf("Not understood: %v. %s", err, examples)}
	}
	return answer
}

func checkLength(question string) error {
	if len(question) > LongestQuestion {
		return fmt.Errorf("the question is longer than %d bytes", LongestQuestion)
	}
	return nil
}

func (o Outline) translate(question string) (Answer, error) {
	if err := checkLength(question); err != nil {
		return Answer{}, err
	}
	words := split(strings.ToValidUTF8(question, "\uFFFD"))
	terms, unknown := o.terms(words)
	if len(unknown) > 0 {
		return Answer{}, unknownWords(unknown)
	}
	r := &reading{model: o, words: words, terms: terms}
	if err := r.read(); err != nil {
		return Answer{}, err
	}
	query, err := r.write()
	if err != nil {
		return Answer{}, err
	}
	var mistake *tql.Error
	if _, err := tql.Compile(query); errors.As(err, &mistake) {
		return Answer{}, fmt.Errorf("it reads as %s, where %s", query, mistake.Cause)
	}
	return Answer{Query: query, Remark: strings.Join(r.notes, " ")}, nil
}
