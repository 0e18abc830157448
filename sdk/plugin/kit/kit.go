// Package kit speaks the tm-plugin/1 ABI, so that a Tensormorph plugin is a few ordinary Go functions.
//
// Call Register from init, because WebAssembly never runs main, and Main from main for a native build.
// The kit needs only the standard library. `tmorph plugin new` copies it into each new plugin.
package kit

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

const (
	abiVersion = 1
	abiName    = "tm-plugin/1"
)

type method uint32

const (
	methodDescribe method = iota + 1
	methodMap
	methodMerge
	methodFinish
	methodShade
	methodAdapt
	methodFeed
	methodEnd
)

const (
	statusDone = iota
	statusFailed
	statusNoSuchMethod
)

// headerSize is that of the two u32 before a reply's bytes, and before a request's in a pipe.
const headerSize = 8

// Plugin says who a plugin is.
type Plugin struct {
	// Name is lower-case letters, digits and hyphens, and begins with a letter.
	Name    string
	Version string
	// About is one sentence for the list of plugins.
	About string
}

// Trait is something that a plugin offers, such as a Metric.
type Trait interface {
	// install adds the trait's part of the manifest, and the handlers of its methods.
	install(*server)
}

// handler answers one method. Its request is 8-aligned and valid until it returns.
type handler func(request []byte) ([]byte, error)

// server answers one call at a time: the host gives each core an instance of its own.
type server struct {
	manifest map[string]any
	handlers map[method]handler
	backend  Backend
	request  []uint64
	reply    []byte
}

var registered = newServer()

// Register declares the plugin and what it offers. Call it once, from init.
func Register(plugin Plugin, traits ...Trait) { registered.register(plugin, traits...) }

func newServer() *server {
	s := &server{manifest: map[string]any{"abi": abiName}}
	s.handlers = map[method]handler{methodDescribe: s.describe}
	return s
}

func (s *server) register(plugin Plugin, traits ...Trait) {
	s.manifest["name"] = plugin.Name
	s.manifest["version"] = plugin.Version
	s.manifest["about"] = plugin.About
	for _, trait := range traits {
		trait.install(s)
	}
}

func (s *server) describe([]byte) ([]byte, error) {
	if s.manifest["name"] == nil {
		return nil, errors.New("nothing is registered: call kit.Register from init, since WebAssembly never runs main")
	}
	return json.Marshal(s.manifest)
}

// enlist appends an entry to one of the manifest's lists, and returns the whole list.
func enlist[T any](s *server, key string, entry T) []T {
	list, _ := s.manifest[key].([]T)
	list = append(list, entry)
	s.manifest[key] = list
	return list
}

// reserve returns room for the next request. It is made of words, so that numbers can be read where they lie.
func (s *server) reserve(length int) []byte {
	if words := length/8 + 1; words > len(s.request) {
		s.request = make([]uint64, words)
	}
	return view[byte](s.request)[:length]
}

// call answers the request that was reserved last. The reply is valid until the next call.
func (s *server) call(which method, length int) []byte {
	status, body := s.dispatch(which, s.reserve(length))
	s.reply = binary.LittleEndian.AppendUint32(s.reply[:0], status)
	s.reply = binary.LittleEndian.AppendUint32(s.reply, uint32(len(body)))
	s.reply = append(s.reply, body...)
	return s.reply
}

func (s *server) dispatch(which method, request []byte) (status uint32, body []byte) {
	handle, known := s.handlers[which]
	if !known {
		return statusNoSuchMethod, nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			status, body = statusFailed, fmt.Appendf(nil, "panic: %v%s", cause, placeOfPanic())
		}
	}()
	body, err := handle(request)
	if err != nil {
		return statusFailed, []byte(err.Error())
	}
	return statusDone, body
}

// placeOfPanic names the innermost line of package main on the stack, which is where the author should look.
func placeOfPanic() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, "main.") && frame.Function != "main.main" {
			return fmt.Sprintf(" (%s:%d)", path.Base(frame.File), frame.Line)
		}
		if !more {
			return ""
		}
	}
}
