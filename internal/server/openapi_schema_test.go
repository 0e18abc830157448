package server_test

import (
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
)

// schema is as much of JSON Schema as the description uses.
type schema struct {
	Ref                           string `json:"$ref"`
	Type                          any
	Enum                          []any
	AnyOf                         []*schema
	Items, AdditionalProperties   *schema
	Properties, PatternProperties map[string]*schema
	Required                      []string
}

// judge holds values to schemas. Unlike JSON Schema, it objects to a key that is not described.
type judge struct {
	schemas map[string]*schema
	// met has the names of the schemas that some value was held to.
	met map[string]bool
}

func (j judge) faults(value any, against *schema, place string) (found []string) {
	switch {
	case against.Ref != "":
		j.met[path.Base(against.Ref)] = j.met[path.Base(against.Ref)] || value != nil
		return j.faults(value, j.schemas[path.Base(against.Ref)], place)
	case against.AnyOf != nil:
		for _, choice := range against.AnyOf {
			more := j.faults(value, choice, place)
			if more == nil {
				return nil
			}
			found = append(found, more...)
		}
		return found
	case against.Type == nil:
		return nil
	case !hasType(value, against.Type):
		return []string{fmt.Sprintf("%s is %.40s, and no %v", place, fmt.Sprint(value), against.Type)}
	case against.Enum != nil && !slices.Contains(against.Enum, value):
		return []string{fmt.Sprintf("%s is %v, which is not listed", place, value)}
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, j.faults(item, against.Items, place+"[]")...)
		}
	case map[string]any:
		found = j.faultsOfKeys(value, against, place)
	}
	return slices.Compact(found)
}

func (j judge) faultsOfKeys(object map[string]any, against *schema, place string) (found []string) {
	for _, key := range against.Required {
		if _, isThere := object[key]; !isThere {
			found = append(found, place+" lacks "+key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if described := against.ofKey(key); described == nil {
			found = append(found, place+"."+key+" is not described")
		} else {
			found = append(found, j.faults(object[key], described, place+"."+key)...)
		}
	}
	return found
}

func (s *schema) ofKey(key string) *schema {
	if described := s.Properties[key]; described != nil {
		return described
	}
	for pattern, described := range s.PatternProperties {
		if regexp.MustCompile(pattern).MatchString(key) {
			return described
		}
	}
	return s.AdditionalProperties
}

func hasType(value, name any) bool {
	if names, areSeveral := name.([]any); areSeveral {
		return slices.ContainsFunc(names, func(one any) bool { return hasType(value, one) })
	}
	switch value := value.(type) {
	case bool:
		return name == "boolean"
	case float64:
		return name == "number" || (name == "integer" && value == math.Trunc(value))
	case string:
		return name == "string"
	case []any:
		return name == "array"
	case map[string]any:
		return name == "object"
	}
	return name == "null"
}
