//go:build !nogpu

package native

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/ebitengine/purego"
)

// Library is a shared library. It is never unloaded, since drivers leave threads running.
type Library struct {
	Path   string
	handle uintptr
}

// Load opens the first of the libraries that it can. Its error is that of the first.
func Load(paths ...string) (Library, error) {
	first := errors.New("it is not installed")
	for i, path := range paths {
		handle, err := openLibrary(path)
		if err == nil {
			return Library{path, handle}, nil
		}
		if i == 0 {
			first = err
		}
	}
	return Library{}, first
}

// Bind sets variables of function type, given by their addresses, to the library's functions of those names.
func (l Library) Bind(functions map[string]any) error {
	for name, variable := range functions {
		address, err := findSymbol(l.handle, name)
		if err != nil {
			return fmt.Errorf("%s lacks %s", l.Path, name)
		}
		purego.RegisterFunc(variable, address)
	}
	return nil
}

// Text is the C string in a buffer, on one line.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return strings.Join(strings.Fields(string(text)), " ")
}
