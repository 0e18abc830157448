package plugin

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// mostHeap bounds what a module makes its sandbox use in other ways than by its memory: tables, stack, compiling.
	mostHeap    = 4 * MostMemory
	mostGarbage = 32 << 20
	watchPeriod = 50 * time.Millisecond
	// parentsGrace lets a starved parent be the first to end a loop, since only it can tell the user why.
	parentsGrace = 20 * time.Second
)

// server is a sandbox's own end of its pipes.
type server struct {
	requests *bufio.Reader
	guest    guest
	deadline time.Duration
	// patience is how much longer the request under way may take, or negative between requests.
	patience atomic.Int64
	replying sync.Mutex
	heap     heapGauge
	liveHeap uint64 // after the last collection
}

// ServeSandbox runs one instance of a module until the standard input closes, and returns an exit code.
func ServeSandbox() int {
	deadline, err := time.ParseDuration(os.Getenv(deadlineVariable))
	if err != nil {
		fmt.Fprintln(os.Stderr, "tmorph: "+SandboxCommand+" is started by tmorph itself; see `tmorph plugin --help`")
		return 2
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // Ctrl+C is for the parent to act on, and no fault of the plugin
	runtime.GOMAXPROCS(2)                        // the module cannot be made to share its own with the watch
	s := &server{requests: bufio.NewReader(os.Stdin), deadline: deadline}
	s.patience.Store(-1)
	go s.watch()
	for {
		method, length, err := readHeader(s.requests)
		if err != nil {
			return 0
		}
		status, reply, err := s.answer(context.Background(), Method(method), length)
		if err != nil {
			s.reply(broken, []byte(err.Error()))
			return 1
		}
		s.reply(status, reply)
		s.collect()
	}
}

func (s *server) answer(ctx context.Context, method Method, length uint32) (Status, []byte, error) {
	defer s.patience.Store(-1)
	if method == compile {
		s.patience.Store(int64(2 * compileTime))
		module := make([]byte, length)
		if _, err := io.ReadFull(s.requests, module); err != nil {
			return 0, nil, err
		}
		return Done, nil, s.guest.compile(ctx, module, os.Getenv(cacheVariable))
	}
	s.patience.Store(int64(s.deadline + parentsGrace))
	if method != launch {
		return s.guest.call(ctx, method, length, s.requests)
	}
	// A collection would halt the watch until the module returns, so from here on they are made between calls.
	debug.SetGCPercent(-1)
	version, err := s.guest.launch(ctx)
	s.liveHeap = s.heap.read()
	if version != ABIVersion {
		return Done, []byte(strconv.Itoa(int(version))), err
	}
	return Done, nil, err
}

func (s *server) reply(status Status, reply []byte) {
	s.replying.Lock()
	defer s.replying.Unlock()
	// If the parent is gone, the next read says so.
	_ = writeMessage(os.Stdout, uint32(status), Request{reply})
}

func (s *server) collect() {
	if s.heap.read() > s.liveHeap+mostGarbage {
		runtime.GC()
		s.liveHeap = s.heap.read()
	}
}

// watch ends a sandbox that grows too large, or that loops when no parent is left to kill it.
func (s *server) watch() {
	var heap heapGauge
	for range time.Tick(watchPeriod) {
		if heap.read() > mostHeap {
			s.reply(broken, fmt.Appendf(nil, "made its sandbox use more than %d MiB", mostHeap>>20))
			os.Exit(1)
		}
		left := s.patience.Load()
		if left >= 0 && s.patience.CompareAndSwap(left, left-int64(watchPeriod)) && left < int64(watchPeriod) {
			os.Exit(1)
		}
	}
}

type heapGauge [1]metrics.Sample

func (g *heapGauge) read() uint64 {
	g[0].Name = "/memory/classes/heap/objects:bytes"
	metrics.Read(g[:])
	return g[0].Value.Uint64()
}
