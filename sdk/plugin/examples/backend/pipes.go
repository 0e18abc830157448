package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
)

// frame begins each message. This backend does not map the shared memory, so every body follows its head.
type frame struct {
	HeadBytes, Shared uint32
	BodyBytes         uint64
}

type request struct {
	Call, DType     string
	Rows, Cols      int
	Results, Levels []int
	Blocks          []uint32
	Views           []view
}

type view struct {
	Block                uint32
	Row, Col, Rows, Cols int
}

type reply map[string]any

func serve() error {
	var in, out uintptr
	if _, err := fmt.Sscanf(os.Getenv("TMORPH_CHANNELS"), "%d,%d", &in, &out); err != nil {
		return errors.New("only tmorph starts a backend")
	}
	requests, replies := os.NewFile(in, "requests"), os.NewFile(out, "replies")
	d := device{blocks: map[uint32]block{}}
	for {
		asked, body, err := receive(requests)
		if err != nil {
			return err
		}
		head, results := d.answer(asked, body)
		if err := send(replies, head, results); err != nil || asked.Call == "close" {
			return err
		}
	}
}

func receive(from io.Reader) (asked request, body []byte, err error) {
	var start frame
	if err := binary.Read(from, binary.LittleEndian, &start); err != nil {
		return asked, nil, err
	}
	message := make([]byte, uint64(start.HeadBytes)+start.BodyBytes)
	if _, err := io.ReadFull(from, message); err != nil {
		return asked, nil, err
	}
	err = json.Unmarshal(message[:start.HeadBytes], &asked)
	return asked, message[start.HeadBytes:], err
}

func send(to io.Writer, head reply, body []byte) error {
	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	start := pack(frame{HeadBytes: uint32(len(encoded)), BodyBytes: uint64(len(body))})
	_, err = to.Write(append(append(start, encoded...), body...))
	return err
}

// pack lays out numbers of fixed sizes, which cannot fail.
func pack(numbers any) []byte {
	packed, _ := binary.Append(nil, binary.LittleEndian, numbers)
	return packed
}
