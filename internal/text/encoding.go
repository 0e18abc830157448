package text

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ToUTF8 undoes what editors and shells do to a file that begins with an ASCII character: a byte order mark, and
// UTF-16 with or without one.
func ToUTF8(data []byte) []byte {
	unmarked := unicode.UTF8
	switch {
	case len(data) < 2:
	case data[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if err != nil {
		return data
	}
	return decoded
}
