package text

// IsPlain reports whether a text is all printable ASCII, with no quote and no backslash. Such a text stands for itself
// in JSON and on a terminal, where it is as wide as it is long.
func IsPlain(text string) bool {
	const wordSize = 8
	if len(text) < wordSize {
		for i := range len(text) {
			if b := text[i]; b < ' ' || b > '~' || b == '"' || b == '\\' {
				return false
			}
		}
		return true
	}
	for at := 0; at < len(text); at += wordSize {
		if !isPlainWord(text[min(at, len(text)-wordSize):]) {
			return false
		}
	}
	return true
}

// isPlainWord tests the first eight bytes at once. Each term sets the top bit of a byte that offends it, and only such
// a byte carries into its neighbour.
func isPlainWord(s string) bool {
	const ones = 0x0101010101010101
	_ = s[7]
	word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	tooLow, tooHigh := word-ones*' ', word|(word+ones)
	quote, backslash := (word^ones*'"')-ones, (word^ones*'\\')-ones
	return (tooLow|tooHigh|quote|backslash)&(ones*0x80) == 0
}
