package plugin

import (
	"encoding/binary"
	"fmt"
	"io"
)

// A header is a request's method, or a reply's status, and then the length of what follows.
const headerSize = 8

func readHeader(from io.Reader) (word, length uint32, err error) {
	var header [headerSize]byte
	_, err = io.ReadFull(from, header[:])
	return binary.LittleEndian.Uint32(header[:]), binary.LittleEndian.Uint32(header[4:]), err
}

// writeMessage sends the small pieces that come first along with the header, since each write may wake the reader.
func writeMessage(to io.Writer, word uint32, pieces Request) error {
	const small = 4 << 10
	head := binary.LittleEndian.AppendUint32(nil, word)
	head = binary.LittleEndian.AppendUint32(head, uint32(pieces.Len()))
	for len(pieces) > 0 && len(head)+len(pieces[0]) <= small {
		head, pieces = append(head, pieces[0]...), pieces[1:]
	}
	for _, piece := range append(Request{head}, pieces...) {
		if _, err := to.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func errTooLong(length uint32) error {
	return fmt.Errorf("announced a reply of %d bytes, and the most is %d MiB", length, MostMessage>>20)
}

func errUnknownStatus(status Status) error {
	return fmt.Errorf("replied with the status %d, which %s does not have", status, ABI)
}
