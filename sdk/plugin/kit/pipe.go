package kit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Main serves a native build's requests until its input ends. What the plugin prints meanwhile goes to stderr,
// because stdout carries the replies. With the argument "manifest" it prints that, for `tmorph plugin sign`.
func Main() {
	if err := registered.run(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s *server) run(argument string) error {
	input, err := os.Stdin.Stat()
	isTyped := err == nil && input.Mode()&os.ModeCharDevice != 0
	switch {
	case argument == "manifest":
		manifest, err := s.describe(nil)
		if err == nil {
			_, err = os.Stdout.Write(append(manifest, '\n'))
		}
		return err
	case argument == "backend" && s.backend != nil:
		return s.backend()
	case argument != "" || isTyped:
		return errors.New("this is a Tensormorph plugin, which tmorph starts; see `tmorph plugin sign --help`")
	}
	replies := os.Stdout
	os.Stdout = os.Stderr
	return s.serve(os.Stdin, replies)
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
