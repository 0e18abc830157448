// Package fault holds the error that users read: what is wrong with which input, and what to do about it.
package fault

import (
	"errors"
	"fmt"
)

// Error is a failure that the user can mend. It prints as one line.
type Error struct {
	Subject string // the file, repository or name at fault
	Cause   string // lower case, no full stop
	Cure    string // an instruction; lower case, no full stop
	Err     error  // for errors.Is; never printed, since it may hold a signed URL
}

// New returns an error about subject. Finish it with WithCure.
func New(subject, format string, args ...any) *Error {
	return &Error{Subject: subject, Cause: fmt.Sprintf(format, args...)}
}

// WithCure says what the user should do.
func (e *Error) WithCure(format string, args ...any) *Error {
	e.Cure = fmt.Sprintf(format, args...)
	return e
}

// Wrapping lets errors.Is and errors.As see err through e.
func (e *Error) Wrapping(err error) *Error {
	e.Err = err
	return e
}

func (e *Error) Error() string {
	line := e.Cause
	if e.Subject != "" {
		line = e.Subject + ": " + line
	}
	if e.Cure != "" {
		line += "; " + e.Cure
	}
	return line
}

func (e *Error) Unwrap() error { return e.Err }

// From returns the Error inside err, or one whose cause is err's text.
func From(err error) *Error {
	var known *Error
	if errors.As(err, &known) {
		return known
	}
	return &Error{Cause: err.Error(), Err: err}
}
