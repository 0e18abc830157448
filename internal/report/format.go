package report

import (
	"encoding/base64"
	"path/filepath"
	"strings"

	"tensormorph/internal/fault"
)

// Format is a kind of report file, named by its extension.
type Format string

// The formats.
const (
	HTML     Format = "html"
	Markdown Format = "md"
)

// FormatOf goes by a file's extension.
func FormatOf(name string) (Format, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".html", ".htm":
		return HTML, nil
	case ".md", ".markdown":
		return Markdown, nil
	}
	return "", fault.New(name, "the name does not say what kind of report this is").WithCure("end it in .html or .md")
}

// Encode returns the bytes of a file that refers to no other.
func (d Document) Encode(format Format) ([]byte, error) {
	if format == Markdown {
		return d.markdown(), nil
	}
	return d.html()
}

func (p *Picture) dataURL() string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(p.PNG)
}
