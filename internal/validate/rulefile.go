package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	largestRulesFile = 1 << 20
	ruleForm         = "begin a rule with a line such as `warning too-large: what is wrong`, and put its query below"
)

var (
	// No line of TQL begins with one or two words and a colon.
	ruleHeading = regexp.MustCompile(`^\s*(\pL+)(?:\s+([^\s:"'\[(#]+))?\s*:(.*)$`)
	// A heading that has lost its colon would otherwise be blamed on the query above it.
	bareHeading = regexp.MustCompile(`(?i)^\s*(error|warning|info)\s+[\pL\pN]`)
	ruleCode    = regexp.MustCompile(`^[\pL\pN][\pL\pN_./-]*$`)
)

// ReadRules reads a file of rules, and checks their queries. An error begins with the line and column at fault.
func ReadRules(path string) ([]Rule, error) {
	data, err := storage.Limit{Of: "a file of rules", Bytes: largestRulesFile}.ReadPath(path)
	if err != nil {
		return nil, err
	}
	return ParseRules(path, data)
}

// ParseRules is ReadRules for a file's content.
func ParseRules(name string, data []byte) (rules []Rule, err error) {
	lines := strings.Split(strings.ReplaceAll(text.Decode(data), "\u00a0", " "), "\n")
	for i, line := range lines {
		at := spot{file: name, line: i + 1}
		switch {
		case ruleHeading.MatchString(line):
			rule, err := parseHeading(at, line, rules)
			if err != nil {
				return nil, err
			}
			rules = append(rules, rule)
		case bareHeading.MatchString(line):
			return nil, fault.New(at.after(line), "a colon must follow the rule's code, which is one word").WithCure(ruleForm)
		case len(rules) > 0:
			rules[len(rules)-1].lines = append(rules[len(rules)-1].lines, line)
		case !isBlank(line):
			indent := line[:strings.IndexFunc(line, func(r rune) bool { return !unicode.IsSpace(r) })]
			return nil, fault.New(at.after(indent), "this line belongs to no rule").WithCure(ruleForm)
		}
	}
	// A file without rules would pass every model, which is never what was meant.
	if len(rules) == 0 {
		return nil, fault.New(name, "holds no rule").WithCure(ruleForm)
	}
	for i := range rules {
		if err := rules[i].compile(); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// isBlank is true of a comment too.
func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func parseHeading(at spot, line string, earlier []Rule) (Rule, error) {
	match := ruleHeading.FindStringSubmatchIndex(line)
	group := func(number int) (content, place string) {
		start, end := match[2*number], match[2*number+1]
		if start < 0 {
			start, end = match[2*number-1], match[2*number-1]
		}
		return strings.TrimSpace(line[start:end]), at.after(line[:start])
	}
	severity, severityPlace := group(1)
	code, codePlace := group(2)
	message, messagePlace := group(3)
	rule := Rule{Severity: Severity(strings.ToLower(severity)), Code: code, Message: message, heading: at}
	twin := slices.IndexFunc(earlier, func(other Rule) bool { return other.Code == code })
	switch {
	case !slices.Contains(severities, rule.Severity):
		return rule, fault.New(severityPlace, "%.40q is no severity", severity).WithCure("begin the rule with error, warning or info")
	case !ruleCode.MatchString(code):
		return rule, fault.New(codePlace, "the rule needs a code of letters, digits and hyphens").WithCure(ruleForm)
	case twin >= 0:
		return rule, fault.New(codePlace, "the rule in line %d has the code %q too", earlier[twin].heading.line, code).
			WithCure("give each rule its own")
	case message == "":
		return rule, fault.New(messagePlace, "the rule has no message").WithCure("say after the colon what is wrong")
	}
	return rule, nil
}

// spot is the start of a line of a file.
type spot struct {
	file string
	line int
}

// after names the place that follows some text which begins at the spot, as editors take it: file:line:column.
func (s spot) after(before string) string {
	column := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return fmt.Sprintf("%s:%d:%d", s.file, s.line+strings.Count(before, "\n"), column)
}
