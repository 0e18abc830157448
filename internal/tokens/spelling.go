package tokens

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// spelling gives the bytes that a stored token stands for.
type spelling func(stored string) string

func asStored(stored string) string { return stored }

// standsForByte undoes byte-level BPE's alphabet, in which a visible Latin-1 character is its own byte, and the
// other bytes take the characters from U+0100 on, in order.
var standsForByte = func() map[rune]byte {
	bytes := make(map[rune]byte, 256)
	spare := rune(0x100)
	for b := range rune(256) {
		if b > ' ' && b < 0x7F || b > 0xA0 && b != 0xAD {
			bytes[b] = byte(b)
		} else {
			bytes[spare] = byte(b)
			spare++
		}
	}
	return bytes
}()

func byteLevel(stored string) string {
	text := make([]byte, 0, len(stored))
	for _, character := range stored {
		b, known := standsForByte[character]
		if !known {
			return stored
		}
		text = append(text, b)
	}
	return string(text)
}

const pieceSpace = "▁"

// sentencePiece writes a space as ▁, and a lone byte as <0x0A>.
func sentencePiece(stored string) string {
	if len(stored) == len("<0x00>") && strings.HasPrefix(stored, "<0x") && strings.HasSuffix(stored, ">") {
		if b, err := strconv.ParseUint(stored[3:5], 16, 8); err == nil {
			return string([]byte{byte(b)})
		}
	}
	return strings.ReplaceAll(stored, pieceSpace, " ")
}

// guessSpelling goes by the mark that more of the tokens begin with.
func guessSpelling(entries []entry) spelling {
	var pieces, bytes int
	for _, e := range entries {
		if strings.HasPrefix(e.stored, pieceSpace) {
			pieces++
		} else if strings.HasPrefix(e.stored, "Ġ") || strings.HasPrefix(e.stored, "Ã") && strings.HasSuffix(e.stored, "</w>") {
			bytes++
		}
	}
	switch {
	case pieces > bytes:
		return sentencePiece
	case bytes > 1:
		return byteLevel
	}
	return asStored
}

// printable escapes controls, invisible characters and the bytes of a character that is not whole.
func printable(text string) string {
	isPlain := func(character rune) bool { return character != utf8.RuneError && unicode.IsPrint(character) }
	if !strings.ContainsFunc(text, func(character rune) bool { return !isPlain(character) }) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		character, size := utf8.DecodeRuneInString(text)
		switch {
		case character == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02X`, text[0])
		case unicode.IsPrint(character):
			out.WriteRune(character)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(character), "'"))
		}
		text = text[size:]
	}
	return out.String()
}
