package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	partialSuffix = ".tmorph-part"
	// longestStem leaves room for the rest of a partial's name in the 255 bytes that file systems allow.
	longestStem = 200
)

// partial is a file that is being written beside the one that it will replace.
type partial struct {
	*os.File
	target string
}

// partialPath is predictable, so that the next writer of a file finds what a killed one left without listing the folder.
// Writers at one time take different numbers.
func partialPath(target string, number int) string {
	folder, name := filepath.Split(target)
	stem := strings.ToValidUTF8(name[:min(len(name), longestStem)], "")
	return fmt.Sprintf("%s.%s.%d%s", folder, stem, number, partialSuffix)
}

func newPartial(target string, mode fs.FileMode) (*partial, error) {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return nil, err
	}
	for number := 0; Exists(partialPath(target, number)); number++ {
		RemoveIfLitter(partialPath(target, number))
	}
	for number := 0; ; number++ {
		file, err := claim(partialPath(target, number), mode)
		if !errors.Is(err, errClaimed) {
			return &partial{File: file, target: target}, err
		}
	}
}

// RemoveIfLitter deletes the file at path if it is an unfinished one whose writer has died.
func RemoveIfLitter(path string) {
	if strings.HasSuffix(path, partialSuffix) {
		ifAbandoned(path, func() error { return os.Remove(path) })
	}
}

func (p *partial) commit() error {
	return endClaim(p.File, func() error {
		err := os.Rename(p.Name(), p.target)
		if err != nil {
			_ = os.Remove(p.Name())
		}
		return err
	})
}

func (p *partial) discard() {
	_ = endClaim(p.File, func() error { return os.Remove(p.Name()) }) // what stays is litter for the next writer
}

// CheckWritable creates a folder if need be, and tries whether it takes a file.
func CheckWritable(folder string) error {
	probe, err := newPartial(filepath.Join(folder, "probe"), privateMode)
	if err == nil {
		probe.discard()
	}
	return err
}
