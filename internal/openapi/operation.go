package openapi

import (
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"tensormorph/internal/api"
)

type route struct {
	pattern, id, tag string
	summary, about   string
	parameters       []parameter
	body, answer     reflect.Type // the body is nil if it takes none
	answerIs         string
	// refusals are the statuses that it may give, beside those that any route may.
	refusals []int
}

type parameter struct {
	Name        string  `json:"name"`
	In          string  `json:"in"`
	Description string  `json:"description"`
	Required    bool    `json:"required,omitempty"`
	Schema      *schema `json:"schema"`
	Example     string  `json:"example,omitempty"`
}

func inQuery(name, description string, of *schema) parameter {
	return parameter{Name: name, In: "query", Description: description, Schema: of}
}

func text(name, description string) parameter  { return inQuery(name, description, typed("string")) }
func truth(name, description string) parameter { return inQuery(name, description, typed("boolean")) }

func number(name, description string) parameter {
	return inQuery(name, description, &schema{Type: "integer", Format: "int64"})
}

func texts(name, description string) parameter {
	return inQuery(name, description, &schema{Type: "array", Items: typed("string")})
}

func (p parameter) needed() parameter {
	p.Required = true
	return p
}

func (p parameter) like(example string) parameter {
	p.Example = example
	return p
}

type operation struct {
	ID          string      `json:"operationId"`
	Tags        []string    `json:"tags"`
	Summary     string      `json:"summary"`
	Description string      `json:"description"`
	Parameters  []parameter `json:"parameters,omitempty"`
	Body        node        `json:"requestBody,omitempty"`
	Responses   node        `json:"responses"`
}

func (r route) operation(b *builder) operation {
	made := operation{
		ID: r.id, Tags: []string{r.tag}, Summary: r.summary, Description: r.about, Parameters: r.parameters,
		Responses: node{"200": node{"description": r.answerIs, "content": contentOf(b, r.answer)}},
	}
	if r.body != nil {
		made.Body = node{"required": true, "content": contentOf(b, r.body)}
	}
	for _, status := range append([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}, r.refusals...) {
		made.Responses[strconv.Itoa(status)] = node{"$ref": "#/components/responses/" + refusalName(status)}
	}
	return made
}

func contentOf(b *builder, t reflect.Type) node {
	if t == reflect.TypeFor[[]byte]() {
		return node{"application/octet-stream": node{}}
	}
	return node{"application/json": node{"schema": b.schemaOf(t)}}
}

func refusalName(status int) string { return strings.ReplaceAll(http.StatusText(status), " ", "") }

func refusals(b *builder) node {
	all := node{}
	for status, meaning := range map[int]string{
		http.StatusBadRequest:          "A wrong call, input that cannot be read, or a limit.",
		http.StatusUnauthorized:        "The token is missing or wrong.",
		http.StatusForbidden:           "The server does not go by this Host or admit this Origin, or it is read-only and does not offer this.",
		http.StatusNotFound:            "The server knows no probe of this id.",
		http.StatusConflict:            "The answer needs a large download or a long computation, which `yes=true` allows.",
		http.StatusInternalServerError: "A failure that the request did not cause.",
	} {
		all[refusalName(status)] = node{"description": meaning, "content": contentOf(b, reflect.TypeFor[api.Problem]())}
	}
	return all
}
