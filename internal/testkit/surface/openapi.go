package surface

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Description is as much of an OpenAPI document as programs depend on.
type Description struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Parameters []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody message
	Responses   map[string]message
}

type message struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 any
	Enum, Required       []string
	AnyOf                []*schema
	Items                *schema
	Properties           map[string]*schema
	AdditionalProperties *schema
}

// Lines lists each route with its parameters, its body, its statuses and its answer.
func (d *Description) Lines() (lines []string) {
	for address, methods := range d.Paths {
		for method, one := range methods {
			route := strings.ToUpper(method) + " " + address
			for _, parameter := range one.Parameters {
				shape := d.shapeOf(parameter.Schema, nil)
				shape.Optional = !parameter.Required
				lines = append(lines, shape.Lines(fmt.Sprintf("%s %s %s", route, parameter.In, parameter.Name))...)
			}
			for status := range one.Responses {
				lines = append(lines, route+" status "+status)
			}
			lines = append(lines, d.shapeIn(one.RequestBody).Lines(route+" body ")...)
			lines = append(lines, d.shapeIn(one.Responses["200"]).Lines(route+" answer ")...)
		}
	}
	return append(lines, d.Named("Problem").Lines("refusal ")...)
}

// Answer is the shape of what GET gives at an address.
func (d *Description) Answer(address string) *Shape {
	return d.shapeIn(d.Paths[address]["get"].Responses["200"])
}

// Named is the shape of one of the document's components.
func (d *Description) Named(name string) *Shape { return d.shapeOf(&schema{Ref: name}, nil) }

func (d *Description) shapeIn(m message) *Shape {
	return d.shapeOf(m.Content["application/json"].Schema, nil)
}

// shapeOf expects nothing of a schema inside itself, as a tensor's planes are. Within lists those that it is inside.
func (d *Description) shapeOf(s *schema, within []string) *Shape {
	switch {
	case s == nil || slices.Contains(within, s.Ref):
		return &Shape{}
	case s.Ref != "":
		return d.shapeOf(d.Components.Schemas[path.Base(s.Ref)], append(slices.Clip(within), s.Ref))
	case s.AnyOf != nil:
		shape := d.shapeOf(s.AnyOf[0], within)
		shape.Nullable = true
		return shape
	}
	shape := &Shape{Words: s.Enum, Keys: map[string]*Shape{}}
	switch kinds := s.Type.(type) {
	case string:
		shape.Kind = kinds
	case []any:
		if len(kinds) != 2 {
			return &Shape{}
		}
		shape.Kind, shape.Nullable = fmt.Sprint(kinds[0]), true
	}
	for key, member := range s.Properties {
		shape.Keys[key] = d.shapeOf(member, within)
		shape.Keys[key].Optional = !slices.Contains(s.Required, key)
	}
	for _, each := range []*schema{s.Items, s.AdditionalProperties} {
		if each != nil {
			shape.Each = d.shapeOf(each, within)
		}
	}
	return shape
}
