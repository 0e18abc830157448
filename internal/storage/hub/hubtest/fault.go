package hubtest

import (
	"io"
	"math"
	"net/http"
	"slices"
)

// Always is a number of times that never runs out.
const Always = math.MaxInt

// Fault answers a request in place of the stand-in, whose own answer is normal.
type Fault func(w http.ResponseWriter, r *http.Request, normal http.HandlerFunc)

type injection struct {
	kind  Kind
	left  int
	fault Fault
}

// Inject makes the next requests of a kind meet fault. Faults of one kind take their turns in order.
func (s *Server) Inject(kind Kind, times int, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.injections = append(s.injections, &injection{kind: kind, left: times, fault: fault})
}

// Heal withdraws the faults that are left.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.injections = nil
}

func (s *Server) takeFault(kind Kind) Fault {
	for _, injected := range s.injections {
		if injected.kind == kind && injected.left > 0 {
			injected.left--
			return injected.fault
		}
	}
	return None
}

// None answers normally, to let requests pass before a later fault.
func None(w http.ResponseWriter, r *http.Request, normal http.HandlerFunc) { normal(w, r) }

// Respond answers with a status, a body and headers, given as name, value, name, value.
func Respond(status int, body string, headers ...string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		for header := range slices.Chunk(headers, 2) {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// DropAfter breaks the connection after that many bytes of the body.
func DropAfter(bytes int) Fault {
	return pauseAfter(bytes, func(*http.Request) { panic(http.ErrAbortHandler) })
}

// StallAfter falls silent after that many bytes of the body, until resume is closed. A nil resume is for ever.
func StallAfter(bytes int, resume <-chan struct{}) Fault {
	return pauseAfter(bytes, func(r *http.Request) {
		select {
		case <-resume:
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	})
}

func pauseAfter(bytes int, pause func(*http.Request)) Fault {
	return func(w http.ResponseWriter, r *http.Request, normal http.HandlerFunc) {
		left := bytes
		normal(filtered{ResponseWriter: w, write: func(data []byte) (int, error) {
			before := left
			if left -= len(data); before < 0 || left >= 0 {
				return w.Write(data)
			}
			_, _ = w.Write(data[:before])
			_ = http.NewResponseController(w).Flush()
			pause(r)
			after, err := w.Write(data[before:])
			return before + after, err
		}}, r)
	}
}

// Corrupt changes the first byte of the body.
func Corrupt(w http.ResponseWriter, r *http.Request, normal http.HandlerFunc) {
	done := false
	normal(filtered{ResponseWriter: w, write: func(data []byte) (int, error) {
		if !done && len(data) > 0 {
			data, done = slices.Clone(data), true
			data[0] ^= 0xff
		}
		return w.Write(data)
	}}, r)
}
