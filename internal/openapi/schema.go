package openapi

import (
	"encoding/json"
	"fmt"
	"strings"
)

// schema is the part of JSON Schema that the answers need. None forbids further keys, since releases add them.
type schema struct {
	Ref                  string             `json:"$ref,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 any                `json:"type,omitempty"` // a name, or a list of them
	Format               string             `json:"format,omitempty"`
	Enum                 []string           `json:"enum,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           properties         `json:"properties,omitempty"`
	PatternProperties    map[string]*schema `json:"patternProperties,omitempty"`
	AdditionalProperties *schema            `json:"additionalProperties,omitempty"`
	Required             []string           `json:"required,omitempty"`
}

// properties keep the order of the answer's keys, which a map would lose.
type properties []property

type property struct {
	key    string
	schema *schema
}

func (all properties) MarshalJSON() ([]byte, error) {
	members := make([]string, len(all))
	for i, one := range all {
		value, err := json.Marshal(one.schema)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Sprintf("%q:%s", one.key, value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func typed(name string) *schema { return &schema{Type: name} }

func (s *schema) described(description string) *schema {
	s.Description = description
	return s
}

func (s *schema) orNull() *schema {
	if name, isOne := s.Type.(string); isOne {
		s.Type = []string{name, "null"}
		return s
	}
	return &schema{AnyOf: []*schema{s, typed("null")}}
}

func (s *schema) addOptional(key string, of *schema) {
	s.Properties = append(s.Properties, property{key, of})
}

func (s *schema) add(key string, of *schema) {
	s.addOptional(key, of)
	s.Required = append(s.Required, key)
}
