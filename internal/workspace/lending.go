package workspace

import (
	"context"
	"sync"

	"tensormorph/internal/fault"
)

// loans counts the requests that are using a model, so that closing it pulls no file from under them.
type loans struct {
	mu sync.Mutex
	// all includes the programs, whose work goes on when the model is closed. A page's work ends with it.
	all, programs int
	recalled      bool
}

// begin is false once the model has been closed.
func (l *loans) begin(isProgram bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recalled {
		return false
	}
	l.all++
	if isProgram {
		l.programs++
	}
	return true
}

func (l *loans) end(isProgram bool) (wasLast bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all--
	if isProgram {
		l.programs--
	}
	return l.recalled && l.all == 0
}

// recall ends the lending. It counts as a loan itself, so that the model is freed by whichever of them ends last.
func (l *loans) recall() (isFirst, hasPrograms bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recalled {
		return false, false
	}
	l.recalled = true
	l.all++
	return true, l.programs > 0
}

func (m *Model) endLoan(isProgram bool) error {
	if m.loans.end(isProgram) {
		return m.free()
	}
	return nil
}

func errNotOpen() error {
	return fault.New("", "the model was closed, or its files have changed").WithCure("open it again").Wrapping(ErrNotOpen)
}

// Borrow is Model for a page's request. The model's files stay open until done is called.
func (w *Workspace) Borrow(id string) (m *Model, done func(), err error) {
	if m, err = w.Model(id); err != nil {
		return nil, nil, err
	}
	if !m.loans.begin(false) {
		return nil, nil, errNotOpen()
	}
	return m, func() { _ = m.endLoan(false) }, nil // its files were only read
}

// ExplainClosed replaces the error of work that was cut short because the model was closed.
func (m *Model) ExplainClosed(err error) error {
	if err != nil && m.lifetime.Err() != nil {
		return errNotOpen()
	}
	return err
}

// OpenBriefly is Open for a program's request, which has no way to close a model. One that is not open already is opened
// apart from the workspace's, until done is called.
func (w *Workspace) OpenBriefly(ctx context.Context, ref string) (m *Model, done func(), err error) {
	if m = w.alreadyOpen(ref); m == nil {
		m = w.unchanged(ctx, ref)
	}
	if m != nil && m.loans.begin(true) {
		return m, func() { _ = m.endLoan(true) }, nil
	}
	if refA, refB, isPair := w.cutPair(ref); isPair {
		m, err = w.loadPair(ctx, refA, refB, w.currentMapping)
	} else {
		m, err = w.load(ctx, ref)
	}
	if err != nil {
		return nil, nil, err
	}
	return m, func() { _ = m.release() }, nil
}
