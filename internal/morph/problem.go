package morph

import (
	"context"
	"errors"
	"strconv"

	"tensormorph/internal/fault"
)

// Problem is an error with the node or the input that it lies in.
type Problem struct {
	Node string
	Err  error
}

func (p *Problem) Error() string { return p.Err.Error() }

func (p *Problem) Unwrap() error { return p.Err }

// inNode puts the name of a node or an input before an error's own subject.
func inNode(name string, err error) *Problem {
	if errors.Is(err, context.Canceled) {
		return &Problem{Node: name, Err: err}
	}
	return &Problem{Node: name, Err: within(strconv.Quote(name), err)}
}

func inScope(err error) error { return within("its scope", err) }

func within(subject string, err error) error {
	known := *fault.From(err)
	if known.Subject != "" && known.Subject != subject {
		subject += ", " + known.Subject
	}
	known.Subject = subject
	return &known
}
