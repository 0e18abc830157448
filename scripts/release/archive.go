package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// archive is one folder of files. Its bytes depend on nothing but these fields, and not on the members' order.
type archive struct {
	folder  string
	made    time.Time
	members []member
}

type member struct {
	path         string
	content      []byte
	isExecutable bool
}

func (m member) mode() fs.FileMode {
	if m.isExecutable {
		return 0o755
	}
	return 0o644
}

func (a archive) sorted() []member {
	return slices.SortedFunc(slices.Values(a.members), func(a, b member) int { return strings.Compare(a.path, b.path) })
}

func (a archive) tarGzip() ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	writer := tar.NewWriter(compressor)
	for _, one := range a.sorted() {
		header := &tar.Header{Name: a.folder + "/" + one.path, Size: int64(len(one.content)), Mode: int64(one.mode()), ModTime: a.made}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(one.content); err != nil {
			return nil, err
		}
	}
	err := errors.Join(writer.Close(), compressor.Close())
	return packed.Bytes(), err
}

func (a archive) zip() ([]byte, error) {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, one := range a.sorted() {
		header := &zip.FileHeader{Name: a.folder + "/" + one.path, Method: zip.Deflate, Modified: a.made.UTC()}
		header.SetMode(one.mode())
		file, err := writer.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(one.content); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return packed.Bytes(), err
}
