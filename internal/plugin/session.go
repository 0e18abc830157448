package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"tensormorph/internal/fault"
)

// Session is a series of calls to one fresh instance, which nothing else uses. It serves one goroutine at a time.
type Session struct {
	plugin   *Plugin
	instance Instance // nil before the first call, and once it has ended
	ended    error    // why the instance, and all that it remembered, is gone
}

var errClosed = errors.New("the plugin was closed")

// Session starts nothing before its first call. It must be closed.
func (p *Plugin) Session() *Session { return &Session{plugin: p} }

// Close ends the instance.
func (s *Session) Close() { s.end(errClosed) }

func (s *Session) end(why error) {
	if s.instance != nil {
		s.plugin.pool.discard(s.instance)
	}
	s.instance, s.ended = nil, cmp.Or(s.ended, why)
}

// Call is like the plugin's. A call that is cancelled while under way may end the session.
func (s *Session) Call(ctx context.Context, method Method, request Request, use func(reply []byte) error) error {
	p := s.plugin
	if err := cmp.Or(p.Problem(), s.ended, ctx.Err()); err != nil {
		return err
	}
	if length := request.Len(); length > MostMessage {
		return fault.New(p.subject, "%s would need a request of %d bytes, and the most is %d", method, length, MostMessage)
	}
	status, reply, err := s.exchange(ctx, method, request)
	if err != nil {
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case p.pool.isClosed():
			err = cmp.Or(p.Problem(), errClosed)
		default:
			err = p.stop(err)
		}
		s.end(err)
		return err
	}
	switch status {
	case Done:
		return use(reply)
	case Failed:
		why := cmp.Or(tidy(string(reply), mostParagraph), method.String()+" failed, and it does not say why")
		return fault.New(p.subject, "%s", why).Wrapping(ErrFailed)
	case NoMethod:
		return fault.New(p.subject, "it does not implement %s", method).WithCure("tell its author").Wrapping(ErrNoMethod)
	}
	return p.Stop("in %s, it %v", method, errUnknownStatus(status))
}

func (s *Session) exchange(ctx context.Context, method Method, request Request) (Status, []byte, error) {
	p := s.plugin
	if s.instance == nil {
		instance, err := p.pool.start(ctx, p.Start)
		if err != nil {
			return 0, nil, err
		}
		s.instance = instance
	}
	limit := startLimit(ctx, p.deadline, s.instance.Close)
	status, reply, err := s.instance.Exchange(method, request)
	if limit.disarm() {
		return 0, nil, fmt.Errorf("it did not answer %s within %v", method, p.deadline)
	}
	if err != nil {
		return 0, nil, fmt.Errorf("in %s, it %w", method, err)
	}
	return status, reply, nil
}
