package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"time"
)

const (
	// UsualPatience is how long a client may keep the server waiting.
	UsualPatience = 2 * time.Minute
	// stride is how much of a body must pass, either way, within each such wait.
	stride = 64 << 10
	// largestHead takes in an address that holds a draft's recipe and a large selection.
	largestHead = 1 << 20
)

// Serve answers requests until ctx ends. It drops a connection that is idle for longer than patience, or that takes
// longer over a request's head, or over 64 KiB of a request or an answer. The work on an answer may take any time.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, patience time.Duration) error {
	httpServer := &http.Server{
		Handler: withPacedBodies(handler, patience), MaxHeaderBytes: largestHead,
		ReadHeaderTimeout: patience, ReadTimeout: patience, IdleTimeout: patience,
	}
	defer context.AfterFunc(ctx, func() { _ = httpServer.Close() })()
	if err := httpServer.Serve(pacedListener{listener, patience}); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func withPacedBodies(next http.Handler, patience time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paced := *r
		paced.Body = &pacedBody{ReadCloser: r.Body, connection: http.NewResponseController(w), patience: patience}
		next.ServeHTTP(w, &paced)
	})
}

// pacedBody earns more time with each stride, so that a long upload lasts and a trickle does not.
type pacedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	patience   time.Duration
	arrived    int // since time was last given
}

func (b *pacedBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	// A deadline set after the body's end would cancel the work on the answer.
	if b.arrived += count; b.arrived >= stride && err == nil {
		b.arrived = 0
		err = b.connection.SetReadDeadline(time.Now().Add(b.patience))
	}
	return count, err
}

type pacedListener struct {
	net.Listener
	patience time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return pacedConnection{connection, l.patience}, nil
}

// pacedConnection fails a write that the client does not take, which would otherwise keep its job and model for ever.
type pacedConnection struct {
	net.Conn
	patience time.Duration
}

func (c pacedConnection) Write(data []byte) (written int, err error) {
	for piece := range slices.Chunk(data, stride) {
		if err := c.SetWriteDeadline(time.Now().Add(c.patience)); err != nil {
			return written, err
		}
		count, err := c.Conn.Write(piece)
		if written += count; err != nil {
			return written, err
		}
	}
	return written, nil
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c pacedConnection) CloseWrite() error {
	if tcp, isTCP := c.Conn.(*net.TCPConn); isTCP {
		return tcp.CloseWrite()
	}
	return nil
}
