package openapi

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// object is what a struct cannot say of itself.
type object struct {
	name, about string
	// keys has the meaning of each tagged field.
	keys map[string]string
	// nullable are the lists and maps that may be null. A pointer always may, unless it is left out instead.
	nullable []string
	// needed is set for what a client sends, and lists the keys that it may not leave out.
	needed []string
	// extend adds what the type's own MarshalJSON writes.
	extend func(*schema)
}

// builder turns Go types into schemas, as encoding/json writes them.
type builder struct {
	objects  map[reflect.Type]object
	made     map[string]*schema
	problems []error
}

func (b *builder) note(format string, args ...any) {
	b.problems = append(b.problems, fmt.Errorf(format, args...))
}

func (b *builder) noteUnused() {
	for _, one := range b.objects {
		if b.made[one.name] == nil {
			b.note("no route has a %s", one.name)
		}
	}
}

func writesItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]())
}

func (b *builder) schemaOf(t reflect.Type) *schema {
	if special := specialSchema(t); special != nil {
		return special
	}
	if described, isKnown := b.objects[t]; isKnown {
		return b.refer(t, described)
	}
	switch kind := t.Kind(); {
	case writesItself(t):
	case kind == reflect.Bool:
		return typed("boolean")
	case kind == reflect.Int, kind == reflect.Int64:
		return &schema{Type: "integer", Format: "int64"}
	case kind == reflect.Float64:
		return &schema{Type: "number", Format: "double"}
	case kind == reflect.String:
		return typed("string")
	case kind == reflect.Interface:
		return &schema{}
	case kind == reflect.Pointer:
		return b.schemaOf(t.Elem()).orNull()
	case kind == reflect.Slice:
		return &schema{Type: "array", Items: b.schemaOf(t.Elem())}
	case kind == reflect.Map:
		return &schema{Type: "object", AdditionalProperties: b.schemaOf(t.Elem())}
	}
	b.note("%v is not among the objects", t)
	return &schema{}
}

// refer enters the schema before it fills it, since a tensor's planes are tensors.
func (b *builder) refer(t reflect.Type, described object) *schema {
	if b.made[described.name] == nil {
		made := typed("object").described(described.about)
		b.made[described.name] = made
		b.addFields(made, t, described)
		b.finish(made, t, described)
	}
	return &schema{Ref: "#/components/schemas/" + described.name}
}

func (b *builder) addFields(into *schema, t reflect.Type, described object) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && field.Type.Kind() == reflect.Struct:
			b.addFields(into, field.Type, described)
		case key == "-", !field.IsExported(), key == "" && described.extend != nil:
		case described.keys[key] == "":
			b.note("nothing is said of %s's key %q, the field %s", described.name, key, field.Name)
		case options != "" && field.Type.Kind() == reflect.Pointer:
			into.addOptional(key, b.schemaOf(field.Type.Elem()).described(described.keys[key]))
		case options != "":
			into.addOptional(key, b.schemaOf(field.Type).described(described.keys[key]))
		case slices.Contains(described.nullable, key):
			into.add(key, b.schemaOf(field.Type).orNull().described(described.keys[key]))
		default:
			into.add(key, b.schemaOf(field.Type).described(described.keys[key]))
		}
	}
}

func (b *builder) finish(made *schema, t reflect.Type, described object) {
	for key := range described.keys {
		if !slices.ContainsFunc(made.Properties, func(one property) bool { return one.key == key }) {
			b.note("%s has no key %q", described.name, key)
		}
	}
	if described.needed != nil {
		made.Required = described.needed
	}
	if described.extend != nil {
		described.extend(made)
	} else if writesItself(t) {
		b.note("%s has a MarshalJSON, and nothing says what that writes", described.name)
	}
}
