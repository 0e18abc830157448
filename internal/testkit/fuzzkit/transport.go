package fuzzkit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
)

// Answering returns a transport that gives the first request the header and the body, and any later one an empty body.
// It cannot open a connection.
func Answering(header http.Header, body []byte) *http.Transport {
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("a fuzz target opens no connection")
	}}
	transport.RegisterProtocol("http", &answer{header, body})
	return transport
}

type answer struct {
	header http.Header
	body   []byte
}

func (a *answer) RoundTrip(request *http.Request) (*http.Response, error) {
	response := &http.Response{
		Request: request, StatusCode: http.StatusOK, Header: a.header,
		ContentLength: int64(len(a.body)), Body: io.NopCloser(bytes.NewReader(a.body)),
	}
	a.body = nil
	return response, nil
}
