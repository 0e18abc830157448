package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	// Extension ends the name of every project file.
	Extension = ".tmproj"

	formatName = "tmproj"
	// version rises only for a change that an older release would misread. New fields leave it as it is.
	version     = 1
	largestFile = 16 << 20
)

var fileLimit = storage.Limit{Of: "a project", Bytes: largestFile, Values: 2_000_000}

// IsFile reports whether a name is that of a project file.
func IsFile(name string) bool { return strings.EqualFold(filepath.Ext(name), Extension) }

func emptyDocument() *value {
	return &value{kind: object, members: []member{
		{"format", textValue(formatName)},
		{"version", &value{literal: strconv.Itoa(version)}},
	}}
}

func readFile(path string, most int64) ([]byte, error) {
	// Opening a named pipe would block.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(path, "this is not a file").WithCure("check the path")
	}
	return storage.Limit{Of: fileLimit.Of, Bytes: most}.ReadPath(path)
}

func readDocument(path string) (*value, error) {
	data, err := readFile(path, largestFile)
	if err != nil {
		return nil, err
	}
	return parseDocument(path, data)
}

func damaged(name, format string, args ...any) error {
	return fault.New(name, "the project is damaged: "+format, args...).
		WithCure("mend it in a text editor, or restore an earlier copy")
}

func parseDocument(name string, data []byte) (*value, error) {
	// Decoding would replace the letters of another encoding, and the next save would lose them.
	if !utf8.Valid(data) && !bytes.Contains(data, []byte{0}) {
		return nil, fault.New(name, "the file is not text in UTF-8 or UTF-16").WithCure("if it is a project, save it as UTF-8")
	}
	data = text.ToUTF8(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fault.New(name, "the file is empty").WithCure("restore an earlier copy")
	}
	if err := fileLimit.CheckJSON(name, data); err != nil {
		return nil, err
	}
	document, err := parse(data)
	if err != nil {
		return nil, explainSyntax(name, data, err)
	}
	if document.get("format").text() != formatName {
		return nil, fault.New(name, `this is not a project: it lacks "format": %q`, formatName).WithCure("check the path")
	}
	var written float64
	if stated := document.get("version"); stated != nil {
		written, _ = strconv.ParseFloat(stated.literal, 64)
	}
	switch {
	case written > version:
		return nil, fault.New(name, "the project is of version %v, and this release reads up to version %d", written, version).
			WithCure("open it with a newer tmorph")
	case written != version:
		return nil, damaged(name, "version should be a whole number from 1")
	}
	if err := checkContent(document); err != nil {
		return nil, damaged(name, "%v", err)
	}
	return document, nil
}

func explainSyntax(name string, data []byte, err error) error {
	var ours *syntaxError
	var theirs *json.SyntaxError
	offset := int64(len(data))
	switch {
	case bytes.Contains(data, []byte("\n<<<<<<< ")):
		return fault.New(name, "the project holds the markers of a merge conflict").WithCure("finish the merge in a text editor")
	case errors.As(err, &ours):
		offset = ours.offset
	case errors.As(err, &theirs):
		offset = theirs.Offset
	}
	line := 1 + bytes.Count(data[:max(0, min(offset, int64(len(data)))-1)], []byte("\n"))
	return damaged(name, "in line %d, %v", line, err)
}

func checkContent(document *value) error {
	if _, err := known(document, contentType, ""); err != nil {
		return err
	}
	for _, f := range fieldsOf(contentType) {
		if f.of.Kind() != reflect.Slice {
			continue
		}
		seen := map[string]bool{}
		for i, item := range document.get(f.key).list() {
			id := idOf(item)
			if id == "" || seen[id] {
				return fmt.Errorf("%s[%d] needs an id of its own", f.key, i)
			}
			seen[id] = true
		}
	}
	return nil
}

// contentOf takes a document that has passed checkContent.
func contentOf(document *value) (content api.ProjectContent) {
	_ = decode(document, &content)
	return content
}
