package pickle

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/storage"
)

const (
	// LongestText is how much of a String is kept in memory. It also bounds a global's name and a number's digits.
	LongestText = 4 << 10

	// mostValues is enough for half a million tensors.
	mostValues  = 10_000_000
	mostOpcodes = 4 * mostValues
	// mostText bounds the sum of all the text that is kept.
	mostText = 256 << 20
)

// Error says why bytes cannot be read as a pickle. It completes the sentence "the pickle…".
type Error struct {
	Cause string
	// OverLimit says that the pickle may be sound.
	OverLimit bool
}

func (e *Error) Error() string { return "the pickle " + e.Cause }

// machine runs the opcodes. Its first error sticks, and ends the run after the opcode that met it.
type machine struct {
	in     *storage.Reader
	err    error
	opcode int64 // the offset of the one that is running

	stack   []Value
	marks   []int
	memo    map[int64]Value
	globals map[string]*Global
	text    int64
	result  Pickle
	scratch [8]byte
}

// Load reads one pickle of protocol 1 to 5, and leaves in just after it. It fails with an *Error or the file's error.
func Load(in *storage.Reader) (*Pickle, error) {
	m := &machine{in: in, memo: map[int64]Value{}, globals: map[string]*Global{}}
	for range mostOpcodes {
		m.opcode = in.Position()
		if code := m.byte(); code == opStop {
			m.result.Root = m.pop()
			result := m.result // a copy, which lets go of the machine
			return &result, m.err
		} else if m.err == nil {
			m.run(code)
		}
		if m.err != nil {
			return nil, m.err
		}
	}
	m.exceed(humanize.Comma(mostOpcodes) + " opcodes")
	return nil, m.err
}

func (m *machine) stop(err error) {
	if m.err != nil {
		return
	}
	m.err = err
	// Only the reader's own errors mean the end of the span: a file's may wrap the same ones.
	if errors.Unwrap(err) == nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		m.err = &Error{Cause: "is cut off"}
	}
}

func (m *machine) fail(cause string, args ...any) {
	if m.err == nil {
		m.err = &Error{Cause: fmt.Sprintf("is damaged at byte %d: %s", m.opcode, fmt.Sprintf(cause, args...))}
	}
}

func (m *machine) exceed(limit string) {
	m.stop(&Error{Cause: "is over the limit of " + limit, OverLimit: true})
}

func (m *machine) count() {
	if m.result.Values++; m.result.Values > mostValues {
		m.exceed(humanize.Comma(mostValues) + " values")
	}
}

func (m *machine) push(value Value) {
	m.count()
	m.stack = append(m.stack, value)
}

func (m *machine) mark() {
	m.count()
	m.marks = append(m.marks, len(m.stack))
}

// depth counts the values above the last mark, which are all that an opcode may take.
func (m *machine) depth() int {
	if len(m.marks) == 0 {
		return len(m.stack)
	}
	return len(m.stack) - m.marks[len(m.marks)-1]
}

func (m *machine) top() Value {
	if m.depth() == 0 {
		m.fail("an opcode lacks its operand")
		return nil
	}
	return m.stack[len(m.stack)-1]
}

func (m *machine) pop() Value {
	value := m.top()
	if m.depth() > 0 {
		m.stack = m.stack[:len(m.stack)-1]
	}
	return value
}

func (m *machine) popMany(count int) []Value {
	if m.depth() < count {
		m.fail("an opcode lacks its operands")
		return make([]Value, count)
	}
	rest := len(m.stack) - count
	values := slices.Clone(m.stack[rest:])
	m.stack = m.stack[:rest]
	return values
}

func (m *machine) popToMark() []Value {
	if len(m.marks) == 0 {
		m.fail("an opcode lacks its mark")
		return nil
	}
	values := m.popMany(m.depth())
	m.marks = m.marks[:len(m.marks)-1]
	return values
}

func (m *machine) remember(key int64) {
	if m.memo[key] = m.top(); len(m.memo) > mostValues {
		m.exceed(humanize.Comma(mostValues) + " values")
	}
}

func (m *machine) recall(key int64) {
	value, known := m.memo[key]
	if !known {
		m.fail("it refers to the value %d, which it has not defined", key)
	}
	m.push(value)
}
