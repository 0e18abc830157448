package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/server"
	"tensormorph/internal/testkit"
)

const (
	patience = 400 * time.Millisecond
	// forEver is when a test gives up on a limit that never comes.
	forEver = 30 * time.Second
)

func dial(t *testing.T, address, firstWords string) net.Conn {
	connection, err := net.Dial("tcp", address)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	testkit.Check(t, connection.SetDeadline(time.Now().Add(forEver)))
	_, err = io.WriteString(connection, firstWords)
	testkit.Check(t, err)
	return connection
}

func headOfPost(bytes int, headers string) string {
	return fmt.Sprintf("POST /internal/open HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n%s\r\n", bytes, headers)
}

func TestAClientThatKeepsTheServerWaitingIsDropped(t *testing.T) {
	t.Parallel()
	address := listen(t, newClient(t, server.Options{}).handler, patience)
	connections := map[string]net.Conn{
		"idle":                 dial(t, address, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
		"silent":               dial(t, address, ""),
		"trickled head":        dial(t, address, "GET / HTTP/1.1\r\nHost: localhost\r\nX:"),
		"trickled body":        dial(t, address, headOfPost(100_000, "Authorization: "+bearer+"\r\n")),
		"trickled, sans token": dial(t, address, headOfPost(100_000, "")),
	}
	for name, connection := range connections {
		go func() {
			for err := error(nil); err == nil && strings.HasPrefix(name, "trickled"); time.Sleep(patience / 10) {
				_, err = io.WriteString(connection, " ")
			}
		}()
	}
	for name, connection := range connections {
		if _, err := io.ReadAll(connection); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%s: the connection is still open", name)
		}
	}
}

func TestAnAnswerThatNobodyReadsIsGivenUp(t *testing.T) {
	t.Parallel()
	ended := make(chan struct{})
	endless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer close(ended)
		for piece, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(piece)
		}
	})
	dial(t, listen(t, endless, patience), "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
	select {
	case <-ended:
	case <-time.After(forEver / 2):
		t.Error("the handler still waits")
	}
}

func TestASteadyUploadAndLongWorkOutlastThePatience(t *testing.T) {
	t.Parallel()
	const patience, pieces, pieceBytes = time.Second, 12, 128 << 10
	slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count, err := io.Copy(io.Discard, r.Body)
		time.Sleep(patience * 6 / 5)
		fmt.Fprint(w, count, err, r.Context().Err())
	})
	connection := dial(t, listen(t, slow, patience), headOfPost(pieces*pieceBytes, ""))
	for range pieces {
		time.Sleep(patience / 10)
		_, err := connection.Write(make([]byte, pieceBytes))
		testkit.Check(t, err)
	}
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	testkit.Check(t, err)
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != fmt.Sprint(pieces*pieceBytes, nil, nil) {
		t.Errorf("the bytes, the error and that of the context are %s", got)
	}
}

func TestAnEndlessRequestIsRefused(t *testing.T) {
	address := listen(t, newClient(t, server.Options{}).handler, server.UsualPatience)
	for beginning, want := range map[string]int{
		"GET /?token=": http.StatusRequestHeaderFieldsTooLarge,
		headOfPost(1<<40, "Authorization: "+bearer+"\r\n") + `{"ref": "`: http.StatusBadRequest,
		headOfPost(1<<40, ""): http.StatusUnauthorized,
	} {
		connection := dial(t, address, beginning)
		go func() {
			for piece, err := strings.Repeat("x", 1<<16), error(nil); err == nil; {
				_, err = io.WriteString(connection, piece)
			}
		}()
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		testkit.Check(t, err)
		_ = connection.Close()
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("%q: status %d, want %d", beginning, response.StatusCode, want)
		}
	}
}
