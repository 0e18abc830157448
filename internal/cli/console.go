package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"tensormorph/internal/progress"
	"tensormorph/internal/text"
)

// console is stderr: messages, questions and, on a terminal, progress bars.
type console struct {
	board       *progress.Board
	interrupted <-chan struct{}

	mu   sync.Mutex
	bars *bars // nil while none are drawn
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (c *console) showBars() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars == nil && isTerminal(os.Stderr) {
		c.bars = drawBars(c.board, os.Stderr)
	}
}

func (c *console) hideBars() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		c.bars.stop()
		c.bars = nil
	}
}

// withoutBars clears the bars for as long as write takes.
func (c *console) withoutBars(write func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bars != nil {
		c.bars.stop()
		defer func() { c.bars = drawBars(c.board, os.Stderr) }()
	}
	write()
}

// note writes one line, whatever the names in it hold.
func (c *console) note(format string, args ...any) {
	c.withoutBars(func() { fmt.Fprintln(os.Stderr, text.Printable(fmt.Sprintf(format, args...))) })
}

// ask takes the answer to be no where nobody is there to give one.
func (c *console) ask(question string) (yes bool) {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return false
	}
	c.withoutBars(func() {
		fmt.Fprintf(os.Stderr, "%s [y/N] ", text.Printable(question))
		answers := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
			answers <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case answer := <-answers:
			yes = answer == "y" || answer == "yes"
		case <-c.interrupted:
		}
	})
	return yes
}
