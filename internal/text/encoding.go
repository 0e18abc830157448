package text

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var byteOrderMark = []byte("\uFEFF")

// ToUTF8 undoes what editors and shells do to a file that begins with an ASCII character: a byte order mark, and
// UTF-16 with or without one. It does not copy a file that needs nothing undone.
func ToUTF8(data []byte) []byte {
	unmarked := unmarkedEncoding(data)
	if unmarked == unicode.UTF8 && utf8.Valid(data) {
		return bytes.TrimPrefix(data, byteOrderMark)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if err != nil {
		return data
	}
	return decoded
}

// UTF8Reader is ToUTF8 for a stream. It waits for the first two bytes.
func UTF8Reader(stream io.Reader) io.Reader {
	buffered := bufio.NewReader(stream)
	start, _ := buffered.Peek(2) // reading meets any error again
	if unmarked := unmarkedEncoding(start); unmarked != unicode.UTF8 {
		return transform.NewReader(buffered, unmarked.NewDecoder())
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

func unmarkedEncoding(start []byte) encoding.Encoding {
	switch {
	case len(start) < 2:
	case start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF8
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode is ToUTF8 for a text in which lines matter. All of them end in \n, however they were saved.
func Decode(data []byte) string { return lineEnds.Replace(string(ToUTF8(data))) }

// ScanLines is bufio.ScanLines, for lines that may also end in \r alone.
func ScanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
