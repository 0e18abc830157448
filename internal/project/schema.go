package project

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"tensormorph/internal/api"
)

// The Go types of the content are the schema: a field is known if its struct has one of exactly that name.
var contentType = reflect.TypeFor[api.ProjectContent]()

type field struct {
	key string
	of  reflect.Type
}

func fieldsOf(of reflect.Type) []field {
	fields := make([]field, of.NumField())
	for i := range fields {
		declared := of.Field(i)
		fields[i].key, _, _ = strings.Cut(declared.Tag.Get("json"), ",")
		if fields[i].of = declared.Type; declared.Type.Kind() == reflect.Pointer {
			fields[i].of = declared.Type.Elem()
		}
	}
	return fields
}

var expectations = map[reflect.Kind]string{
	reflect.Struct: "an object", reflect.Map: "an object", reflect.Slice: "a list", reflect.String: "text",
	reflect.Int64: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false",
}

// known returns v without the fields that its type lacks. It fails, naming the place, if a known one is of another type.
func known(v *value, of reflect.Type, place string) (*value, error) {
	kept := &value{kind: v.kind}
	switch {
	case of.Kind() == reflect.Struct && v.kind == object:
		for _, f := range fieldsOf(of) {
			if child := v.get(f.key); !child.isAbsent() {
				child, err := known(child, f.of, strings.TrimPrefix(place+"."+f.key, "."))
				if err != nil {
					return nil, err
				}
				kept.members = append(kept.members, member{f.key, child})
			}
		}
	case of.Kind() == reflect.Map && v.kind == object:
		for _, m := range v.members {
			if m.value.isText() {
				kept.members = append(kept.members, m)
			}
		}
	case of.Kind() == reflect.Slice && v.kind == array:
		for i, item := range v.items {
			item, err := known(item, of.Elem(), fmt.Sprintf("%s[%d]", place, i))
			if err != nil {
				return nil, err
			}
			kept.items = append(kept.items, item)
		}
	case v.kind == scalar && !v.isAbsent() && json.Unmarshal([]byte(v.literal), reflect.New(of).Interface()) == nil:
		return v, nil
	default:
		return nil, fmt.Errorf("%s should be %s", place, expectations[of.Kind()])
	}
	return kept, nil
}

// decode fills a pointer with the known fields of v.
func decode(v *value, into any) error {
	kept, err := known(v, reflect.TypeOf(into).Elem(), "")
	if err != nil {
		return err
	}
	return json.Unmarshal(kept.format(), into)
}

// respell writes the known fields of v as this release would, or returns nil if it cannot.
func respell(v *value, of reflect.Type) *value {
	decoded := reflect.New(of).Interface()
	if v.isAbsent() || decode(v, decoded) != nil {
		return nil
	}
	respelt, _ := valueOf(decoded)
	return respelt
}

// overlay gives old the known fields of fresh, and keeps its unknown ones at every depth.
func overlay(old, fresh *value, of reflect.Type) *value {
	switch {
	case old.isAbsent():
		return fresh
	case fresh == nil && of.Kind() != reflect.Map:
		return nil
	case fresh != nil && equal(respell(old, of), respell(fresh, of)):
		return old
	}
	switch of.Kind() {
	case reflect.Struct:
		for _, f := range fieldsOf(of) {
			old = old.with(f.key, overlay(old.get(f.key), fresh.get(f.key), f.of))
		}
		return old
	case reflect.Map:
		for _, m := range old.members {
			if !m.value.isText() && fresh.get(m.key) == nil {
				fresh = fresh.with(m.key, m.value)
			}
		}
	case reflect.Slice:
		items := append([]*value(nil), fresh.items...)
		for i := range min(len(items), len(old.items)) {
			items[i] = overlay(old.items[i], items[i], of.Elem())
		}
		return &value{kind: array, items: items}
	}
	return fresh
}
