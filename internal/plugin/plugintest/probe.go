package plugintest

import (
	"encoding/binary"
	"testing"

	"tensormorph/internal/plugin"
)

// The kinds of a probe's events, as docs/plugins/abi.md numbers them.
const (
	HeadEvent = iota + 1
	CaptureEvent
	ValuesEvent
	TokensEvent
	StepEvent
	NoteEvent
	FailureEvent
)

// Event frames one event of a probe.
func Event(kind uint32, body string) string {
	header := binary.LittleEndian.AppendUint32(nil, kind)
	return string(binary.LittleEndian.AppendUint32(header, uint32(len(body)))) + body
}

// Values is an event that holds float32.
func Values(values ...float32) string {
	body, _ := binary.Append(nil, binary.LittleEndian, values)
	return Event(ValuesEvent, string(body))
}

// Echo is a probe called echo, whose source is its own events. It passes each on once it is whole, and at the end
// whatever is left.
func Echo(t testing.TB) *plugin.Plugin {
	return NewEach(t, plugin.Manifest{Name: "echo", Probe: []byte("{}")}, 0, func() Handler {
		var held []byte
		return func(method plugin.Method, chunk []byte) ([]byte, error) {
			if held = append(held, chunk...); method == plugin.End {
				return held, nil
			}
			whole := 0
			for len(held)-whole >= 8 {
				next := whole + 8 + int(binary.LittleEndian.Uint32(held[whole+4:]))
				if next > len(held) {
					break
				}
				whole = next
			}
			events := held[:whole]
			held = held[whole:]
			return events, nil
		}
	})
}
