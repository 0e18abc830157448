package child

import (
	"bytes"
	"strings"
	"sync"

	"tensormorph/internal/text"
)

const (
	keptOutput  = 1 << 10
	quotedLines = 4
)

// dumpMarks begin the stacks and registers that a dying Go program prints, which would bury the driver's last words.
var dumpMarks = []string{"\nPC=0x", "\n\ngoroutine "}

// tail keeps the end of what a child prints.
type tail struct {
	mutex   sync.Mutex
	kept    []byte
	isFinal bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.isFinal {
		return len(data), nil
	}
	t.kept = append(t.kept, data...)
	for _, mark := range dumpMarks {
		if before, _, found := bytes.Cut(t.kept, []byte(mark)); found {
			t.kept, t.isFinal = before, true
		}
	}
	t.kept = t.kept[max(0, len(t.kept)-keptOutput):]
	return len(data), nil
}

func (t *tail) forget() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = nil
}

// String is the last few lines, as one that is safe to print.
func (t *tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var lines []string
	for line := range strings.Lines(string(t.kept)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return text.Printable(strings.Join(lines[max(0, len(lines)-quotedLines):], " | "))
}
