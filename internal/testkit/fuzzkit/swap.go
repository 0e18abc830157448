package fuzzkit

import (
	"bytes"
	"strings"
)

// oddValues are what a number or a name is most likely to be mishandled as.
var oddValues = strings.Fields(`0 1 2 3 -1 7 0.5 -0.0 1e-320 1e308 129 65536 16777216 2147483648 1099511627776
	4503599627370496 9223372036854775807 -9223372036854775808 null true false "" "x" "*" [] [0] [[]] [null] {}`)

// Swapped replaces whole values of JSON, YAML or TQL, which changing bytes seldom does without spoiling the syntax. A
// swap is three bytes: two choose a word, and whether its equals go with it, and one an odd value or another word.
func Swapped[Text string | []byte](text Text, swaps []byte) Text {
	const mostSwaps = 16
	if len(swaps) < 3 {
		return text
	}
	pieces, words := cutWords([]byte(text))
	swaps = swaps[:min(len(swaps), 3*mostSwaps)]
	for ; len(swaps) >= 3 && len(words) > 0; swaps = swaps[3:] {
		place, withEquals, choice := int(swaps[0])|int(swaps[1]>>1)<<8, swaps[1]&1 == 1, int(swaps[2])
		chosen := words[place%len(words)]
		old, fresh := pieces[chosen], pieces[words[(place+choice)%len(words)]]
		if choice < 128 {
			fresh = []byte(oddValues[choice%len(oddValues)])
		}
		for _, at := range words {
			if at == chosen || withEquals && bytes.Equal(pieces[at], old) {
				pieces[at] = fresh
			}
		}
	}
	return Text(bytes.Join(pieces, nil))
}

// cutWords divides a text into words and what parts them, and says which of the pieces are words.
func cutWords(text []byte) (pieces [][]byte, words []int) {
	for len(text) > 0 {
		length := bytes.IndexAny(text, " \t\r\n,:[]{}()")
		if length < 0 {
			length = len(text)
		}
		if length > 0 {
			words = append(words, len(pieces))
		}
		length = max(length, 1)
		pieces, text = append(pieces, text[:length]), text[length:]
	}
	return pieces, words
}
