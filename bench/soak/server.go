package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/pprof"
	"time"

	"tensormorph/internal/progress"
	"tensormorph/internal/server"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

const (
	token = "soak"
	// budget is far below what the answers take, so that the caches evict all the time.
	budget = 8 << 20

	// These variables make a process the server, and say where it keeps its files and its heap profile.
	folderVariable = "SOAK_SERVER_FOLDER"
	heapVariable   = "SOAK_SERVER_HEAP"
)

func settingsIn(folder string) workspace.Settings {
	return workspace.Settings{
		CacheDir: filepath.Join(folder, "cache"), ConfigDir: filepath.Join(folder, "config"), Hub: hub.Settings{Offline: true},
	}
}

// childServer is the server's process. It prints its address, then its vitals for each line that it reads, and stops
// at the end of its input.
type childServer struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *json.Decoder
	address string
}

func startServer(folder, heapProfile string) (*childServer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := &childServer{process: exec.Command(self)}
	child.process.Env = append(os.Environ(), folderVariable+"="+filepath.Join(folder, "server"), heapVariable+"="+heapProfile)
	child.process.Stderr = os.Stderr
	if child.input, err = child.process.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := child.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := child.process.Start(); err != nil {
		return nil, err
	}
	child.output = json.NewDecoder(output)
	return child, child.output.Decode(&child.address)
}

func (c *childServer) measure() (now vitals, err error) {
	if _, err = fmt.Fprintln(c.input); err == nil {
		err = c.output.Decode(&now)
	}
	if err != nil {
		return now, fmt.Errorf("the server has died: %w", err)
	}
	return now, nil
}

func (c *childServer) stop() error {
	const raceStatus = 66 // with which the detector ends a program in which it has reported a race
	_ = c.input.Close()
	err := c.process.Wait()
	switch {
	case c.process.ProcessState.ExitCode() == raceStatus:
		return errors.New("the server has a data race, which is reported above")
	case err != nil:
		return fmt.Errorf("the server ended with %w", err)
	}
	return nil
}

func (c *childServer) kill() { _ = c.process.Process.Kill() }

// serveIfChild returns only in the process that the user started.
func serveIfChild() {
	folder := os.Getenv(folderVariable)
	if folder == "" {
		return
	}
	if err := serve(folder); err != nil {
		fmt.Fprintln(os.Stderr, "server:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(folder string) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	before := measureSelf()
	settings := settingsIn(folder)
	settings.Memory = budget
	settings.PrepareToServe()
	service := workspace.New(settings, new(progress.Board))
	handler := server.New(service, server.Options{Token: token, Bundle: web.Bundle()})
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener, handler, server.UsualPatience) }()

	err = errors.Join(reportToParent("http://"+listener.Addr().String(), service), writeHeapProfile())
	stop()
	return errors.Join(err, <-served, service.Close(), awaitReturnTo(before))
}

func reportToParent(address string, service *workspace.Workspace) error {
	parent := json.NewEncoder(os.Stdout)
	err := parent.Encode(address)
	for asked := bufio.NewScanner(os.Stdin); err == nil && asked.Scan(); {
		now := measureSelf()
		now.Models = len(service.Status().Models)
		err = parent.Encode(now)
	}
	return err
}

func writeHeapProfile() error {
	path := os.Getenv(heapVariable)
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(pprof.WriteHeapProfile(file), file.Close())
}

// awaitReturnTo fails if a goroutine or an open file outlives the workspace.
func awaitReturnTo(before vitals) error {
	for end := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		now := measureSelf()
		if now.Goroutines <= before.Goroutines && now.Files <= before.Files {
			return nil
		}
		if time.Now().After(end) {
			_ = pprof.Lookup("goroutine").WriteTo(os.Stderr, 1)
			return fmt.Errorf("it began with %+v, and after closing still has %+v", before, now)
		}
	}
}
