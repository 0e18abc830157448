// Package probes turns a file or a stream into a run, by way of a plugin. The plugin says what happened, in the
// events of docs/plugins/abi.md. This package checks them, computes statistics and writes an ordinary .tmrun.
package probes

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tensormorph/internal/text"
)

type eventKind uint32

const (
	headEvent eventKind = iota + 1
	captureEvent
	valuesEvent
	tokensEvent
	stepEvent
	noteEvent
	failureEvent
	// lastKind ends the kinds that later releases may define. They are passed over, and any other number is nonsense.
	lastKind = 255
)

const eventHeaderSize = 8

// nonsense is what is wrong with a plugin's reply. It completes "it …", and stops the plugin.
type nonsense string

func (n nonsense) Error() string { return string(n) }

func nonsensef(format string, args ...any) error { return nonsense(fmt.Sprintf(format, args...)) }

// badSource is what is wrong with the bytes that a plugin was fed. The plugin goes on working.
type badSource string

func (b badSource) Error() string { return string(b) }

// eachEvent stops at the first error, so the events before a malformed one still count.
func eachEvent(reply []byte, take func(kind eventKind, body []byte) error) error {
	for len(reply) > 0 {
		if len(reply) < eventHeaderSize {
			return nonsensef("ended a reply in the middle of an event's header")
		}
		kind, length := eventKind(binary.LittleEndian.Uint32(reply)), binary.LittleEndian.Uint32(reply[4:])
		reply = reply[eventHeaderSize:]
		switch {
		case kind == 0 || kind > lastKind:
			return nonsensef("sent an event of kind %d, which is no kind", kind)
		case int64(length) > int64(len(reply)):
			return nonsensef("sent an event of %d bytes where its reply had %d left", length, len(reply))
		}
		if err := take(kind, reply[:length]); err != nil {
			return err
		}
		reply = reply[length:]
	}
	return nil
}

func decode(what string, body []byte, record any) error {
	err := json.Unmarshal(body, record)
	if misfit, isMisfit := errors.AsType[*json.UnmarshalTypeError](err); isMisfit && misfit.Field != "" {
		return nonsensef("sent %s whose key %.40q cannot hold the %.40s that it has", what, misfit.Field, misfit.Value)
	}
	if err != nil {
		return nonsensef("sent %s that is not a JSON object: %.60q", what, body)
	}
	return nil
}

// sentence makes a plugin's text fit for one line.
func sentence(body []byte) string {
	const longest = 500
	return text.Printable(strings.ToValidUTF8(strings.TrimSpace(string(body[:min(len(body), longest)])), "?"))
}
