package surface

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// Shape is what a program may expect of a JSON value.
type Shape struct {
	// Kind is a type of JSON Schema, or empty for any.
	Kind               string
	Optional, Nullable bool
	// Words are the texts that it can be, if it is one of a few.
	Words []string
	// Keys are those of an object. Each is the shape of a list's items, or of an object's other keys.
	Keys map[string]*Shape
	Each *Shape
}

// ShapeOf follows encoding/json, but allows no list to be null. It takes a type that writes itself from special, and
// otherwise expects nothing of it.
func ShapeOf(t reflect.Type, special map[reflect.Type]Shape) *Shape {
	if known, isSpecial := special[t]; isSpecial {
		return &known
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		shape := ShapeOf(t.Elem(), special)
		shape.Nullable = true
		return shape
	case kind == reflect.Interface, reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return &Shape{}
	case kind == reflect.Struct:
		return shapeOfStruct(t, special)
	case kind == reflect.Map:
		return &Shape{Kind: "object", Each: ShapeOf(t.Elem(), special)}
	case kind == reflect.Slice, kind == reflect.Array:
		return &Shape{Kind: "array", Each: ShapeOf(t.Elem(), special)}
	case kind == reflect.Bool:
		return &Shape{Kind: "boolean"}
	case kind == reflect.String:
		return &Shape{Kind: "string"}
	case kind == reflect.Float32, kind == reflect.Float64:
		return &Shape{Kind: "number"}
	}
	return &Shape{Kind: "integer"}
}

func shapeOfStruct(t reflect.Type, special map[reflect.Type]Shape) *Shape {
	shape := &Shape{Kind: "object", Keys: map[string]*Shape{}}
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case key == "" && field.Anonymous:
			embedded := ShapeOf(field.Type, special)
			for key, member := range embedded.Keys {
				member.Optional = member.Optional || embedded.Nullable
				shape.Keys[key] = member
			}
		case key != "-" && field.IsExported():
			member := ShapeOf(field.Type, special)
			if options != "" {
				member.Optional, member.Nullable = true, member.Nullable && field.Type.Kind() != reflect.Pointer
			}
			shape.Keys[cmp.Or(key, field.Name)] = member
		}
	}
	return shape
}

// Lines gives one for each path inside the value, as in "info .tensors[].name string", and one for each word.
func (s *Shape) Lines(path string) (lines []string) {
	line := path + " " + cmp.Or(s.Kind, "any")
	if s.Nullable {
		line += " or null"
	}
	if s.Optional {
		line += ", optional"
	}
	if !strings.HasSuffix(path, " ") {
		lines = append(lines, line)
	}
	for _, word := range s.Words {
		lines = append(lines, path+" = "+word)
	}
	for key, member := range s.Keys {
		lines = append(lines, member.Lines(path+"."+key)...)
	}
	if s.Each != nil {
		lines = append(lines, s.Each.Lines(path+map[string]string{"array": "[]", "object": ".*"}[s.Kind])...)
	}
	return lines
}

// Misfits says where a decoded value is not of this shape.
func (s *Shape) Misfits(path string, value any) (misfits []string) {
	kind := ""
	switch value := value.(type) {
	case nil:
		if kind = "null"; s.Nullable {
			return nil
		}
	case bool:
		kind = "boolean"
	case string:
		kind = "string"
	case float64:
		if kind = "number"; s.Kind == "integer" && value == float64(int64(value)) {
			return nil
		}
	case []any:
		if kind = "array"; s.Kind == kind {
			for _, item := range value {
				misfits = append(misfits, s.Each.Misfits(path+"[]", item)...)
			}
		}
	case map[string]any:
		if kind = "object"; s.Kind == kind {
			misfits = s.misfitsOfObject(path, value)
		}
	}
	if s.Kind != "" && s.Kind != kind {
		return []string{fmt.Sprintf("%s is %s, and not %s", path, kind, s.Kind)}
	}
	return misfits
}

func (s *Shape) misfitsOfObject(path string, object map[string]any) (misfits []string) {
	for key, member := range s.Keys {
		if _, isPresent := object[key]; !isPresent && !member.Optional {
			misfits = append(misfits, path+"."+key+" is absent")
		}
	}
	for key, value := range object {
		if member := cmp.Or(s.Keys[key], s.Each); member != nil {
			misfits = append(misfits, member.Misfits(path+"."+key, value)...)
		} else {
			misfits = append(misfits, path+"."+key+" is not declared")
		}
	}
	return misfits
}
