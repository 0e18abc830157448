package text

import "bytes"

// ReplaceNonFinite rewrites the NaN, Infinity and -Infinity that Python puts into JSON, which has no such words.
// Those inside strings stay. It does not copy JSON that has none.
func ReplaceNonFinite(json []byte, replace func(word string) string) []byte {
	var rewritten []byte
	copied, inString := 0, false
	for at := 0; at < len(json); at++ {
		switch next := json[at]; {
		case next == '"':
			inString = !inString
		case next == '\\':
			at++
		case !inString:
			if word := nonFiniteAt(json[at:]); word != "" {
				rewritten = append(append(rewritten, json[copied:at]...), replace(word)...)
				copied = at + len(word)
				at = copied - 1
			}
		}
	}
	if copied == 0 {
		return json
	}
	return append(rewritten, json[copied:]...)
}

func nonFiniteAt(rest []byte) (word string) {
	switch rest[0] {
	case 'N':
		word = "NaN"
	case 'I':
		word = "Infinity"
	case '-':
		word = "-Infinity"
	}
	if !bytes.HasPrefix(rest, []byte(word)) {
		return ""
	}
	return word
}

// HasMoreValues reports whether JSON holds more than so many values, an empty list or object counting as two. Decoded, a
// value takes tens of bytes however short it is written, so a limit on a file's size alone does not bound memory.
func HasMoreValues(json []byte, most int) bool {
	if len(json) < most {
		return false
	}
	values, inString := 1, false
	for at := 0; at < len(json) && values <= most; at++ {
		switch json[at] {
		case '"':
			inString = !inString
		case '\\':
			at++
		case ',', '[', '{':
			if !inString {
				values++
			}
		}
	}
	return values > most
}
