// Package openapi describes the routes under /api/v1 in OpenAPI 3.1. The schemas follow from the Go types of the
// answers and from the table of figures; only the words about each key are written here.
package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"tensormorph/internal/version"
)

const about = "The routes that a running `tmorph` offers to programs. Routes, parameters and keys are added from release " +
	"to release and never removed, so a client should ignore keys that it does not know. A figure that is undefined " +
	"is null, and a whole number has every digit, even past 2⁵³."

// node is a JSON object whose keys may come in any order.
type node = map[string]any

type document struct {
	OpenAPI    string          `json:"openapi"`
	Info       node            `json:"info"`
	Servers    []node          `json:"servers"`
	Security   []node          `json:"security"`
	Tags       []node          `json:"tags"`
	Paths      map[string]node `json:"paths"`
	Components node            `json:"components"`
}

// Describe writes the description. It fails where the words and the types disagree.
func Describe() (json.RawMessage, error) {
	b := &builder{objects: objects(), made: map[string]*schema{}}
	paths := map[string]node{}
	for _, one := range routes() {
		method, path, _ := strings.Cut(one.pattern, " ")
		if paths[path] == nil {
			paths[path] = node{}
		}
		paths[path][strings.ToLower(method)] = one.operation(b)
	}
	described := document{
		OpenAPI: "3.1.0",
		Info: node{
			"title": "Tensormorph", "version": version.Number, "description": about,
			"license": node{"name": "Apache-2.0", "identifier": "Apache-2.0"},
		},
		Servers: []node{
			{"url": "../..", "description": "The server that this description was fetched from, under any base path."},
			{"url": "http://127.0.0.1:7468", "description": "Where `tmorph` listens unless told otherwise."},
		},
		Security: []node{{"bearer": []string{}}, {"query": []string{}}},
		Tags: []node{
			{"name": ofModels, "description": "Each answers as the command of its name does with `--json`."},
			{"name": ofProbes, "description": "The wire protocol by which a probe streams a run. docs/trace/live.md gives the order of the calls."},
			{"name": ofServer, "description": "The server itself."},
		},
		Paths: paths,
		Components: node{
			"schemas": b.made, "responses": refusals(b),
			"securitySchemes": node{
				"bearer": node{"type": "http", "scheme": "bearer", "description": "The token in the address that `tmorph` prints, or in its `--token-file`."},
				"query":  node{"type": "apiKey", "in": "query", "name": "token", "description": "The same token, for a client that cannot set a header."},
			},
		},
	}
	b.noteUnused()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(described)
	return out.Bytes(), errors.Join(append(b.problems, err)...)
}
