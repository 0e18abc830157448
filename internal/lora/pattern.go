package lora

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

// mostPatterns leaves room for an entry for every matrix of the largest mixtures of experts.
const mostPatterns = 1 << 17

var plainKey = regexp.MustCompile(`^[\w.]+$`)

// patterns is a rank_pattern or an alpha_pattern, in the order of the file.
type patterns []pattern

type pattern struct {
	key        string
	expression *regexp.Regexp // nil for a plain key, of which extracted adapters have thousands
	value      float64
}

func (list *patterns) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	if opening != json.Delim('{') {
		return errors.New("rank_pattern and alpha_pattern must be objects")
	}
	for decoder.More() {
		if len(*list) == mostPatterns {
			return fmt.Errorf("a pattern has over %d keys", mostPatterns)
		}
		p, err := readPattern(decoder)
		if err != nil {
			return err
		}
		*list = append(*list, p)
	}
	return nil
}

func readPattern(decoder *json.Decoder) (p pattern, err error) {
	key, err := decoder.Token()
	if err != nil {
		return p, err
	}
	p.key, _ = key.(string)
	if decoder.Decode(&p.value) != nil {
		return p, fmt.Errorf("the pattern %q has no number", p.key)
	}
	if plainKey.MatchString(p.key) {
		return p, nil
	}
	if p.expression, err = regexp.Compile(`^(?:.*\.)?(?:` + p.key + `)$`); err != nil {
		return p, fmt.Errorf("the pattern %q is no regular expression in RE2's syntax", p.key)
	}
	return p, nil
}

// lookUp gives the value of the first key that matches the whole of the module's name, or its end after a dot.
func (list patterns) lookUp(module string, otherwise float64) float64 {
	for i := range list {
		if list[i].matches(module) {
			return list[i].value
		}
	}
	return otherwise
}

func (p *pattern) matches(module string) bool {
	if p.expression != nil {
		return p.expression.MatchString(module)
	}
	start := len(module) - len(p.key)
	if start < 0 || (start > 0 && module[start-1] != '.') {
		return false
	}
	for i := range len(p.key) {
		if p.key[i] != '.' && p.key[i] != module[start+i] {
			return false
		}
	}
	return true
}
