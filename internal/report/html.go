package report

import (
	"bytes"
	_ "embed" // for the page
	"html/template"
	"sync"

	"tensormorph/internal/text"
	"tensormorph/internal/version"
)

//go:embed page.html
var pageSource string

var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"plain":   text.Printable,
		"version": func() string { return version.Number },
		"source":  func(picture *Picture) template.URL { return template.URL(picture.dataURL()) },
	}).Parse(pageSource))
})

func (d Document) html() ([]byte, error) {
	var file bytes.Buffer
	err := page().Execute(&file, d)
	return file.Bytes(), err
}
