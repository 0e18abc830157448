package server

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/trace/live"
	"tensormorph/internal/workspace"
)

// request reads parameters, and remembers the first that is malformed.
type request struct {
	*http.Request
	query url.Values
	err   error
	// done gives back the model that the request uses, once its answer is sent.
	done func()
}

func (r *request) text(name string) string { return r.query.Get(name) }

// number is 0 if the parameter is absent.
func (r *request) number(name string) int64 {
	value, err := strconv.ParseInt(r.text(name), 10, 64)
	if err != nil && r.query.Has(name) && r.err == nil {
		r.err = fault.New(name, "%q is not a whole number", r.text(name)).WithCure("write it in digits")
	}
	return value
}

// decode reads the body as JSON.
func (r *request) decode(into any) error {
	const largestBody = 16 << 20
	if err := json.NewDecoder(io.LimitReader(r.Body, largestBody)).Decode(into); err != nil {
		return fault.New("", "the request's body is not what this route takes").WithCure("send JSON of at most 16 MiB")
	}
	return nil
}

// endpoint answers with bytes or a download as they are, with nil as no content, and with anything else as JSON.
type endpoint func(*request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parsed := &request{Request: r, query: r.URL.Query(), done: func() {}}
	defer func() { parsed.done() }()
	result, err := e(parsed)
	if parsed.err != nil {
		err = parsed.err
	}
	if err != nil {
		err = explainCancelled(r.Context(), err)
		writeProblem(w, statusOf(err), err)
		return
	}
	switch result := result.(type) {
	case nil:
		w.WriteHeader(http.StatusNoContent)
	case []byte:
		// Floats shrink by only a quarter, which is not worth the time.
		sendBody(w, "application/octet-stream", result)
	case download:
		result.send(w)
	default:
		writeJSON(w, r, result)
	}
}

func statusOf(err error) int {
	var known *fault.Error
	switch {
	case errors.Is(err, workspace.ErrReadOnly):
		return http.StatusForbidden
	case errors.Is(err, workspace.ErrRemote), errors.Is(err, workspace.ErrExists):
		return http.StatusConflict
	case errors.Is(err, workspace.ErrNotOpen), errors.Is(err, live.ErrUnknownProbe):
		return http.StatusNotFound
	case errors.As(err, &known):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func writeProblem(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(workspace.ProblemOf(err))
}

func writeJSON(w http.ResponseWriter, r *http.Request, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		writeProblem(w, http.StatusInternalServerError, err)
		return
	}
	if body = append(body, '\n'); isWorthCompressing(r, body) {
		w.Header().Set("Content-Encoding", "gzip")
		body = compress(body)
	}
	sendBody(w, "application/json", body)
}

func sendBody(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // a client that has left needs no answer
}
