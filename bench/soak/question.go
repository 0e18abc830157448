package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
)

// basis is what an answer depends on.
type basis int

const (
	// onValues answers are the same whenever they are asked for.
	onValues basis = iota
	// onIndex answers show how much is indexed, and are compared once all is.
	onIndex
	// onOthers answers show which analyses anyone has asked for so far, or the time.
	onOthers
)

// template is "METHOD target [body]", in which each $word is filled in by chance.
type template struct {
	basis basis
	text  string
}

type question struct {
	call
	basis basis
}

func (q question) isComparable(about subject) bool {
	return q.basis == onValues || (q.basis == onIndex && about.staysOpen())
}

var blank = regexp.MustCompile(`\$[a-z]+`)

func (t template) about(s subject, random *rand.Rand) question {
	fill := func(text string, escape func(string) string) string {
		return blank.ReplaceAllStringFunc(text, func(word string) string { return escape(s.choose(word, random)) })
	}
	withinJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	parts := append(strings.SplitN(t.text, " ", 3), "")
	return question{call{parts[0], fill(parts[1], url.QueryEscape), fill(parts[2], withinJSON)}, t.basis}
}

func (s subject) choose(word string, random *rand.Rand) string {
	switch word {
	case "$ref":
		return s.ref
	case "$matrix":
		return pick(random, s.matrices)
	case "$node":
		return s.choose(pick(random, []string{"$matrix", "$matrix", "$matrix", "$expression"}), random)
	case "$expression":
		// Each is new, as those typed into the console are.
		return fmt.Sprintf("=model[%q] * %.6f", s.choose("$matrix", random), 1+random.Float64())
	case "$group":
		return pick(random, []string{"/", "/layer/0", "/layer/1", "/layer/1/attn"})
	case "$n":
		return fmt.Sprint(1 + random.IntN(5))
	case "$row":
		// Some steps of a run have a single token.
		return fmt.Sprint(pick(random, []int{0, 0, 0, 3, 7}))
	case "$level":
		return fmt.Sprint(random.IntN(4))
	case "$header":
		return pick(random, []string{"", "tensor.rank == 2", `layer.type == "attention"`})
	case "$filter":
		return fmt.Sprintf("tensor.absmax > %.3f", 4*random.Float64())
	case "$query":
		return fmt.Sprintf(pick(random, []string{
			"model[%q].largest(3)", "model[%q][0] | select min(value), max(value)", "model[%q] | select rms, kurtosis, absmax",
			"rms > model[%q].rms | top 3 by absmax", "model[%q].l2 + no_such_field",
		}), s.choose("$matrix", random))
	}
	panic("no template may have " + word)
}
