//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// liveServer is a running `tmorph open`.
type liveServer struct {
	process *exec.Cmd
	address *url.URL
}

// serve starts the workbench on loopback, with no model open.
func (b *bench) serve() (*liveServer, error) {
	server := &liveServer{process: b.command("open", "--listen", "127.0.0.1:0", "--no-browser")}
	server.process.Stderr = os.Stderr
	output, err := server.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := server.process.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err == nil {
		server.address, err = url.Parse(strings.TrimSpace(line))
	}
	if err != nil {
		server.stop()
		return nil, fmt.Errorf("reading the workbench's address: %w", err)
	}
	return server, nil
}

func (s *liveServer) stop() {
	_ = s.process.Process.Signal(os.Interrupt)
	_ = s.process.Wait()
}

// call gets one of the workbench's routes, or posts to it if there is a body. With nil for into, it only reads the answer.
func (s *liveServer) call(route string, body, into any) error {
	method, sent := http.MethodGet, new(bytes.Buffer)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(sent).Encode(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequest(method, "http://"+s.address.Host+"/internal/"+route, sent)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.address.Query().Get("token"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		problem, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s: %s", route, response.Status, problem)
	case into == nil:
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
	return json.NewDecoder(response.Body).Decode(into)
}
