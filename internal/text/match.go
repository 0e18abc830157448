package text

import "strings"

// Matcher is Glob for many names. A pattern with only stars needs no regular expression, which is far slower.
func Matcher(pattern string) (matches func(name string) bool, err error) {
	if strings.ContainsAny(pattern, "?[") {
		expression, err := Glob(pattern)
		if err != nil {
			return nil, err
		}
		return expression.MatchString, nil
	}
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return func(name string) bool { return name == pattern }, nil
	}
	first, middle, last := pieces[0], pieces[1:len(pieces)-1], pieces[len(pieces)-1]
	return func(name string) bool {
		name, found := strings.CutPrefix(name, first)
		for i := 0; found && i < len(middle); i++ {
			_, name, found = strings.Cut(name, middle[i])
		}
		return found && strings.HasSuffix(name, last)
	}, nil
}
