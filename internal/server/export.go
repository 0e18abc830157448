package server

import (
	"io"
	"mime"
	"net/http"
	"strconv"

	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var exportRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/export/plan": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		planned, err := r.export(m)
		if err != nil {
			return nil, err
		}
		return planned.Describe(), planned.RequireLocal()
	},
	"GET /internal/models/{id}/export": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		planned, err := r.export(m)
		if err != nil {
			return nil, err
		}
		about := planned.Describe()
		file := download{name: about.FileName, write: func(out io.Writer) error { return planned.Write(r.Context(), out) }}
		if about.Exact {
			file.bytes = about.Bytes
		}
		return file, planned.RequireLocal()
	},
}

func (r *request) export(m *workspace.Model) (*workspace.Export, error) {
	return m.Export(r.text("tensor"), r.text("format"), r.text("stored") == "true")
}

// download is a file for the browser to save, which is written as it is sent.
type download struct {
	name  string
	bytes int64 // 0 if unknown
	write func(io.Writer) error
}

func (d download) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	if d.bytes > 0 {
		w.Header().Set("Content-Length", strconv.FormatInt(d.bytes, 10))
	}
	if err := d.write(w); err != nil {
		// Only a broken connection tells the browser that what it has is not the whole file.
		panic(http.ErrAbortHandler)
	}
}
