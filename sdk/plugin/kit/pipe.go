package kit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// Main serves a native build's requests until its input ends. What the plugin prints meanwhile goes to stderr,
// because stdout carries the replies.
func Main() {
	if input, err := os.Stdin.Stat(); err == nil && input.Mode()&os.ModeCharDevice != 0 {
		fmt.Fprintln(os.Stderr, "This is a Tensormorph plugin, which tmorph starts. See: tmorph plugin --help")
		os.Exit(2)
	}
	replies := os.Stdout
	os.Stdout = os.Stderr
	if err := registered.serve(os.Stdin, replies); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s *server) serve(requests io.Reader, replies io.Writer) error {
	var header [headerSize]byte
	for {
		if _, err := io.ReadFull(requests, header[:]); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		which := method(binary.LittleEndian.Uint32(header[:]))
		length := int(binary.LittleEndian.Uint32(header[4:]))
		if _, err := io.ReadFull(requests, s.reserve(length)); err != nil {
			return fmt.Errorf("reading a request of %d bytes: %w", length, err)
		}
		if _, err := replies.Write(s.call(which, length)); err != nil {
			return fmt.Errorf("writing a reply: %w", err)
		}
	}
}
